"""What the rules for numbers share."""

from saykey.text.spoken import Language, built_in
from saykey.text.tokens import EDGE, Token, Tokens

_CUE_REACH = 6


def integer(token: Token) -> int:
    """-1 unless it is a plain whole number."""
    return token.number.integer if token.number else -1


def is_spoken(token: Token) -> bool:
    """Whether the recogniser wrote it in words."""
    return not token.text[:1].isdigit()


def digits_of(token: Token, language: Language, grouped: bool = True) -> str:
    """With the region's separators."""
    assert token.number
    number, notation, usual = token.number, language.notation, built_in(language.code).notation
    separators = [each for each in token.text.partition(" ")[0] if each in ".,"]
    if not is_spoken(token) and separators and number.whole != "0" and len(number.fraction) in (0, 3):
        # "1.250" could have been meant either way, so only a sign that is no decimal point may replace it.
        is_safe = notation.group not in ".," and not number.fraction
        return token.text.replace(usual.group, notation.group) if is_safe else token.text
    whole = number.whole
    if grouped and len(whole) >= notation.grouped_from and not whole.startswith("0"):
        whole = f"{int(whole):,}".replace(",", notation.group)
    fraction = notation.decimal + number.fraction if number.fraction else ""
    return f"{whole}{fraction} {number.scale}".strip()


def unit_at(tokens: Tokens, index: int, language: Language) -> tuple[str, int] | None:
    """The symbol of the unit or currency there, and where it ends."""
    quantities = language.quantities
    if not tokens.runs_on(index) or tokens[index].text == "G":
        return None
    return quantities.currencies.find(tokens, index) or quantities.units.find(tokens, index)


def counts_nothing(tokens: Tokens, index: int, language: Language) -> bool:
    """Whether the number that ends before `index` stands alone, with no noun or unit after it."""
    after, grammar = tokens.following(index), language.grammar
    if after is EDGE:
        return True
    is_time_word = after.key in grammar.days or after.key in language.dates.after_times
    is_verb = grammar.nouns_have_capitals and after.text.islower() and not after.number
    return not unit_at(tokens, index, language) and (is_time_word or is_verb or not grammar.is_content(after))


def has_cue(tokens: Tokens, index: int, cues: set[str], reach: int = _CUE_REACH) -> bool:
    return not cues.isdisjoint(tokens.keys_before(index, reach))
