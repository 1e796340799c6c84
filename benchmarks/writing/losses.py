"""What a text has lost or gained, beside the recogniser's own words. None of Saykey's rules are used.

A clip with a loss is then inspected, so what is in doubt is listed.
"""

import difflib
import re
from functools import cache

from num2words import num2words

from benchmarks.writing.hearing import READINGS, letters, reads_as, whole_number

_MARKS = ",.?!;:…"
_CLOSING = rf"(?:[^\S\n]?[{_MARKS}]+)?"
# Stands for any mark between two numbers, which must stay apart.
_APART = "¦"
_NUMERAL = r"(?:(?<!\w)-)?\d+(?:[.,:]\d+)*"


def is_changed(phrases, text):
    """In anything but the first capital, the last mark, and marks and capitals where two phrases meet."""
    patterns = []
    for phrase in filter(None, map(str.strip, phrases)):
        opening, first, rest = re.fullmatch(rf"(?s)(\W*)(\w?)(.*?){_CLOSING}", phrase).groups()
        if patterns:
            opening = opening.lstrip(f"{_MARKS}¿¡ ")
        patterns.append(f"{re.escape(opening)}(?i:{first}){re.escape(rest)}")
    return not re.fullmatch(f"{_CLOSING} [¿¡]?".join(patterns) + _CLOSING, text)


def losses(heard, text, language):
    """Every command uses up its own words, so one that fires is among these."""
    before, after = _content(heard, language), _content(text, language)
    found = []
    for kind, *span in difflib.SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        old, new = " ".join(before[span[0] : span[1]]), " ".join(after[span[2] : span[3]])
        if kind != "equal" and not _is_written_form(old, new, language):
            found.append(f"{old!r} became {new!r}".replace(f" {_APART}", ","))
    return found + ["a line break"] * text.count("\n")


def _is_written_form(old, new, language):
    """The same value, written another way."""
    if old.count(_APART) > new.count(_APART) or not _keeps_values(old, new, language):
        return False
    aloud = re.sub(r"\d+", lambda number: num2words(int(number[0]), lang=language), old)
    return old.replace(" ", "") == new.replace(" ", "") or reads_as(new, aloud, language)


def _keeps_values(old, new, language):
    """Each numeral was there before or was said in full, and none is gone.

    `reads_as` alone takes any way to say a number: "one five" for 15 and 1.5, "two fifty" for 250.
    """
    # Lone digits may be run together, so they count as words.
    old = re.sub(r"(?<!\S)\d(?!\S)", lambda digit: num2words(int(digit[0]), lang=language), old)
    given = re.findall(_NUMERAL, old)
    for numeral in re.findall(_NUMERAL, new):
        if numeral in given:
            given.remove(numeral)
        elif not re.search(_in_full(numeral, new, language), letters(old)):
            return False
    return not given


def _in_full(numeral, context, language):
    """As a pattern. A number in two halves can only be a year, which has no unit."""
    table = READINGS[language]

    def group(digits):
        is_year = numeral == context.split()[-1] and re.fullmatch(r"1[1-9]\d\d|20\d\d", digits)
        whole = whole_number(digits, language, as_year=bool(is_year))
        return f"(?:{whole}|{''.join(whole_number(digit, language) for digit in digits)})"

    sign = f"(?:{table['symbols']['-']})" if numeral.startswith("-") else ""
    first, *others = re.findall(r"\d+", numeral)
    if ":" in numeral:
        return sign + ".*".join(group(digits) for digits in (first, *others) if digits != "00")
    point = "|".join(
        [table["symbols"]["."], table["symbols"].get(",", "point"), *table["currencies"].values()]
    )
    # The zero of "0.5" is often not said.
    start = "" if first == "0" and others else group(first)
    return sign + start + "".join(f"(?:{point})(?:{table['joiners']})?{group(digits)}" for digits in others)


def _content(text, language):
    """Without marks, fillers, stutters, and false starts such as "th- the"."""
    kept = []
    for word, marks in _words(text, language):
        follows_number = kept and _is_number(kept[-1][0], language)
        if re.fullmatch(READINGS[language]["fillers"], word) and not (word == "mm" and follows_number):
            continue
        if follows_number and kept[-1][1] and _is_number(word, language):
            kept.append((_APART, ""))
        kept.append((word, marks))
        for size in range(1, 6):
            if _is_stutter(kept[-2 * size : -size], kept[-size:], language):
                del kept[-2 * size : -size]
    return [word for word, _ in kept]


def _words(text, language):
    """Each with the marks after it. A number loses its thousands separators, but not its point or sign."""
    text = re.sub(r"\b([^\W\d]+)- (?=\1)|\b([^\W\d])-(?=\2)", "", text.casefold())
    grouped = rf"(?<![\d.,])[1-9]\d{{0,2}}(?:(?:{READINGS[language]['thousands']})\d{{3}})+(?!\d)"
    text = re.sub(grouped, lambda number: letters(number[0]), text)
    text = re.sub(r"(?<![\d.,])([.,])(?=\d)", r" 0\1", text)
    for piece in re.split(rf"\s(?![{_MARKS}])|(?<=[^\W\d])-|-(?=[^\W\d])", text):
        edge = rf"[\s{_MARKS}¿¡\"«»“”„'–—]|-(?!\d)"
        word, marks = re.fullmatch(rf"(?s)(?:{edge})*(.*?)((?:{edge})*)", piece).groups()
        if word:
            yield word, marks.strip()


def _is_stutter(first, second, language):
    """Other repeats may be meant: "had had", "very, very", "I know, I know", "twenty twenty"."""
    words, marks = [word for word, _ in first], "".join(marks for _, marks in first)
    if words != [word for word, _ in second] or re.search("[.?!]", marks.replace("...", "")):
        return False
    if any(_is_number(word, language) for word in words):
        return False
    small = [word in READINGS[language]["never_doubled"].split() for word in words]
    return all(small) or (small[0] and not marks)


def _is_number(word, language):
    return bool(re.search(r"\d", word)) or word in _number_words(language)


@cache
def _number_words(language):
    numbers = (num2words(number, lang=language) for number in range(1001))
    return {word for number in numbers for word in re.findall(r"\w+", number.casefold())} - {"and", "et", "y"}
