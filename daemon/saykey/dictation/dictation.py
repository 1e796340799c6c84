"""What is remembered of a dictation."""

import asyncio
import time
from dataclasses import dataclass, field

from saykey.desktop.interfaces import Window
from saykey.dictation.history_item import HistoryItem
from saykey.dictation.recovery import Recovery
from saykey.settings.schema import Settings
from saykey.text.interpreting import Utterance, interpret
from saykey.text.prose import as_prose
from saykey.transcription.events import Final, Lull


@dataclass
class Entry:
    """A final, the window that had focus when it began, and what was really sent there."""

    utterance: Utterance
    window: Window | None
    # No more follows, so its closing mark need not be held back.
    is_last: bool = False
    # Where its audio ends, in samples.
    end: int = 0
    sent: str = ""
    problem: str = ""


@dataclass(eq=False)
class Dictation:
    settings: Settings
    entries: list[Entry] = field(default_factory=list)
    started: float = field(default_factory=time.time)
    # Its text is for `saykey last` only.
    cancelled: bool = False
    # Typed again from memory, and so past the hook already.
    is_repeat: bool = False
    # Audio that could not be decoded yet.
    undecoded: bytes = b""
    # How many entries delivery has yet to finish with.
    waiting: int = 0
    recovery: Recovery = field(default_factory=Recovery)
    # None marks the end.
    undelivered: asyncio.Queue[Entry | Lull | None] = field(default_factory=asyncio.Queue)

    @property
    def text(self) -> str:
        return as_prose([entry.utterance for entry in self.entries])

    @property
    def item(self) -> HistoryItem:
        window = self.entries[0].window if self.entries else None
        return HistoryItem(self.started, window.app if window else "", self.text)

    def add(self, final: Final, window: Window | None) -> None:
        utterance = interpret(final.text, final.language, self.settings, final.bridge)
        self.append(Entry(utterance, window, final.is_last, final.end))

    def append(self, entry: Entry) -> None:
        self.entries.append(entry)
        self.waiting += 1
        self.undelivered.put_nowait(entry)

    def mark_delivered(self, entry: Entry) -> None:
        self.waiting -= 1
        self.recovery.drop_before(entry.end)

    def close(self) -> None:
        self.undelivered.put_nowait(None)
