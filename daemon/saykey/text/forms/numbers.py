"""Reads numbers, in words or in digits. Each becomes one token, which keeps the words as they were said."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from text_to_num import alpha2digit, text2num

from saykey.text.spoken import Language, built_in
from saykey.text.tokens import Number, Token, Tokens, text_of

_LONGEST_NUMBER = 24
_MOST_DIGITS = 18
_ORDINAL = re.compile(r"(\d+)(?:st|nd|rd|th|er|ère|ème|º|ª|\.)")
_GLUED = re.compile(r"([$€£¥]?)(\d[\d.,:]*|\.\d+)([^\W\d][^\d]*|%|€)?")
_GLUED_POINT = re.compile(r"([^\W\d]{2,})?\.(\d+)(\D*)")


def mend_glued_points(tokens: Tokens, language: Language) -> None:
    """Recognisers write "lorazepam point five milligrams" as "lorazepam.5 mg", which reads as 5 mg."""

    def mend(index: int) -> None:
        if not (found := _GLUED_POINT.fullmatch(tokens[index].text)) or tokens[index].fixed:
            return
        word, digits, suffix = found.groups("")
        after = Tokens([Token(suffix) if suffix else tokens.following(index + 1), *tokens[index + 2 :][:2]])
        if language.quantities.units.find(after, 0):
            token = tokens[index]
            number = replace(token, text=f"0{language.notation.decimal}{digits}{suffix}")
            parts = [replace(token, text=word, mark=""), replace(number, lead="", spaced=True)]
            tokens[index : index + 1] = parts if word else [number]

    tokens.scan(mend)


def read_numbers(tokens: Tokens, language: Language) -> None:
    tokens.scan(lambda index: _split(tokens, index, language))
    tokens.scan(lambda index: _read(tokens, index, language))


def _split(tokens: Tokens, index: int, language: Language) -> None:
    """Parts a number from what is written onto it: "$5", "50mg", "seven-year-old"."""
    token, rest = tokens[index], ""
    if token.fixed:
        return
    if found := _GLUED.fullmatch(token.text):
        symbol, digits, rest = found.groups("")
        suffix = Tokens([Token(rest)])
        is_known = language.quantities.units.find(suffix, 0) or language.dates.half_days.find(suffix, 0)
        if rest and not ((is_known and rest != "G") or rest == "€"):
            return
        token = replace(token, lead=token.lead + symbol, text=digits)
    elif "-" in token.key:
        words = token.text.split("-")
        for at in range(1, len(words)):
            tail = Tokens([Token("-".join(words[at:]))])
            is_known = language.numbers.age.find(tail, 0) or language.quantities.units.find(tail, 0)
            if is_known and number_of([each.lower() for each in words[:at]], language):
                token, rest = replace(token, text="-".join(words[:at])), f"-{tail[0].text}"
                break
    if rest:
        tokens[index : index + 1] = [replace(token, mark=""), Token(rest, mark=token.mark, spaced=False)]
    else:
        tokens[index] = token


def _read(tokens: Tokens, start: int, language: Language) -> None:
    words, token = language.numbers, tokens[start]
    if token.key in words.points and words.has_bare_point:
        fraction, end = _fraction_at(tokens, start + 1, language)
        if fraction and _is_bare_decimal(tokens, start, end, language):
            _join(tokens, start, end, Number("0", fraction))
        return
    number, end = _integer_at(tokens, start, language)
    if not number:
        return
    if number.integer >= 0 and not _write_version(tokens, start, end, number.whole, language):
        number, end = _with_fraction(tokens, end, number, language)
    if not (number.scale or number.is_ordinal) and tokens.following(end).key in words.large:
        number, end = replace(number, scale=tokens[end].text), end + 1
    is_article = end == start + 1 and token.key in words.ones and not _counts(tokens, start, language)
    if not (is_article or tokens[start].fixed):
        _join(tokens, start, end, number)


def _join(tokens: Tokens, start: int, end: int, number: Number) -> None:
    said = text_of(tokens[start:end]).removeprefix(tokens[start].lead).removesuffix(tokens[end - 1].mark)
    tokens.join(start, end, said, number=number)


def _with_fraction(tokens: Tokens, index: int, number: Number, language: Language) -> tuple[Number, int]:
    words = language.numbers
    if tokens.following(index).key in words.points:
        fraction, end = _fraction_at(tokens, index + 1, language)
        # "Deux virgule trois virgule quatre" is a list, and "deux point trois amis" two sentences.
        is_list = tokens.following(end).key == tokens[index].key and _integer_at(tokens, end + 1, language)[0]
        is_unsure = _is_full_stop(tokens, index, language) and not _has_unit(tokens, end, language)
        is_in_list = tokens.preceding(index - 1).key == tokens[index].key and tokens.at(index - 3).number
        if fraction and not (is_list or is_in_list or is_unsure):
            return Number(number.whole, fraction), end
    half = tokens.runs_on(index) and words.halves.find(tokens, index)
    return (
        (Number(number.whole, "5"), half[1])
        if half and _has_unit(tokens, half[1], language)
        else (number, index)
    )


def _write_version(tokens: Tokens, start: int, end: int, text: str, language: Language) -> bool:
    """Digits with dots that are no decimal: "one point two point three", "version deux point cinq"."""
    words, point = language.numbers, tokens.following(end)
    is_full_stop = _is_full_stop(tokens, end, language)
    is_dot = is_full_stop or (point.key in words.points and words.has_bare_point)
    while (
        is_dot
        and tokens.following(end).key == point.key
        and (part := _fraction_at(tokens, end + 1, language))[0]
    ):
        text, end = f"{text}.{part[0]}", part[1]
    stands_alone = (
        not language.grammar.is_content(tokens.following(end)) and tokens[start].key not in words.ones
    )
    if is_version := text.count(".") > 1 or ("." in text and is_full_stop and stands_alone):
        tokens.join(start, end, text, fixed=True)
    return is_version


def _is_full_stop(tokens: Tokens, index: int, language: Language) -> bool:
    return language.commands.marks.find(tokens, index) == (".", index + 1)


def _integer_at(tokens: Tokens, start: int, language: Language) -> tuple[Number | None, int]:
    """The longest number that starts there, and where it ends."""
    words = language.numbers
    if tokens.at(start).key[:1].isdigit():
        return _number_in_digits(tokens[start].text, language), start + 1
    # The "cent" of "quinze pour cent".
    unit = tokens.at(start - 2).number and language.quantities.units.find(tokens, start - 1)
    if unit and unit[1] > start:
        return None, start
    readings = list(_readings(tokens, start, language))
    # In "two hundred three hundred", the three belongs to what follows.
    while len(readings) > 1 and tokens.following(readings[-1][1]).key in words.scales - words.large:
        readings.pop()
        if tokens[readings[-1][1] - 1].key in words.scales:
            break
    if not readings:
        return None, start
    number, end = readings[-1]
    large = [at for at in range(start, end) if tokens[at].key in words.large]
    if len(readings) > 1 and large == [end - 1]:
        number = replace(readings[-2][0], scale=tokens[end - 1].text)
    return number, end


def _readings(tokens: Tokens, start: int, language: Language) -> Iterator[tuple[Number, int]]:
    """Each number that starts there, and where it ends, the shortest first."""
    words, said = language.numbers, list[str]()
    for index in range(start, min(len(tokens), start + _LONGEST_NUMBER)):
        key, before = tokens[index].key, tokens[index - 1]
        crosses_comma = (
            before.mark == "," and before.key in words.scales and _has_scale(tokens, index, language)
        )
        if said and not (tokens.runs_on(index) or crosses_comma):
            return
        if said and key in words.ands and _joins(tokens, start, index, language):
            said.append(key)
            continue
        is_one = not said and key in words.ones and tokens.following(index + 1).key in words.scales
        said.append(words.one if is_one else key)
        if not (number := number_of(said, language)):
            return
        yield number, index + 1
        if number.is_ordinal:
            return


def _has_scale(tokens: Tokens, index: int, language: Language) -> bool:
    """Whether what follows "one thousand," has hundreds of its own."""
    return tokens.following(index + 1).key in language.numbers.scales


def _joins(tokens: Tokens, start: int, index: int, language: Language) -> bool:
    """Whether the "and" at `index` can be part of the number. It is not in "between five hundred and six"."""
    words = language.numbers
    if words.and_follows_scale and tokens[index - 1].key not in words.scales:
        return False
    later = tokens[index + 1 : index + 8]
    return tokens.preceding(start).key not in words.between or any(each.key in words.ands for each in later)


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


def _number_in_digits(text: str, language: Language) -> Number | None:
    """Recognisers write a language's usual separators, whatever the region."""
    usual = built_in(language.code).notation
    group, decimal = re.escape(usual.group), re.escape(usual.decimal)
    if found := re.fullmatch(rf"([1-9]\d{{0,2}}(?:{group}\d{{3}})+)(?:{decimal}(\d+))?", text, re.ASCII):
        return Number(found[1].replace(usual.group, ""), found[2] or "")
    if found := re.fullmatch(rf"(\d{{1,{_MOST_DIGITS}}})(?:[.,](\d+))?", text, re.ASCII):
        return Number(found[1], found[2] or "")
    found = _ORDINAL.fullmatch(text)
    return Number(found[1], is_ordinal=True) if found and len(text) < _MOST_DIGITS else None


def _fraction_at(tokens: Tokens, start: int, language: Language) -> tuple[str, int]:
    """The digits after a decimal point: one by one, or as one number after any zeros."""
    words, digits, index = language.numbers, "", start
    stop = next((at for at in range(start, len(tokens)) if tokens[at].key in words.large), len(tokens))
    small = Tokens(tokens[: min(stop, start + _LONGEST_NUMBER)])
    while tokens.runs_on(index):
        is_zero = small.at(index).key in words.zeros
        number, end = (Number("0"), index + 1) if is_zero else _integer_at(small, index, language)
        if not number or number.integer < 0 or (len(number.whole) > 1 and digits.strip("0")):
            break
        # In "one point five thousand", the thousand is of the whole.
        if number.integer >= 1000 and not tokens[index].key.isdigit():
            return "", start
        # "0,5 un jour sur deux": an article is a digit only at first, or with more to come.
        if digits.strip("0") and tokens[index].key in words.ones and not _counts(tokens, index, language):
            break
        digits, index = digits + number.whole, end
        if len(number.whole) > 1 or tokens[end - 1].key.isdigit():
            break
    return digits, index


def _is_bare_decimal(tokens: Tokens, start: int, end: int, language: Language) -> bool:
    """It is one before a unit, but not in "at this point five milligrams will do"."""
    is_noun = start > 1 and language.numbers.before_noun_point.find(tokens, start - 2)
    is_in_a_number = tokens.preceding(start).number
    return _has_unit(tokens, end, language) and not (is_noun or is_in_a_number)


def _has_unit(tokens: Tokens, index: int, language: Language) -> bool:
    quantities = language.quantities
    return tokens.runs_on(index) and any(
        each.find(tokens, index) for each in (quantities.units, quantities.currencies)
    )


def _is_among_digits(tokens: Tokens, index: int, language: Language) -> bool:
    """As in "zéro un", but not in "le quatre un ami"."""
    before, after = tokens.preceding(index), tokens.following(index + 1)
    is_before_digit = len((number_of([after.key], language) or Number("")).whole) == 1
    return is_before_digit or bool(before.number and not language.grammar.is_content(after))


def _counts(tokens: Tokens, index: int, language: Language) -> bool:
    """Whether a word such as "un" is a number here, and not an article."""
    before, after, words = tokens.preceding(index), tokens.following(index + 1), language.numbers
    unit = language.quantities.units.find(tokens, index + 1) or language.quantities.currencies.find(
        tokens, index + 1
    )
    # "Un metro" is as often a train.
    is_measure = tokens.runs_on(index + 1) and unit and unit[0] not in ("m", "L", "l")
    is_digit = tokens[index].key == words.one and _is_among_digits(tokens, index, language)
    return bool(is_measure or is_digit or before.key in words.list_items or after.key in language.dates.hours)
