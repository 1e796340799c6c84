"""Decides whether a model that was never measured may use the short window.

It is tried on the user's own speech, as a fine-tune may know none of the languages that a shipped clip
could hold. Only counts are stored.
"""

import contextlib
import difflib
import unicodedata
from pathlib import Path

import msgspec

PHRASES = 20
# Two equally good decoders differ in a few letters in a hundred; a failing window differs in dozens.
MOST_DIFFERING = 0.05


class _Tally(msgspec.Struct):
    phrases: int = 0
    letters: int = 0
    differing: int = 0


class Trial:
    def __init__(self, graphs: Path) -> None:
        self._path = graphs / "trial.json"
        self._tally = _Tally()
        with contextlib.suppress(OSError, msgspec.MsgspecError):
            self._tally = msgspec.json.decode(self._path.read_bytes(), type=_Tally)

    @property
    def is_open(self) -> bool:
        return self._tally.phrases < PHRASES

    @property
    def passed(self) -> bool:
        return not self.is_open and self._tally.differing <= MOST_DIFFERING * self._tally.letters

    def record(self, full_window: str, short_window: str) -> None:
        expected, found = _letters(full_window), _letters(short_window)
        blocks = difflib.SequenceMatcher(None, expected, found, autojunk=False).get_matching_blocks()
        self._tally.phrases += 1
        self._tally.letters += len(expected)
        self._tally.differing += max(len(expected), len(found)) - sum(block.size for block in blocks)
        # On a full disk the trial just starts again with the next worker.
        with contextlib.suppress(OSError):
            self._path.write_bytes(msgspec.json.encode(self._tally))


def _letters(text: str) -> str:
    return "".join(letter for letter in text.casefold() if unicodedata.category(letter)[0] in "LMN")
