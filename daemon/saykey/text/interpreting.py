"""Applies the user's words to one phrase: commands, fillers, spoken punctuation and replacements."""

import re
import unicodedata
from dataclasses import dataclass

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
from saykey.text.matching import substitute
from saykey.text.spoken import spoken_words

# Recognised text has no control characters, so these can stand for things.
_SCRATCH, _CAPITAL, _FIRM = "\x01", "\x02", "\x03"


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
    words, options = spoken_words(language, settings.spoken), settings.text
    text = unicodedata.normalize("NFC", text)
    if options.remove_fillers:
        text = _without_fillers(text, words)
    if options.spoken_punctuation and commands:
        text = _with_spoken_marks(text, words)
    if options.commands and commands:
        text = _with_commands(text, words)
    *scratched, text = text.split(_SCRATCH)
    # A command that has words before it in its own phrase erases those.
    scratches = sum(not each.strip(" ") for each in scratched)
    text = re.sub(r" *\n *", "\n", text).strip(" ")
    firm_ending = text.endswith(_FIRM)
    first, *sentences = text.replace(_FIRM, "").replace("\n", f"\n{_CAPITAL}").split(_CAPITAL)
    keep = frozenset(map(first_word, (*options.vocabulary, *options.replacements.values())))
    text = first + "".join(with_capital(sentence, True, keep) for sentence in sentences)
    text = substitute(text, options.replacements)
    text = re.sub("  +", " ", text).strip(" ")
    return Utterance(text, language, scratches, None if scratched else bridge, firm_ending, keep)


def _without_fillers(text: str, words: SpokenWords) -> str:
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
    fillers = dict.fromkeys(words.fillers, "")
    return substitute(text, fillers, r",?\s*[¿¡]?(?<!-)", rf"(?!-)(?:\s?[{MARKS}]+)?\s*", write).strip()


def _with_spoken_marks(text: str, words: SpokenWords) -> str:
    def write(mark: str, _: re.Match[str]) -> str:
        if mark.strip() and mark.strip() in OPENERS:
            return f" {mark}{_FIRM}"
        return f"{mark}{_FIRM} {_CAPITAL if ends_sentence(mark) else ''}"

    # The recogniser puts marks of its own around the word.
    text = substitute(text, words.punctuation, rf"\s?[{MARKS}]*\s*", rf"\s?[{MARKS}]*\s*", write)
    return re.sub(rf"{_FIRM} {_CAPITAL}?(?=[{MARKS}”)]|$)", _FIRM, text)


def _with_commands(text: str, words: SpokenWords) -> str:
    breaks = dict.fromkeys(words.new_line, "\n") | dict.fromkeys(words.new_paragraph, "\n\n")
    # "A new line of credit" is text. Erasing takes a whole sentence, unlike "If it itches, scratch that."
    for meanings, marks in ((dict.fromkeys(words.scratch_that, _SCRATCH), SENTENCE_ENDS), (breaks, MARKS)):
        before = rf"(?:^|(?<=[{marks}{_SCRATCH}])|(?<=[{marks}]{_FIRM}))[\s{_CAPITAL}]*[¿¡]?"
        text = substitute(text, meanings, before, rf"(?:[\s,]*$|\s?[{marks}]+){_FIRM}?")
    return text
