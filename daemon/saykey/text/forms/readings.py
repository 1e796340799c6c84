"""Blood pressures, and English numbers that are said in two halves, as in "one forty-two"."""

from dataclasses import replace

from saykey.text.forms.context import counts_nothing, has_cue, integer, is_dose, is_spoken, unit_at
from saykey.text.forms.notation import in_digits
from saykey.text.spoken import Language
from saykey.text.tokens import Number, Tokens

_SYSTOLIC, _DIASTOLIC = range(60, 300), range(30, 200)


def write_pressure(tokens: Tokens, start: int, language: Language) -> bool:
    high, over = _halves_at(tokens, start, language)
    if not (high and tokens.following(over).key in language.numbers.over and tokens.runs_on(over + 1)):
        return False
    low, end = _halves_at(tokens, over + 1, language)
    if not (low and 0 < low.integer < high.integer):
        return False
    is_likely = (
        high.integer in _SYSTOLIC and low.integer in _DIASTOLIC and counts_nothing(tokens, end, language)
    )
    is_named = has_cue(tokens, start, language.numbers.pressures, 8) or (is_likely and language.code == "en")
    unit = unit_at(tokens, end, language)
    if is_pressure := unit[0] == "mmHg" if unit else is_named:
        tokens.join(start, end, f"{high.whole}/{low.whole}")
    return is_pressure


def write_halves(tokens: Tokens, start: int, language: Language) -> bool:
    """After a word such as "pulse" or "room". Before a dose, "two fifty" may be two of fifty."""
    words, (number, end) = language.numbers, _halves_at(tokens, start, language)
    if not number or end == start + 1 or tokens.following(end).number or tokens.preceding(start).number:
        return False
    is_labelled = tokens.preceding(start).key in words.labels and counts_nothing(tokens, end, language)
    is_named = is_labelled or has_cue(tokens, start, words.readings, 3)
    has_zero = end == start + 3
    if is_one := (has_zero and bool(number.fraction)) or (is_named and not is_dose(tokens, end, language)):
        tokens.join(start, end, in_digits(number, language, grouped=False))
    return is_one


def _halves_at(tokens: Tokens, start: int, language: Language) -> tuple[Number | None, int]:
    hundreds, has_zero = integer(tokens[start]), tokens.following(start + 1).key in language.numbers.zeros
    rest = tokens.following(start + 1 + has_zero).number
    is_first_half = language.code == "en" and 0 < hundreds < 100 and is_spoken(tokens[start])
    if is_first_half and rest and len(rest.whole) == 2 - has_zero and not (rest.is_ordinal or rest.scale):
        return replace(rest, whole=f"{hundreds}{rest.whole:0>2}"), start + 2 + has_zero
    return tokens[start].number, start + 1
