"""What is remembered of a dictation."""

import asyncio
from dataclasses import dataclass, field
from functools import reduce

from saykey.desktop.interfaces import Window
from saykey.dictation.spool import Spool
from saykey.text.joining import join


@dataclass
class Entry:
    """A final, the window that had focus when it began, and what was really sent there."""

    text: str
    window: Window | None
    sent: str = ""


@dataclass(eq=False)
class Dictation:
    entries: list[Entry] = field(default_factory=list)
    # Its text is for `saykey last` only.
    keep_only: bool = False
    # Audio that could not be decoded yet.
    unheard: bytes = b""
    spool: Spool = field(default_factory=Spool)
    # None marks the end.
    undelivered: asyncio.Queue[Entry | None] = field(default_factory=asyncio.Queue)

    @property
    def text(self) -> str:
        return reduce(join, (entry.text for entry in self.entries), "")

    def add(self, text: str, window: Window | None) -> None:
        self.entries.append(Entry(text, window))
        self.undelivered.put_nowait(self.entries[-1])

    def close(self) -> None:
        self.undelivered.put_nowait(None)
