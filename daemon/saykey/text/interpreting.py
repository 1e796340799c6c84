"""Applies the user's words to one phrase: commands, fillers, spoken punctuation and replacements."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain
from typing import TypeVar

from saykey.settings.schema import Settings, SpokenWords
from saykey.text.casing import (
    MARKS,
    OPENERS,
    SENTENCE_ENDS,
    ends_sentence,
    first_word,
    split_closing_mark,
    with_capital,
)
from saykey.text.matching import Phrases
from saykey.text.spoken import SCRATCH, Spoken, spoken_words

# Recognised text has no control characters, so these, like SCRATCH, can stand for things.
_CAPITAL, _FIRM = "\x02", "\x03"
_NO_MORE_WORDS = SpokenWords()

T = TypeVar("T")


@dataclass(frozen=True)
class Utterance:
    # It may hold line breaks.
    text: str
    language: str
    # How many earlier phrases to erase first.
    scratches: int = 0
    # How the recogniser carried on from the previous phrase's last word, if it was asked.
    bridge: str | None = None
    # Its closing mark was spoken, so it is not the recogniser's guess.
    firm_ending: bool = False
    # Words whose case is the user's own.
    keep_case: frozenset[str] = frozenset()


def interpret(
    text: str, language: str, settings: Settings, bridge: str | None = None, commands: bool = True
) -> Utterance:
    options, theirs = settings.text, settings.spoken.get(language, _NO_MORE_WORDS)
    words = _once(theirs, language, lambda: spoken_words(language, theirs))
    replacements = _once(options, "phrases", lambda: Phrases(options.replacements))
    their_words = chain(options.vocabulary, options.replacements.values())
    keep = _once(options, "keep", lambda: frozenset(map(first_word, their_words)))
    text = unicodedata.normalize("NFC", text)
    if options.remove_fillers:
        text = _without_fillers(text, words)
    if options.spoken_punctuation and commands:
        text = _with_spoken_marks(text, words)
    if options.commands and commands:
        text = _with_commands(text, words)
    *scratched, text = text.split(SCRATCH)
    # A command that has words before it in its own phrase erases those.
    scratches = sum(not each.strip(" ") for each in scratched)
    text = re.sub(r" *\n *", "\n", text).strip(" ")
    firm_ending = text.endswith(_FIRM)
    first, *sentences = text.replace(_FIRM, "").replace("\n", f"\n{_CAPITAL}").split(_CAPITAL)
    text = first + "".join(with_capital(sentence, True, keep) for sentence in sentences)
    text = replacements.substitute(text)
    text = re.sub("  +", " ", text).strip(" ")
    return Utterance(text, language, scratches, None if scratched else bridge, firm_ending, keep)


def _once(table: object, name: str, make: Callable[[], T]) -> T:
    """The user's lists may be long, so what is made of a table is kept on it, until the file changes."""
    kept: dict[str, T] = vars(table)
    if name not in kept:
        kept[name] = make()
    return kept[name]


def _without_fillers(text: str, words: Spoken) -> str:
    def write(_: str, found: re.Match[str]) -> str:
        matched, before = found.group(), text[: found.start()].rstrip()
        # "ER" in capitals is a place.
        if len(word := first_word(matched)) > 1 and word.isupper():
            return matched
        opener, (_, mark) = re.sub("[^¿¡]", "", matched), split_closing_mark(matched.rstrip())
        starts_sentence = not before or ends_sentence(before)
        if opener and ends_sentence(mark):  # "¿eh?" goes whole.
            return " " if starts_sentence else ". "
        if starts_sentence or opener:
            return (
                f"{'' if starts_sentence else ','} {opener}{_CAPITAL if before and starts_sentence else ''}"
            )
        if ends_sentence(mark) and ".." not in mark:
            return f"{mark} "
        if before.endswith(('"', *OPENERS)) and matched[0].isalpha():
            return ""
        # Between two commas, one stays: the clause may need it.
        return ", " if matched.startswith(",") and mark == "," else " "

    # A hyphen makes it part of a word, as in "uh-oh".
    return words.fillers.substitute(text, r",?\s*[¿¡]?(?<!-)", rf"(?!-)(?:\s?[{MARKS}]+)?\s*", write).strip()


def _with_spoken_marks(text: str, words: Spoken) -> str:
    def write(mark: str, _: re.Match[str]) -> str:
        if mark.strip() and mark.strip() in OPENERS:
            return f" {mark}{_FIRM}"
        return f"{mark}{_FIRM} {_CAPITAL if ends_sentence(mark) else ''}"

    # The recogniser puts marks of its own around the word.
    text = words.punctuation.substitute(text, rf"\s?[{MARKS}]*\s*", rf"\s?[{MARKS}]*\s*", write)
    return re.sub(rf"{_FIRM} {_CAPITAL}?(?=[{MARKS}”)]|$)", _FIRM, text)


def _with_commands(text: str, words: Spoken) -> str:
    # "A new line of credit" is text. Erasing takes a whole sentence, unlike "If it itches, scratch that."
    for phrases, marks in ((words.scratches, SENTENCE_ENDS), (words.breaks, MARKS)):
        before = rf"(?:^|(?<=[{marks}{SCRATCH}])|(?<=[{marks}]{_FIRM}))[\s{_CAPITAL}]*[¿¡]?"
        text = phrases.substitute(text, before, rf"(?:[\s,]*$|\s?[{marks}]+){_FIRM}?")
    return text
