"""What the rules ask about a number and its neighbours."""

from saykey.text.spoken import Language
from saykey.text.tokens import EDGE, Token, Tokens

_CUE_REACH = 6


def integer(token: Token) -> int:
    """-1 unless it is a plain whole number."""
    return token.number.integer if token.number else -1


def is_spoken(token: Token) -> bool:
    """Whether the recogniser wrote it in words."""
    return not token.text[:1].isdigit()


def is_round_word(token: Token, language: Language) -> bool:
    """Such as "a thousand" and "mille", which are often no count at all."""
    return set(token.key.split()) <= language.numbers.ones | language.numbers.scales


def unit_at(tokens: Tokens, index: int, language: Language) -> tuple[str, int] | None:
    """The symbol of the unit or currency there, and where it ends."""
    quantities = language.quantities
    if not tokens.runs_on(index) or tokens[index].text == "G":
        return None
    return quantities.currencies.find(tokens, index) or quantities.units.find(tokens, index)


def is_dose(tokens: Tokens, index: int, language: Language) -> bool:
    """Whether there is a unit of mass or volume there."""
    unit = unit_at(tokens, index, language)
    return bool(unit and unit[0].endswith(("g", "l", "L")))


def counts_nothing(tokens: Tokens, index: int, language: Language) -> bool:
    """Whether the number that ends before `index` stands alone, with no noun or unit after it."""
    after, grammar = tokens.following(index), language.grammar
    if after is EDGE:
        return True
    is_time_word = after.key in grammar.days or after.key in language.dates.after_times
    is_verb = grammar.nouns_have_capitals and after.text.islower() and not after.number
    is_noun = grammar.is_content(after) and not (is_time_word or is_verb)
    return not (is_noun or unit_at(tokens, index, language))


def has_cue(tokens: Tokens, index: int, cues: set[str], reach: int = _CUE_REACH) -> bool:
    return not cues.isdisjoint(tokens.keys_before(index, reach))
