"""Written forms. A value never changes: what can be read in two ways stays as it was said."""

from saykey.text.forms.dates import write_date, write_time, write_year
from saykey.text.forms.digits import write_digit_string, write_reading
from saykey.text.forms.quantities import write_number, write_quantity
from saykey.text.spoken import Language
from saykey.text.tokens import Tokens

# The most particular first.
_RULES = (write_time, write_date, write_reading, write_year, write_digit_string, write_quantity, write_number)


def write_forms(tokens: Tokens, language: Language) -> None:
    """For tokens whose numbers have been read."""

    def write(index: int) -> None:
        if (
            tokens[index].number
            or tokens[index].text[:1].isdigit()
            or _is_digit_word(tokens, index, language)
        ):
            any(rule(tokens, index, language) for rule in _RULES)
        else:
            _join_initials(tokens, index, language)

    tokens.scan(write)


def _is_digit_word(tokens: Tokens, index: int, language: Language) -> bool:
    key, numbers = tokens[index].key, language.numbers
    return (key in numbers.zeros or key in numbers.repeats) and bool(tokens.following(index + 1).number)


def _join_initials(tokens: Tokens, index: int, language: Language) -> None:
    found = language.quantities.initialisms.find(tokens, index)
    if found and all(each.text.isupper() for each in tokens[index : found[1]]):
        tokens.join(index, found[1], found[0])
