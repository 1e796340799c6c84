"""The user's vocabulary: which words to favour while decoding, and how to write them."""

import math
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from saykey.engines.engine import Word

MAX_ENTRIES = 5000
_MAX_WORDS = 6
_SAID_AS = str.maketrans({"+": "plus", "#": "sharp", "&": "and"})
# An entry of up to _SHORT letters may be an everyday word too. Up to _EVERYDAY, only if the model is sure.
_SHORT, _EVERYDAY = 6, 7
# Above this log probability, the model knows the words, so they are not a misspelt name.
_SURE = -1.0
# The marks before the letters, and after them.
_MARKED = re.compile(r"(\W*)(.*?)([^\w+#]*)$")
# An entry earns a boost for each letter past the first few, up to a limit, as short ones resemble too much.
_FREE_LETTERS, _MAX_LETTERS = 1.5, 7
# The boost per letter. It falls for each tenfold of a long list, as any one entry is then less likely.
_BOOST, _LESS_IF_LONG, _LONG = 1.65, 0.5, 50


def letters_of(text: str) -> str:
    """What is left without case, accents, spaces and marks, so that "Git hub" finds "GitHub"."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.translate(_SAID_AS).casefold())))


def scripts_of(text: str) -> frozenset[str]:
    return frozenset(unicodedata.name(each, "?").split()[0] for each in set(text) if each.isalpha())


@dataclass
class ScoredWord:
    """A word as the model wrote it."""

    text: str
    start: float
    end: float
    log_probability: float = 0


class Vocabulary:
    def __init__(self, entries: Sequence[str]) -> None:
        self._entries = {letters_of(entry): entry for entry in reversed(entries[:MAX_ENTRIES])}
        self._entries.pop("", None)
        self._sorted = sorted(self._entries)
        self.scripts = scripts_of("".join(self._sorted))
        self._boost = _BOOST - _LESS_IF_LONG * math.log10(max(1, len(self) / _LONG))
        self.notice = ""
        if len(entries) > MAX_ENTRIES:
            self.notice = (
                f"text.vocabulary is too long: only the first {MAX_ENTRIES:,} of its {len(entries):,} "
                "entries are used. Shorten it, or use text.replacements."
            )

    def __len__(self) -> int:
        return len(self._sorted)

    def __contains__(self, letters: str | None) -> bool:
        return letters in self._entries

    def has_prefix(self, letters: str) -> bool:
        place = bisect_left(self._sorted, letters)
        return place < len(self._sorted) and self._sorted[place].startswith(letters)

    def boost(self, letters: str | None) -> float:
        """What is added to the log probability of a text, for that much of an entry."""
        return self._boost * min(_MAX_LETTERS, max(0, len(letters or "") - _FREE_LETTERS))

    def spelled(self, words: list[ScoredWord]) -> list[Word]:
        """Each run of words that sounds out an entry is written as the entry is."""
        written, at = [], 0
        while at < len(words):
            runs = (words[at : at + count] for count in range(min(_MAX_WORDS, len(words) - at), 0, -1))
            run, text = next(((r, text) for r in runs if (text := self._as_entry(r))), ([words[at]], ""))
            written.append(Word(text or run[0].text, run[0].start, run[-1].end))
            at += len(run)
        return written

    def _as_entry(self, run: list[ScoredWord]) -> str:
        before, heard, after = _MARKED.findall("".join(word.text for word in run))[0]
        is_sure = sum(word.log_probability for word in run) > _SURE
        # Such as the end of "Siobhan's".
        for core in (heard, heard.rpartition("'")[0]):
            entry = self._entries.get(letters_of(core), "")
            if entry and all(each.isalnum() or each in f"{entry} -'" for each in core):
                text = (
                    before.removesuffix(entry[0]) + entry + heard[len(core) :] + after.removeprefix(entry[-1])
                )
                return "" if _is_ordinary(core, entry, is_sure) else text
        return ""


def _is_ordinary(heard: str, entry: str, is_sure: bool) -> bool:
    """Whether everyday words only happen to have the entry's letters: "will", "I am", "the windows"."""
    plain = entry.replace(".", "") if entry.isupper() or entry.endswith(".") else entry.lstrip(".")
    is_mixed_case = plain not in (plain.lower(), plain.capitalize(), plain.upper())
    if len(plain) > _EVERYDAY or not plain.isalpha() or is_mixed_case:
        return False
    if len(plain) <= _SHORT and plain != heard and plain in (heard.capitalize(), heard.upper()):
        return True
    looks_like_a_name = heard.isupper() or (heard.isalpha() and heard[0].isupper())
    return is_sure and not looks_like_a_name


vocabulary_of = lru_cache(4)(Vocabulary)
