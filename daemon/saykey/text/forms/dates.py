"""Dates and years."""

from saykey.text.forms.context import counts_nothing, has_cue, integer, is_spoken, unit_at
from saykey.text.forms.notation import english_ordinal
from saykey.text.spoken import Language
from saykey.text.tokens import Tokens


def write_date(tokens: Tokens, index: int, language: Language) -> bool:
    number = tokens[index].number
    if not number or number.fraction or number.scale or not 0 < (day := int(number.whole)) < 32:
        return False
    if language.code == "en" and tokens.runs_on(index) and _is_month(tokens, index - 1, language):
        return _write_after_month(tokens, index, day, number.is_ordinal, language)
    return _write_before_month(tokens, index, day, number.is_ordinal, language)


def _write_after_month(tokens: Tokens, index: int, day: int, is_ordinal: bool, language: Language) -> bool:
    """Not in "in May two people left", nor in "March twenty twenty-six"."""
    has_year = _year_at(tokens, index + 1, language)
    is_day = has_year or (
        (is_ordinal or counts_nothing(tokens, index + 1, language)) and not _year_at(tokens, index, language)
    )
    if not is_day or tokens.preceding(index - 1).key == "in":
        return False
    tokens.capitalise(index - 1, True)
    tokens.join(index, index + 1, str(day) if is_spoken(tokens[index]) else tokens[index].text)
    if tokens[index].mark in ("", ",") and _write_year_at(tokens, index + 1, language):
        tokens.change(index, mark=",")
    return True


def _write_before_month(tokens: Tokens, index: int, day: int, is_ordinal: bool, language: Language) -> bool:
    notation, has_of = language.notation, tokens.following(index + 1).key in language.dates.of
    month = index + 1 + has_of
    if tokens.following(month).key not in language.grammar.months:
        return False
    if language.code == "en":
        # "The fourth of May" and "4 May", but not "two may do".
        if is_ordinal != has_of or not (has_of or tokens[month].text.istitle()):
            return False
        tokens.capitalise(month, True)
        text = english_ordinal(day) if is_ordinal else str(day)
    elif is_ordinal or "." not in notation.day:
        text = notation.first_day if day == 1 and notation.first_day else notation.day.format(day)
    else:
        return False
    tokens.join(index, index + 1, text)
    year = month + 1 + (tokens.following(month + 1).key in language.dates.of)
    if not tokens[year - 1].ends_sentence:
        _write_year_at(tokens, year, language)
    return True


def _is_month(tokens: Tokens, index: int, language: Language) -> bool:
    """Not in "you may first ask" or "we march ten miles"."""
    token, grammar, before = tokens[index], language.grammar, tokens.at(index - 1)
    if token.key not in language.dates.unsure_months or (token.text.istitle() and not before.ends_sentence):
        return token.key in grammar.months
    is_verb = before.key in grammar.pronouns or before.key in grammar.before_verbs - grammar.prepositions
    is_announced = before.key in grammar.prepositions or before.key in grammar.days or before.key == "is"
    return not is_verb and (is_announced or not tokens.runs_on(index + 2))


def write_year(tokens: Tokens, start: int, language: Language) -> bool:
    """In two halves, as in "nineteen eighty-four". "Twenty thirty" needs a cue, as it may be a guess."""
    if not (found := _year_at(tokens, start, language)) or found[1] == start + 1:
        return False
    year, before = found[0], tokens.preceding(start).key
    is_announced = before in language.dates.before_years | language.dates.near_years | language.grammar.months
    is_likely = 1930 <= year < 2000 or (2000 < year < 2050 and year % 10 > 0)
    if not (is_announced or is_likely) or has_cue(tokens, start, language.quantities.prices, 2):
        return False
    if before in language.grammar.months:
        tokens.capitalise(start - 1, True)
    return _write_year_at(tokens, start, language)


def _write_year_at(tokens: Tokens, index: int, language: Language) -> bool:
    if found := _year_at(tokens, index, language):
        tokens.join(index, found[1], str(found[0]))
    return bool(found)


def _year_at(tokens: Tokens, start: int, language: Language) -> tuple[int, int] | None:
    year, end = integer(tokens.at(start)), start + 1
    if 13 <= year <= 20 and language.code == "en" and is_spoken(tokens[start]):
        second, third = tokens.following(end), tokens.following(end + 1)
        if second.key in language.numbers.zeros and 0 < integer(third) < 10:
            year, end = year * 100 + integer(third), end + 2
        elif 10 <= integer(second) < 100:
            year, end = year * 100 + integer(second), end + 1
    is_measure = unit_at(tokens, end, language) or tokens.following(end).number
    return (year, end) if 1000 <= year < 2200 and not is_measure else None
