"""Reads a whole number. The library gives the value of its words; where they end is decided here."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from text_to_num import alpha2digit, text2num

from saykey.text.forms.context import counts_nothing, unit_at
from saykey.text.spoken import Language, built_in
from saykey.text.tokens import Number, Tokens

LONGEST_NUMBER = 24
_ORDINAL = re.compile(r"(\d{1,18})(?:st|nd|rd|th|er|ère|ème|º|ª|\.)", re.ASCII)
_PLAIN = re.compile(r"(\d{1,18})(?:[.,](\d+))?", re.ASCII)


def integer_at(tokens: Tokens, start: int, language: Language) -> tuple[Number | None, int]:
    """The longest number that starts there, and where it ends. One in digits may have a fraction."""
    words = language.numbers
    if tokens.at(start).key[:1].isdigit():
        return _parse_digits(tokens[start].text, language), start + 1
    # The "cent" of "quinze pour cent".
    unit = tokens.at(start - 2).number and language.quantities.units.find(tokens, start - 1)
    if (unit and unit[1] > start) or not (found := list(_candidates(tokens, start, language))):
        return None, start
    # In "two hundred three hundred", the three belongs to what follows.
    while len(found) > 1 and tokens.following(found[-1][1]).key in words.scales - words.large:
        found.pop()
        if tokens[found[-1][1] - 1].key in words.scales:
            break
    number, end = found[-1]
    is_count = tokens.following(end).key in words.counted and tokens.at(end - 2).key in words.scales
    if len(found) > 1 and (is_count or _is_split_by_a_pause(tokens, end, language)):
        return found[-2]
    large = [at for at in range(start, end) if tokens[at].key in words.large]
    if len(found) > 1 and large == [end - 1]:
        number = replace(found[-2][0], scale=tokens[end - 1].text)
    return number, end


def number_of(said: list[str], language: Language) -> Number | None:
    text = " ".join(language.numbers.aliases.get(word, word) for word in said)
    is_scale = len(said) > 1 and said[-1] in language.numbers.scales
    if not text[:1].isalpha() or (re.fullmatch(language.numbers.false, said[-1]) and not is_scale):
        return None
    with suppress(ValueError):
        value = text2num(text, language.code)
        # The library reads "zero five" as five.
        first, *rest = re.split("[ -]", text)
        return None if rest and not text2num(first, language.code) else Number(str(value))
    found = _ORDINAL.fullmatch(alpha2digit(text, language.code, 0))
    return Number(found[1], is_ordinal=True) if found else None


def _candidates(tokens: Tokens, start: int, language: Language) -> Iterator[tuple[Number, int]]:
    """Each number that starts there, and where it ends, the shortest first."""
    words, said = language.numbers, list[str]()
    for index in range(start, min(len(tokens), start + LONGEST_NUMBER)):
        key, before = tokens[index].key, tokens[index - 1]
        is_multiplier = tokens.following(index + 1).key in words.scales
        # "One thousand, two hundred".
        crosses_comma = before.mark == "," and before.key in words.scales and is_multiplier
        if said and not (tokens.runs_on(index) or crosses_comma):
            return
        if said and key in words.ands and _is_inner_and(tokens, start, index, language):
            said.append(key)
            continue
        said.append(words.one if not said and key in words.ones and is_multiplier else key)
        if not (number := number_of(said, language)):
            return
        yield number, index + 1
        if number.is_ordinal:
            return


def _is_inner_and(tokens: Tokens, start: int, index: int, language: Language) -> bool:
    """Whether this "and" is part of the number, unlike in "between five hundred and one thousand"."""
    words = language.numbers
    if words.and_follows_scale and tokens[index - 1].key not in words.scales:
        return False
    later = tokens[index + 1 : index + 8]
    return tokens.preceding(start).key not in words.between or any(each.key in words.ands for each in later)


def _is_split_by_a_pause(tokens: Tokens, end: int, language: Language) -> bool:
    """As in "give forty … two times a day"."""
    words, before = language.numbers, tokens[end - 2].key
    is_open = before in words.scales or before in words.ands or tokens[end - 1].key in words.scales
    goes_on = tokens.following(end).key in words.points or unit_at(tokens, end, language)
    return tokens[end - 1].paused and not (is_open or goes_on or counts_nothing(tokens, end, language))


def _parse_digits(text: str, language: Language) -> Number | None:
    """Recognisers write a language's usual separators, whatever the region."""
    usual = built_in(language.code).notation
    group, decimal = re.escape(usual.group), re.escape(usual.decimal)
    if found := re.fullmatch(rf"([1-9]\d{{0,2}}(?:{group}\d{{3}})+)(?:{decimal}(\d+))?", text, re.ASCII):
        return Number(found[1].replace(usual.group, ""), found[2] or "")
    if found := _PLAIN.fullmatch(text):
        return Number(found[1], found[2] or "")
    found = _ORDINAL.fullmatch(text)
    return Number(found[1], is_ordinal=True) if found else None
