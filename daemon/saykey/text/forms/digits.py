"""Numbers that are said in pieces: phone numbers, codes, and readings such as "one forty-two"."""

from itertools import pairwise

from saykey.text.forms.writing import counts_nothing, has_cue, integer, is_spoken, unit_at
from saykey.text.spoken import Language
from saykey.text.tokens import Tokens

_SHORTEST_STRING = 3
_SYSTOLIC, _DIASTOLIC = range(60, 300), range(30, 200)


def write_reading(tokens: Tokens, start: int, language: Language) -> bool:
    """A blood pressure, or a number in two halves after a word such as "pulse" or "room"."""
    words = language.numbers
    high, end = _halves_at(tokens, start, language)
    if high > 0 and tokens.following(end).key in words.over and tokens.runs_on(end + 1):
        low, stop = _halves_at(tokens, end + 1, language)
        is_named = has_cue(tokens, start, words.pressures, 8)
        unit = unit_at(tokens, stop, language)
        is_likely = high in _SYSTOLIC and low in _DIASTOLIC and counts_nothing(tokens, stop, language)
        if 0 < low < high and (
            unit[0] == "mmHg" if unit else is_named or (is_likely and language.code == "en")
        ):
            tokens.join(start, stop, f"{high}/{low}")
            return True
    is_named = tokens.preceding(start).key in words.labels or has_cue(tokens, start, words.readings, 3)
    if end > start + 1 and is_named and not (tokens.following(end).number or _is_dose(tokens, end, language)):
        tokens.join(start, end, str(high))
        return True
    return False


def _is_dose(tokens: Tokens, index: int, language: Language) -> bool:
    """Before these, "two fifty" may be two of fifty."""
    unit = unit_at(tokens, index, language)
    return bool(unit and unit[0].endswith("g"))


def _halves_at(tokens: Tokens, start: int, language: Language) -> tuple[int, int]:
    first, second, third = (
        integer(tokens.at(start)),
        *(integer(tokens.following(start + at)) for at in (1, 2)),
    )
    if language.code == "en" and 0 < first < 100 and is_spoken(tokens[start]):
        if 10 <= second < 100:
            return first * 100 + second, start + 2
        if tokens.following(start + 1).key in language.numbers.zeros and 0 < third < 10:
            return first * 100 + third, start + 3
    return first, start + 1


def write_digit_string(tokens: Tokens, start: int, language: Language) -> bool:
    pieces = _pieces_at(tokens, start, language)
    has_code = has_cue(tokens, start, language.numbers.codes)
    # Commas part the groups of a phone number, but also the items of a list.
    groups = [at + 1 for at, (_, end) in enumerate(pieces[:-1]) if tokens[end - 1].mark]
    for count in (len(pieces), *groups[:1]):
        if not (taken := pieces[:count]):
            break
        digits, end = "".join(each for each, _ in taken), taken[-1][1]
        pattern = next((each for each in language.notation.phones if _fits(digits, each)), "")
        if len(taken) > 1 and _is_string(tokens, start, taken, has_code, bool(pattern), language):
            is_phone = pattern and not has_cue(tokens, start, language.numbers.not_phones)
            tokens.join(start, end, _formatted(digits, pattern) if is_phone else digits)
            return True
    return False


def _pieces_at(tokens: Tokens, start: int, language: Language) -> list[tuple[str, int]]:
    """The digits of each number in a row, and where it ends."""
    words, pieces, index = language.numbers, [], start
    while index == start or (tokens.at(index - 1).mark in ("", ",") and not tokens.at(index).lead):
        times = words.repeats.get(tokens.at(index).key, 1)
        token = tokens.at(index + (times > 1))
        if token.key in words.zeros:
            digits = "0"
        elif token.number and integer(token) >= 0 and not (is_spoken(token) and integer(token) >= 100):
            digits = token.number.whole
        else:
            break
        index += 1 + (times > 1)
        pieces.append((digits * times, index))
    # "Five five five, oh, I forget".
    while pieces and tokens[pieces[-1][1] - 1].key in words.zeros and tokens[pieces[-1][1] - 2].mark:
        pieces.pop()
    return pieces


def _is_string(
    tokens: Tokens,
    start: int,
    pieces: list[tuple[str, int]],
    has_code: bool,
    is_phone: bool,
    language: Language,
) -> bool:
    digits, end = "".join(each for each, _ in pieces), pieces[-1][1]
    said = tokens[start:end]
    before, after = tokens.preceding(start), tokens.following(end)
    if len(digits) < _SHORTEST_STRING or before.number or after.number or unit_at(tokens, end, language):
        return False
    if before.key in language.numbers.points or (said[0].key in language.numbers.zeros and said[0].mark):
        return False
    commas = sum(bool(each.mark) for each in said[:-1])
    is_listed = commas and after.key in language.numbers.ranges and tokens.following(end + 1).number
    are_single = all(not each.number or len(each.number.whole) == 1 for each in said)
    is_counting = are_single and {int(b) - int(a) for a, b in pairwise(digits)} in ({1}, {-1})
    if is_listed or (is_counting and not has_code):
        return False
    if are_single and (not commas or (len(digits) > 4 and commas < len(pieces) - 1)):
        return True
    if are_single:
        return has_code or len(said) == len(tokens)
    is_grouped_already = not any(map(is_spoken, said)) and not commas
    is_announced = has_code or digits.startswith("0")
    return not is_grouped_already and is_announced and (is_phone or (not commas and len(pieces) > 2))


def _fits(digits: str, pattern: str) -> bool:
    places = [each for each in pattern if each == "#" or each.isdigit()]
    return len(places) == len(digits) and all(
        place in ("#", digit) for place, digit in zip(places, digits, strict=True)
    )


def _formatted(digits: str, pattern: str) -> str:
    rest = iter(digits)
    return "".join(next(rest) if each == "#" or each.isdigit() else each for each in pattern)
