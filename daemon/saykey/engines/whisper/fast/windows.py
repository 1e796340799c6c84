"""How short a window each model can take, and the trial of a model that was never measured."""

import contextlib
import difflib
import unicodedata
from dataclasses import dataclass
from pathlib import Path

import msgspec

TRIAL_PHRASES = 20
# Two equally good decoders differ in a few letters in a hundred; a failing window differs in dozens.
MAX_DIFFERING = 0.05


@dataclass(frozen=True)
class Window:
    # Shorter is faster, but accuracy falls, and one-word phrases come out doubled.
    shortest_s: float
    # Encoded silence after the speech.
    padding_s: float
    # Of the stored tail, one frame in `tail_stride` is kept, and counts as `tail_weight` frames in attention.
    tail_stride: int
    tail_weight: float


CAUTIOUS = Window(shortest_s=12, padding_s=2, tail_stride=4, tail_weight=2)

# Any other model gets CAUTIOUS, and its finals use the full window until it has passed a Trial.
MEASURED = {
    "base": CAUTIOUS,
    "large-v3-turbo": CAUTIOUS,
    "small": Window(shortest_s=10, padding_s=1, tail_stride=16, tail_weight=4),
}


class _Tally(msgspec.Struct):
    phrases: int = 0
    letters: int = 0
    differing: int = 0


class Trial:
    """Compares the short window's text with the full one's, on the user's first phrases.

    A shipped clip would not do, as a fine-tune may not know its language. Only counts are stored.
    """

    def __init__(self, graphs: Path) -> None:
        self._path = graphs / "trial.json"
        self._tally = _Tally()
        with contextlib.suppress(OSError, msgspec.MsgspecError):
            self._tally = msgspec.json.decode(self._path.read_bytes(), type=_Tally)

    @property
    def is_open(self) -> bool:
        return self._tally.phrases < TRIAL_PHRASES

    @property
    def passed(self) -> bool:
        return not self.is_open and self._tally.differing <= MAX_DIFFERING * self._tally.letters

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
