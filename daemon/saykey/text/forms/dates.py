"""Dates, years and times of day."""

import re

from saykey.text.forms.quantities import english_ordinal
from saykey.text.forms.writing import counts_nothing, has_cue, integer, is_spoken, unit_at
from saykey.text.spoken import Language
from saykey.text.tokens import Tokens

_CLOCK = re.compile(r"(\d\d?)[.:h]([0-5]\d)|(\d\d?)([0-5]\d)")


def write_time(tokens: Tokens, start: int, language: Language) -> bool:
    dates, notation, token = language.dates, language.notation, tokens[start]
    has_hour_word = "h" in token.key and not is_spoken(token)
    if clock := _CLOCK.fullmatch(token.key):
        hour, minute, end = int(clock[1] or clock[3]), int(clock[2] or clock[4]), start + 1
        if tokens.following(end).key in dates.hours and not clock[3]:
            has_hour_word, end = True, end + 1
    else:
        has_hour_word = tokens.following(start + 1).key in dates.hours
        hour, (minute, end) = integer(token), _minute_at(tokens, start + 1 + has_hour_word, language)
    half_day = tokens.runs_on(end) and dates.half_days.find(tokens, end)
    # "Which one am I?"
    if half_day and tokens[end].text == "am" and tokens.following(end + 1).key == "i":
        half_day = None
    if not 0 <= hour <= (12 if half_day else 24) or token.lead.endswith(("$", "£", "€")):
        return False
    is_announced = tokens.preceding(start).key in dates.before_times
    if half_day:
        text, end = f"{hour}{f':{minute:02}' if minute >= 0 else ''} {half_day[0]}", half_day[1]
        tokens.join(start, end, text)
        # Its own dot also ends the sentence, if one ends there.
        tokens.change(start, mark=tokens[start].mark.removeprefix("."))
        return True
    if minute >= 0 and not (clock and has_hour_word) and not counts_nothing(tokens, end, language):
        if not has_hour_word:
            return False
        minute, end = -1, start + 2
    if has_hour_word and minute < 0:
        # "À une heure tardive", "trois heures et demie".
        is_whole = is_announced or tokens[start + 1].key == "uhr"
        is_article = token.key in language.numbers.ones and token.key.endswith("e")
        if not is_whole or is_article or language.numbers.halves.find(tokens, end):
            return False
        tokens.join(start, start + 2, notation.whole_hour.format(hour))
        return True
    if not (has_hour_word or (minute >= 0 and is_announced and _is_a_time(tokens, start, minute, language))):
        return False
    tokens.join(start, end, notation.time.format(hour=hour, minute=f"{minute:02}"))
    return True


def _minute_at(tokens: Tokens, index: int, language: Language) -> tuple[int, int]:
    """Minutes and where they end, or -1."""
    words, first, second = language.numbers, tokens.following(index), tokens.following(index + 1)
    if (first.key in words.zeros or integer(first) == 0) and 0 < integer(second) < 10:
        return integer(second), index + 2
    # "Las tres y veinte".
    if first.key in words.ands and language.code == "es" and 5 <= integer(second) < 60:
        return integer(second), index + 2
    is_minute = (5 if language.dates.hours else 10) <= integer(first) < 60 or first.text.startswith("0")
    return (
        (integer(first), index + 1)
        if is_minute and len(first.text) > 1 and integer(first) < 60
        else (-1, index)
    )


def _is_a_time(tokens: Tokens, start: int, minute: int, language: Language) -> bool:
    """With nothing but "at" to go by, "one twenty" may be a reading or a price, and "7.45" a decimal."""
    token, is_appointment = tokens[start], has_cue(tokens, start, language.dates.appointments, 12)
    is_appointment |= has_cue(tokens, start, language.grammar.days, 12)
    if (token.text.isdigit() and len(token.text) > 2) or language.dates.hours:
        return False
    if has_cue(tokens, start, language.numbers.readings | language.quantities.prices, 12):
        return False
    if integer(token) > 12 and language.code == "en":
        return False
    is_vague = (
        tokens[start - 1].key in language.numbers.ranges
        or tokens[start - 1].key in language.dates.before_years
    )
    return is_appointment or ("." not in token.text and minute % 5 == 0 and not is_vague)


def write_date(tokens: Tokens, index: int, language: Language) -> bool:
    token, dates, notation = tokens[index], language.dates, language.notation
    if (
        not token.number
        or token.number.fraction
        or token.number.scale
        or not 0 < int(token.number.whole) < 32
    ):
        return False
    day, is_ordinal = int(token.number.whole), token.number.is_ordinal
    month = index + 1 + (tokens.following(index + 1).key in dates.of)
    if language.code == "en":
        return _write_english_date(tokens, index, month, language)
    is_dotted = "." in notation.day
    if not (tokens.runs_on(month) and tokens[month].key in language.grammar.months and is_spoken(token)):
        return False
    if is_dotted and not is_ordinal:
        return False
    tokens.join(
        index, index + 1, notation.first_day if day == 1 and notation.first_day else notation.day.format(day)
    )
    _write_year_after(tokens, month + 1 + (tokens.following(month + 1).key in dates.of), language)
    return True


def _write_english_date(tokens: Tokens, index: int, month: int, language: Language) -> bool:
    token, grammar = tokens[index], language.grammar
    assert token.number
    day, is_ordinal = int(token.number.whole), token.number.is_ordinal
    if tokens.runs_on(index) and _is_month(tokens, index - 1, language):
        # "In May two people left", "in March first we moved".
        is_whole_month = tokens.preceding(index - 1).key == "in"
        has_year = _year_at(tokens, index + 1, language)
        if is_whole_month or not (is_ordinal or has_year or counts_nothing(tokens, index + 1, language)):
            return False
        if day in (19, 20) and not has_year and _year_at(tokens, index, language):
            return False
        tokens.capitalise(index - 1, True)
        tokens.join(index, index + 1, str(day) if is_spoken(token) else token.text)
        if tokens[index].mark in ("", ",") and _write_year_after(tokens, index + 1, language):
            tokens.change(index, mark=",")
        return True
    is_of = month == index + 2
    if not (tokens.runs_on(month) and tokens[month].key in grammar.months and is_of <= is_ordinal):
        return False
    if not is_of and (is_ordinal or not tokens[month].text.istitle()):
        return False
    tokens.capitalise(month, True)
    tokens.join(index, index + 1, english_ordinal(day) if is_ordinal else str(day))
    _write_year_after(tokens, month + 1, language)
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
    (year, end), before = found, tokens.preceding(start)
    is_announced = before.key in language.dates.before_years or before.key in language.grammar.months
    is_likely = 1930 <= year < 2000 or (2000 < year < 2050 and year % 10 > 0)
    if not (is_announced or is_likely) or has_cue(tokens, start, language.quantities.prices, 2):
        return False
    if before.key in language.grammar.months:
        tokens.capitalise(start - 1, True)
    tokens.join(start, end, str(year))
    return True


def _write_year_after(tokens: Tokens, index: int, language: Language) -> bool:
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
