"""Strings of digits: phone numbers, codes, and schemes of doses."""

import re
from itertools import pairwise

from saykey.text.forms.context import has_cue, integer, is_dose, is_spoken, unit_at
from saykey.text.spoken import Language
from saykey.text.tokens import Tokens

# The digits of one number in a string, and where it ends.
Piece = tuple[str, int]
_SHORTEST_STRING, _POSTCODE = 3, 5
_DIALLED = re.compile(r"0\d+(?:[.-]\d+){3,}")
# Tablets in the morning, at noon, in the evening and perhaps at night.
_SCHEME = re.compile("[0-3]{3,4}")


def write_digit_string(tokens: Tokens, start: int, language: Language) -> bool:
    if _DIALLED.fullmatch(tokens[start].key):
        phone = _as_phone(re.sub(r"\D", "", tokens[start].key), language)
        tokens.change(start, text=phone or tokens[start].text)
        return True
    pieces = _pieces_at(tokens, start, language)
    # Commas part the groups of a phone number, but also the items of a list.
    first_group = next((at + 1 for at, (_, end) in enumerate(pieces) if tokens[end - 1].mark), 0)
    for taken in (pieces, pieces[:first_group]):
        if len(taken) > 1 and _is_string(tokens, start, taken, language):
            digits = "".join(each for each, _ in taken)
            tokens.join(start, taken[-1][1], _formatted(tokens, start, digits, language))
            return True
    return False


def _pieces_at(tokens: Tokens, start: int, language: Language) -> list[Piece]:
    words, pieces, index = language.numbers, [], start
    while index == start or (tokens.at(index - 1).mark in ("", ",") and not tokens.at(index).lead):
        times = words.repeats.get(tokens.at(index).key, 1)
        token = tokens.at(index + (times > 1))
        if token.key in words.zeros:
            digits = "0"
        # "Eight hundred five" may be 805 or 8005.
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


def _is_string(tokens: Tokens, start: int, pieces: list[Piece], language: Language) -> bool:
    words, digits, end = language.numbers, "".join(each for each, _ in pieces), pieces[-1][1]
    said, before, after = tokens[start:end], tokens.preceding(start), tokens.following(end)
    commas = sum(bool(each.mark) for each in said[:-1])
    has_code = has_cue(tokens, start, words.codes, 3 if commas else 6)
    is_a_part = before.number or after.number or before.key in words.points or unit_at(tokens, end, language)
    goes_on = after.key in words.ranges and tokens.following(end + 1).number
    is_a_list = commas and (goes_on or before.key in words.before_lists)
    is_exclamation = said[0].key in words.zeros and said[0].mark
    if len(digits) < _SHORTEST_STRING or is_a_part or is_a_list or is_exclamation:
        return False
    if any(each.number and len(each.number.whole) > 1 for each in said):
        is_grouped_already = not (commas or any(map(is_spoken, said)))
        is_whole = _as_phone(digits, language) or (not commas and len(pieces) > 2)
        return bool(is_whole) and (has_code or digits.startswith("0")) and not is_grouped_already
    is_counting = {int(b) - int(a) for a, b in pairwise(digits)} in ({1}, {-1})
    is_in_groups = len(digits) >= _POSTCODE and commas < len(pieces) - 1
    return has_code or (not is_counting and (not commas or is_in_groups or len(said) == len(tokens)))


def _formatted(tokens: Tokens, start: int, digits: str, language: Language) -> str:
    words = language.numbers
    follows_dose = any(is_dose(tokens, start - back, language) for back in (1, 2))
    is_code = not follows_dose and has_cue(tokens, start, words.codes | words.labels)
    if words.has_schemes and _SCHEME.fullmatch(digits) and not is_code:
        return "-".join(digits)
    return digits if has_cue(tokens, start, words.not_phones) else _as_phone(digits, language) or digits


def _as_phone(digits: str, language: Language) -> str:
    """Empty if the region has no phone number like it."""
    for pattern in language.notation.phones:
        if re.fullmatch(re.sub(r"[^#\d]", "", pattern).replace("#", "."), digits):
            return re.sub(r"[#\d]", "{}", pattern).format(*digits)
    return ""
