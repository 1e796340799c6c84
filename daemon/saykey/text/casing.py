"""Capitals, and punctuation marks at either end of a text."""

import re
from collections.abc import Collection

FULL_STOPS = ".。"
SENTENCE_ENDS = ".!?…。！？"
MARKS = f"{SENTENCE_ENDS},;:，、；："
OPENERS = "([{¿¡“«„"
_CLOSING = re.compile(rf"\s?[{MARKS}]+\Z")
_OPENING = re.compile(rf"(?!\s?\.\d)\s?[{MARKS}]+")
_FIRST_WORD = re.compile(r"\w+")


def split_closing_mark(text: str) -> tuple[str, str]:
    """The space that French puts before a mark goes with the mark."""
    found = _CLOSING.search(text)
    return (text[: found.start()], found.group()) if found else (text, "")


def opening_mark(text: str) -> str:
    found = _OPENING.match(text)
    return found.group() if found else ""


def ends_sentence(text: str) -> bool:
    return text.rstrip("\"'”“’»«)] \t\u00a0").endswith((*SENTENCE_ENDS, "\n"))


def first_word(text: str) -> str:
    found = _FIRST_WORD.search(text)
    return found.group() if found else ""


def with_capital(text: str, capital: bool, keep: Collection[str] = ()) -> str:
    """Sets the first letter's case, except in words like "iPhone", "NASA" and those in `keep`."""
    word = first_word(text)
    if not word or word in keep or word[1:] != word[1:].lower():
        return text
    return text.replace(word, (word[0].title() if capital else word[0].lower()) + word[1:], 1)
