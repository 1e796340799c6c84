"""Makes each number one token, which has its value and keeps its words as they were said."""

from dataclasses import replace

from saykey.text.forms.context import counts_nothing, has_cue, is_dose, is_spoken, unit_at
from saykey.text.forms.integers import LONGEST_NUMBER, integer_at, number_of
from saykey.text.forms.ungluing import unglue
from saykey.text.spoken import Language
from saykey.text.tokens import Number, Tokens, text_of

# A number, if there is one, and where it ends.
_Found = tuple[Number | None, int]


def read_numbers(tokens: Tokens, language: Language) -> None:
    def read(start: int) -> None:
        if _write_version(tokens, start, language):
            return
        number, end = _bare_decimal_at(tokens, start, language)
        number, end = (number, end) if number else _number_at(tokens, start, language)
        if number:
            said = text_of(tokens[start:end]).removeprefix(tokens[start].lead)
            tokens.join(start, end, said.removesuffix(tokens[end - 1].mark), number=number)

    tokens.scan(lambda index: unglue(tokens, index, language))
    tokens.scan(read)


def _number_at(tokens: Tokens, start: int, language: Language) -> _Found:
    words, key = language.numbers, tokens[start].key
    number, end = integer_at(tokens, start, language)
    if key in words.zeros and tokens.following(start + 1).key in words.points:
        number, end = _with_fraction(tokens, Number("0"), start + 1, language)
        return number if number.fraction and not tokens.preceding(start).number else None, end
    if words.half_ending and key.endswith(words.half_ending) and unit_at(tokens, start + 1, language):
        whole = number_of([key.removesuffix(words.half_ending)], language)
        return whole and Number(whole.whole, "5"), start + 1
    if not number or number.is_ordinal or number.scale:
        return number, end
    if not number.fraction:
        number, end = _with_fraction(tokens, number, end, language)
    scale = tokens.following(end)
    if scale.key in words.large or (scale.key in words.scales and number.fraction):
        return replace(number, scale=scale.text), end + 1
    if scale.key in words.scales and not is_spoken(tokens[start]):
        # "250 thousand".
        factor, stop = integer_at(tokens, end, language)
        if factor and stop == end + 1 and tokens[start].text.isdigit():
            return Number(str(number.integer * factor.integer)), stop
    is_article = end == start + 1 and key in words.ones and not _is_counting(tokens, start, language)
    return None if is_article else number, end


def _with_fraction(tokens: Tokens, whole: Number, index: int, language: Language) -> tuple[Number, int]:
    words, point = language.numbers, tokens.at(index)
    half = tokens.runs_on(index) and words.halves.find(tokens, index)
    if half and unit_at(tokens, half[1], language):
        return Number(whole.whole, "5"), half[1]
    if point.key not in words.points:
        return whole, index
    fraction, end = _fraction_at(tokens, index + 1, language)
    has_unit = unit_at(tokens, end, language)
    # After a zero and before a unit, any mark around the point is the recogniser's mistake.
    is_unbroken = (tokens.runs_on(index) and tokens.runs_on(index + 1)) or (whole.whole == "0" and has_unit)
    # "Deux virgule trois virgule quatre" is a list, and "deux point trois amis" two sentences.
    is_list = (tokens.following(end).key == point.key and integer_at(tokens, end + 1, language)[0]) or (
        tokens.preceding(index - 1).key == point.key and tokens.at(index - 3).number
    )
    is_full_stop = _is_full_stop(tokens, index, language) and not has_unit
    is_decimal = fraction and is_unbroken and not (is_list or is_full_stop)
    return (Number(whole.whole, fraction), end) if is_decimal else (whole, index)


def _bare_decimal_at(tokens: Tokens, start: int, language: Language) -> _Found:
    """As in "point five milligrams", but not in "at this point five milligrams will do"."""
    words, before = language.numbers, tokens.preceding(start)
    if not (words.has_bare_point and tokens[start].key in words.points and tokens.runs_on(start + 1)):
        return None, start
    fraction, end = _fraction_at(tokens, start + 1, language)
    if not fraction or before.number or words.before_noun_point.find(tokens, start - 2):
        return None, start
    is_reading = has_cue(tokens, start, words.readings, 3) and counts_nothing(tokens, end, language)
    is_range = tokens.following(end).key in words.ranges and any(
        unit_at(tokens, end + at, language) for at in range(2, 5)
    )
    is_in_context = _ends_a_range(tokens, start, language) or _follows_a_dose(tokens, start, language)
    is_reading |= is_in_context and counts_nothing(tokens, end, language)
    return (Number("0", fraction) if unit_at(tokens, end, language) or is_reading or is_range else None), end


def _ends_a_range(tokens: Tokens, index: int, language: Language) -> bool:
    """As in "from one to point five", but not in "from point one to point two"."""
    words = language.numbers
    is_label = tokens.preceding(index - 2).key in words.points | words.labels
    return bool(
        tokens.preceding(index).key in words.ranges and tokens.preceding(index - 1).number and not is_label
    )


def _follows_a_dose(tokens: Tokens, index: int, language: Language) -> bool:
    """As in "one milligram, no wait, point five". Only a correction reaches into the sentence before."""
    cues = (language.tidying.corrections.find(tokens, at, ",") for at in range(max(0, index - 4), index))
    is_correction = any(cue and cue[1] == index for cue in cues)
    first = max(1, index - 5, 0 if is_correction else tokens.sentence_start(index))
    return tokens.is_set_off(index) and any(is_dose(tokens, at, language) for at in range(first, index))


def _fraction_at(tokens: Tokens, start: int, language: Language) -> tuple[str, int]:
    """The digits after a decimal point: one by one, or as one number after any zeros."""
    words, digits, index = language.numbers, "", start
    # In "one point five million", the million is no part of the fraction.
    stop = min(len(tokens), start + LONGEST_NUMBER)
    stop = next((at for at in range(start, stop) if _is_large(tokens[at].key, language)), stop)
    small = Tokens(tokens[:stop])
    while index == start or tokens.runs_on(index):
        token = small.at(index)
        number, end = (
            (Number("0"), index + 1) if token.key in words.zeros else integer_at(small, index, language)
        )
        if not number or number.integer < 0 or token.lead:
            break
        # "Zéro virgule cinq un jour sur deux".
        is_article = token.key in words.ones and not _is_counting(tokens, index, language)
        is_count = tokens.following(end).key in words.counted
        if digits.strip("0") and (len(number.whole) > 1 or is_article or is_count):
            break
        digits, index = digits + number.whole, end
        if len(number.whole) > 1 or not is_spoken(token):
            break
    return digits, index


def _is_large(key: str, language: Language) -> bool:
    words = language.numbers
    return key in words.large or (
        key in words.scales and (number_of([key], language) or Number("0")).integer > 100
    )


def _write_version(tokens: Tokens, start: int, language: Language) -> bool:
    """Digits with dots that are no decimal: "one point two point three", "version deux point cinq"."""
    words = language.numbers
    number, end = integer_at(tokens, start, language)
    point, is_full_stop = tokens.following(end).key, _is_full_stop(tokens, end, language)
    if not (
        number and number.integer >= 0 and point in words.points and (is_full_stop or words.has_bare_point)
    ):
        return False
    parts = [number.whole]
    while tokens.following(end).key == point and tokens.runs_on(end + 1):
        digits, stop = _fraction_at(tokens, end + 1, language)
        if not digits:
            break
        parts, end = [*parts, digits], stop
    stands_alone = (
        not language.grammar.is_content(tokens.following(end)) and tokens[start].key not in words.ones
    )
    if is_version := len(parts) > 2 or (len(parts) == 2 and is_full_stop and stands_alone):
        tokens.join(start, end, ".".join(parts), fixed=True)
    return is_version


def _is_full_stop(tokens: Tokens, index: int, language: Language) -> bool:
    return language.commands.marks.find(tokens, index) == (".", index + 1)


def _is_counting(tokens: Tokens, index: int, language: Language) -> bool:
    """Whether a word such as "un" is a number here, and not an article."""
    before, after, words = tokens.preceding(index), tokens.following(index + 1), language.numbers
    unit = unit_at(tokens, index + 1, language)
    # "Un metro" is as often a train.
    is_measure = unit and unit[0] not in ("m", "L", "l")
    is_before_digit = (number_of([after.key], language) or Number("10")).integer in range(10)
    is_after_number = before.number and not language.grammar.is_content(after)
    is_digit = tokens[index].key == words.one and (is_before_digit or is_after_number)
    return bool(is_measure or is_digit or before.key in words.list_items or after.key in language.dates.hours)
