"""What a stream tells its listener."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Interim:
    """The open phrase so far. It replaces the last interim; empty text withdraws it."""

    text: str


@dataclass(frozen=True)
class Final:
    """A phrase that will never change. It replaces the last interim. Positions are in samples."""

    text: str
    language: str
    speech_start: int
    end: int


Event = Interim | Final
