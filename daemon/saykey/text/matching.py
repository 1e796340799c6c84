"""Finds the user's replacements in recognised text: whole, in any case, and taken literally."""

import re
from collections.abc import Callable, Mapping

# Chinese and Japanese have no spaces, so a word may start anywhere among their letters.
# With (?-i:), a pattern that ignores case compiles far quicker.
LETTER = r"(?-i:[^\W\u3040-\u30ff\u3400-\u9fff])"
_APOSTROPHE = "['’]"
WORD_START = f"(?!(?<={LETTER}){LETTER})"
WORD_END = rf"(?!(?<={LETTER})(?:{LETTER}|{_APOSTROPHE}t\b))"
_OVERLOOKED = re.compile(r"[\s'’\u0307-]")


class Replacements:
    """Phrases and what to write for them. The time to search a text does not grow with their number."""

    def __init__(self, meanings: Mapping[str, str]) -> None:
        # The longest first, as that is the one to take where several match.
        self._phrases = sorted(filter(str.strip, meanings), key=len, reverse=True)
        self._meanings = meanings
        self._ranks: dict[str, tuple[int, ...]] = {}
        for rank, key in enumerate(map(_key, self._phrases)):
            self._ranks[key] = (*self._ranks.get(key, ()), rank)
        self._lengths = set(map(len, self._ranks))

    def substitute(
        self, text: str, write: Callable[[str, re.Match[str]], str] = lambda meaning, _: meaning
    ) -> str:
        """In one pass, so what is written is not replaced again."""
        # Only the few phrases whose letters are in the text go into the pattern.
        key = _key(text)
        parts = {key[at : at + length] for length in self._lengths for at in range(len(key) - length + 1)}
        ranks = sorted(rank for part in parts for rank in self._ranks.get(part, ()))
        phrases = [self._phrases[rank] for rank in ranks]

        def replacement(found: re.Match[str]) -> str:
            assert found.lastgroup
            return write(self._meanings[phrases[int(found.lastgroup[1:])]], found)

        choices = "|".join(f"(?P<p{number}>{_pattern(phrase)})" for number, phrase in enumerate(phrases))
        pattern = f"(?i){WORD_START}(?:{choices}){WORD_END}"
        return re.sub(pattern, replacement, text) if phrases else text


def _key(text: str) -> str:
    """Without case, spaces, hyphens and apostrophes. Going through capitals makes Turkish ı match i."""
    return _OVERLOOKED.sub("", text.upper().casefold())


def _pattern(phrase: str) -> str:
    return r"[\s-]+".join(re.sub(_APOSTROPHE, _APOSTROPHE, re.escape(word)) for word in phrase.split())
