"""The spoken words that mean something, as data: a file per language, which the user's settings extend."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import msgspec

from saykey.settings.schema import SpokenWords
from saykey.text.matching import Phrases

# Stands in a text for the command to erase.
SCRATCH = "\x01"


class Spoken(NamedTuple):
    fillers: Phrases
    punctuation: Phrases
    scratches: Phrases
    breaks: Phrases


@cache
def _built_in(language: str) -> dict[str, Any]:
    file = files(__name__) / f"{language}.toml"
    return tomllib.loads(file.read_text(encoding="utf-8")) if file.is_file() else {}


def spoken_words(language: str, theirs: SpokenWords) -> Spoken:
    ours = msgspec.convert(_built_in(language), SpokenWords)
    lines = dict.fromkeys(ours.new_line + theirs.new_line, "\n")
    return Spoken(
        Phrases(dict.fromkeys(ours.fillers + theirs.fillers, "")),
        Phrases(ours.punctuation | theirs.punctuation),
        Phrases(dict.fromkeys(ours.scratch_that + theirs.scratch_that, SCRATCH)),
        Phrases(lines | dict.fromkeys(ours.new_paragraph + theirs.new_paragraph, "\n\n")),
    )


def never_a_name(word: str, language: str) -> bool:
    """Whether a capital on this word can only mean the start of a sentence."""
    return word.casefold() in _built_in(language).get("never_names", "").split()


def is_a_filler(word: str, language: str) -> bool:
    return word.casefold() in _built_in(language).get("fillers", ())


def ends_with_abbreviation(text: str, language: str) -> bool:
    """Whether its last dot belongs to the word, as in "p.m." or "Dr."."""
    pattern = _built_in(language).get("abbreviations", "(?!)")
    return bool(re.search(rf"(?<![\w.])((?:[^\W\d]\.){{2,}}|(?:{pattern})\.)\Z", text[-20:]))
