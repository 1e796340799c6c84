"""What a stream tells its listener."""

from dataclasses import dataclass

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


@dataclass(frozen=True)
class Lull:
    """The silence since the last final is too long to be a pause in mid-sentence."""


@dataclass(frozen=True)
class Level:
    """The microphone's peak just now, from 0 to 1."""

    peak: float


Event = Interim | Final | Lull | PhraseTiming
