"""Where sentences end, for whatever works on whole ones."""

import re
from collections.abc import Iterator
from itertools import pairwise

from saykey.text.casing import SENTENCE_ENDS
from saykey.text.spoken import ends_with_abbreviation

# With the marks of Hindi, Arabic and Urdu.
_SENTENCE_END = re.compile(rf"""[{SENTENCE_ENDS}।؟۔]["'”“’«»)]*(?:\s»)?(?=\s)|[。！？][」』）”]*|\n""")
_ITEM = re.compile(r"(?:^|\n)\d+\.\Z")
_INITIAL = re.compile(r"(?:^|\s)[A-HJ-Z]\.\Z")
_TAIL = 24
# Where to cut a sentence that is too long, the best first.
_BREAKS = (r"[;:] |[；：]", r", |[，、]", r"\s")


def sentence_ends(text: str, language: str, start: int = 0, end: int | None = None) -> Iterator[int]:
    """Not that of the last sentence, unless a space follows it."""
    for found in _SENTENCE_END.finditer(text, start, len(text) if end is None else end):
        before, after = text[: found.end()][-_TAIL:], text[found.end() :].lstrip()
        is_abbreviation = ends_with_abbreviation(before, language) and not (
            before.endswith(".m.") and after[:1].isupper()
        )
        if not (is_abbreviation or _ITEM.search(before)):
            yield found.end()


def split_sentences(text: str, language: str) -> list[str]:
    """Joined, they are the text again. Where in doubt, a sentence goes on."""

    def is_sure(end: int) -> bool:
        goes_on = text[end:].lstrip(" ")[:1].islower() or _INITIAL.search(text[:end][-_TAIL:])
        return text[end - 1] == "\n" or not goes_on

    ends = filter(is_sure, sentence_ends(text, language))
    return [text[start:end] for start, end in pairwise([0, *ends, len(text)]) if start < end]


def split_long(sentence: str, longest: int) -> list[str]:
    """Into parts of at most `longest` characters, each cut at the best break in its later part."""
    parts = []
    while len(sentence) > longest:
        breaks = ([*re.compile(each).finditer(sentence, longest // 3, longest)] for each in _BREAKS)
        cut = next((found[-1].end() for found in breaks if found), longest)
        parts.append(sentence[:cut])
        sentence = sentence[cut:]
    return [*parts, sentence]
