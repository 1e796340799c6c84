"""What a stream tells its listener."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from saykey.engines.engine import Word
from saykey.transcription.timing import PhraseTiming


@dataclass(frozen=True)
class Interim:
    """The open phrase so far. It replaces the last interim; empty text withdraws it."""

    text: str
    # How much newer audio has come in than this text covers.
    behind_s: float = 0.0


@dataclass(frozen=True)
class Final:
    """A phrase that will never change. It replaces the last interim. Positions are in samples."""

    text: str
    # Of the text, which is English when translating.
    language: str
    speech_start: int
    end: int
    # How the text goes on from the previous phrase's last word: ". Then", ", and" or " the".
    bridge: str | None = None
    is_last: bool = False
    # As the recogniser wrote them, in seconds from the start of the stream. A translation has none.
    words: Sequence[Word] = ()


@dataclass(frozen=True)
class Missed:
    """Clear speech that gave no text, even at a second try. Positions are in samples."""

    start: int
    end: int
    pcm: bytes = field(repr=False)
    # What the user can do about it, if anything.
    advice: str = ""


@dataclass(frozen=True)
class Lull:
    """The silence since the last final is too long to be a pause in mid-sentence."""


@dataclass(frozen=True)
class Level:
    """The microphone's peak just now, from 0 to 1."""

    peak: float


Event = Interim | Final | Missed | Lull | PhraseTiming
