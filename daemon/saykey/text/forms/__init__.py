"""Written forms. A value never changes: what can be read in two ways stays as it was said."""

from collections.abc import Callable, Sequence

from saykey.text.forms.dates import write_date, write_year
from saykey.text.forms.digits import write_digit_string
from saykey.text.forms.doubts import forget_doubtful
from saykey.text.forms.money import write_money, write_with_cents
from saykey.text.forms.quantities import write_measure, write_number, write_ordinal, write_with_letter
from saykey.text.forms.readings import write_halves, write_pressure
from saykey.text.forms.times import write_time
from saykey.text.spoken import Language
from saykey.text.tokens import Tokens

# It may rewrite the number at an index. If it returns True, no later rule is tried on that number.
Rule = Callable[[Tokens, int, Language], bool]
_SEVERAL_NUMBERS = (
    *(write_time, write_date, write_pressure, write_halves, write_year),
    *(write_with_cents, write_digit_string),
)
_ONE_NUMBER = (write_money, write_measure, write_with_letter, write_ordinal, write_number)


def write_forms(tokens: Tokens, language: Language) -> None:
    """For tokens whose numbers have been read."""
    tokens.scan(lambda index: _join_initials(tokens, index, language))
    _apply(_SEVERAL_NUMBERS, tokens, language)
    forget_doubtful(tokens, language)
    _apply(_ONE_NUMBER, tokens, language)


def _apply(rules: Sequence[Rule], tokens: Tokens, language: Language) -> None:
    def apply(index: int) -> None:
        token, words = tokens[index], language.numbers
        is_digit = token.key[:1].isdigit() or token.key in words.zeros or token.key in words.repeats
        if token.number or is_digit:
            any(rule(tokens, index, language) for rule in rules)

    tokens.scan(apply)


def _join_initials(tokens: Tokens, index: int, language: Language) -> None:
    found = language.quantities.initialisms.find(tokens, index)
    if found and all(each.text.isupper() or each.number for each in tokens[index : found[1]]):
        tokens.join(index, found[1], found[0])
