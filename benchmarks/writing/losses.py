"""What a text has lost or gained, beside the recogniser's own words. None of Saykey's rules are used."""

import difflib
import re
from functools import cache

from num2words import num2words

from benchmarks.writing.hearing import NUMBER, READINGS, letters, reads_as


def is_changed(heard, text):
    """In its words or its lines. Marks and capitals may differ where two phrases meet."""
    return re.findall(r"\w+|\n", heard.casefold()) != re.findall(r"\w+|\n", text.casefold())


def losses(heard, text, language):
    """Every command uses up its own words, so one that fires is among these."""
    before, after = _content(heard, language), _content(text, language)
    found = []
    for kind, *span in difflib.SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        old, new = " ".join(before[span[0] : span[1]]), " ".join(after[span[2] : span[3]])
        if kind != "equal" and not _is_written_form(old, new, language):
            found.append(f"{old!r} became {new!r}")
    return found + ["a line break"] * text.count("\n")


def _is_written_form(old, new, language):
    """The same value, written another way."""
    aloud = re.sub(r"\d+", lambda number: num2words(int(number[0]), lang=language), old)
    return old.replace(" ", "") == new.replace(" ", "") or reads_as(new, aloud, language)


def _content(text, language):
    """Without fillers, immediate repeats, and false starts such as "th- the"."""
    text = re.sub(r"\b([^\W\d]+)- ?(?=\1)", "", text.casefold())
    text = re.sub(NUMBER, lambda number: letters(number[0]), text)
    words = (word.strip(",.?!;:…¿¡\"«»“”„'-–—") for word in re.split(r"\s|(?<=[^\W\d])-|-(?=[^\W\d])", text))
    kept = []
    for word in words:
        if word and not re.fullmatch(READINGS[language]["fillers"], word):
            kept.append(word)
            for size in range(1, 6):
                # A repeated digit is no stutter.
                if kept[-size:] == kept[-2 * size : -size] and not set(kept[-size:]) <= _digits(language):
                    del kept[-size:]
    return kept


@cache
def _digits(language):
    return {form for digit in range(10) for form in (str(digit), num2words(digit, lang=language))}
