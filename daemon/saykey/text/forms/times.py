"""Times of day."""

import re
from typing import NamedTuple

from saykey.text.forms.context import counts_nothing, has_cue, integer, is_spoken
from saykey.text.spoken import Language
from saykey.text.tokens import CURRENCIES, Tokens

_CLOCK = re.compile(r"(\d\d?)([.:h]?)([0-5]\d)")
_SENTENCE = 12


class _Clock(NamedTuple):
    hour: int
    minute: int | None
    # It has "heures" or "Uhr".
    is_named: bool
    end: int


def write_time(tokens: Tokens, start: int, language: Language) -> bool:
    clock, notation = _clock_at(tokens, start, language), language.notation
    if not 0 <= clock.hour <= 24 or tokens[start].lead.endswith(CURRENCIES):
        return False
    minute = "" if clock.minute is None else f"{clock.minute:02}"
    if clock.hour <= 12 and (half_day := _half_day_at(tokens, clock.end, language)):
        tokens.join(start, half_day[1], f"{clock.hour}{minute and ':'}{minute} {half_day[0]}")
        # Its own dot also ends the sentence, if one ends there.
        tokens.change(start, mark=tokens[start].mark.removeprefix("."))
    elif minute and (clock.is_named or _is_announced(tokens, start, clock, language)):
        tokens.join(start, clock.end, notation.time.format(hour=clock.hour, minute=minute))
    elif clock.is_named and _is_on_the_hour(tokens, start, language):
        tokens.join(start, clock.end, notation.whole_hour.format(clock.hour))
    else:
        return False
    return True


def _clock_at(tokens: Tokens, start: int, language: Language) -> _Clock:
    is_named = tokens.following(start + 1).key in language.dates.hours
    if found := _CLOCK.fullmatch(tokens[start].key):
        # "15.30 Uhr" is a time, but "2.50 heures" a decimal.
        is_named &= found[2] in (".", ":") and language.dates.hours_tell_time
        return _Clock(int(found[1]), int(found[3]), is_named or found[2] == "h", start + 1 + is_named)
    hour, index = integer(tokens[start]), start + 1 + is_named
    minute, end = _minute_at(tokens, index, language)
    # "Um acht Uhr zwanzig Milligramm".
    if is_named and not counts_nothing(tokens, end, language):
        minute, end = None, index
    return _Clock(hour, minute, is_named, end)


def _minute_at(tokens: Tokens, index: int, language: Language) -> tuple[int | None, int]:
    words, first, second = language.numbers, tokens.following(index), integer(tokens.following(index + 1))
    if (first.key in words.zeros or integer(first) == 0) and 0 < second < 10:
        return second, index + 2
    # "Las tres y veinte", but not "entre las nueve y diez".
    if first.key in language.dates.before_minutes and not has_cue(tokens, index, words.between, 3):
        return (second, index + 2) if 5 <= second < 60 else (None, index)
    fewest = 0 if first.text.startswith("0") else 5 if language.dates.hours else 10
    is_minute = fewest <= integer(first) < 60 and len(first.text) > 1
    return (integer(first), index + 1) if is_minute else (None, index)


def _half_day_at(tokens: Tokens, index: int, language: Language) -> tuple[str, int] | None:
    is_verb = tokens.at(index).text == "am" and tokens.following(index + 1).key == "i"
    return language.dates.half_days.find(tokens, index) if tokens.runs_on(index) and not is_verb else None


def _is_on_the_hour(tokens: Tokens, start: int, language: Language) -> bool:
    """Not "pendant deux heures", "à une heure tardive" or "trois heures et demie"."""
    token, dates = tokens[start], language.dates
    is_article = token.key in language.numbers.ones - {language.numbers.one}
    is_time = dates.hours_tell_time or tokens.preceding(start).key in dates.before_times
    return is_time and not (is_article or language.numbers.halves.find(tokens, start + 2))


def _is_announced(tokens: Tokens, start: int, clock: _Clock, language: Language) -> bool:
    """With nothing but "at" to go by, "one twenty" may be a reading or a price, and "7.45" a decimal."""
    token, before, dates = tokens[start], tokens.preceding(start).key, language.dates
    if before not in dates.before_times or dates.hours or not counts_nothing(tokens, clock.end, language):
        return False
    is_number = (token.text.isdigit() and len(token.text) > 2) or (
        before in dates.near_years and clock.hour > 12
    )
    if is_number or has_cue(tokens, start, language.numbers.readings | language.quantities.prices, _SENTENCE):
        return False
    is_likely = (is_spoken(token) or clock.end > start + 1) and (clock.minute or 0) % 5 == 0
    is_appointment = has_cue(tokens, start, dates.appointments | language.grammar.days, _SENTENCE)
    return is_appointment or (is_likely and before not in dates.near_years)
