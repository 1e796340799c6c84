"""The one ordered queue through which finals reach windows."""

import asyncio
import time
from typing import Literal

from saykey.desktop.interfaces import DesktopError, Focus, Notifier, TypingError, Typist
from saykey.dictation.record import Dictation, Entry
from saykey.text.joining import separator

KEPT = "It is kept: run `saykey last`, or choose Copy last in the tray."
# The keys of a binding that runs `saykey record` reach us as ordinary input, just before the command.
_BINDING_KEYS_S = 1.0


class Delivery:
    def __init__(self, typist: Typist, focus: Focus, notifier: Notifier) -> None:
        self.method: Literal["auto", "type", "paste"] = "auto"
        self.screen_locked = False
        self._typist = typist
        self._focus = focus
        self._notifier = notifier
        self._dictations: asyncio.Queue[Dictation] = asyncio.Queue()
        self._previous: Entry | None = None
        self._first_input_since: float | None = None

    def enqueue(self, dictation: Dictation) -> None:
        """Its finals are typed as they come, after those of every earlier dictation."""
        self._dictations.put_nowait(dictation)

    def note_user_input(self) -> None:
        """The caret may have moved, so what was typed last says nothing of what is before it."""
        if self._first_input_since is None:
            self._first_input_since = time.monotonic()

    def excuse_recent_input(self) -> None:
        if self._first_input_since and time.monotonic() - self._first_input_since < _BINDING_KEYS_S:
            self._first_input_since = None

    async def drained(self) -> None:
        await self._dictations.join()

    async def run(self) -> None:
        while True:
            dictation = await self._dictations.get()
            while entry := await dictation.undelivered.get():
                await self._deliver(dictation, entry)
            self._dictations.task_done()

    async def _deliver(self, dictation: Dictation, entry: Entry) -> None:
        if dictation.keep_only:
            return
        text = self._lead_in(dictation, entry) + entry.text
        try:
            if obstacle := self._obstacle(entry):
                raise TypingError(obstacle)
            self._first_input_since = None
            await self._typist.type_text(text, self.method, lambda: not self._obstacle(entry))
            entry.sent = text
        except DesktopError as error:
            entry.sent = text[: error.sent] if isinstance(error, TypingError) else ""
            summary = "Some text was not typed" if entry.sent else "The text was not typed"
            self._notifier.notify(summary, f"{self._obstacle(entry) or error} {KEPT}")
        if entry.sent:
            self._previous = entry

    def _obstacle(self, entry: Entry) -> str:
        if self.screen_locked:
            return "The screen was locked."
        return "The focus moved to another window." if self._focus.current() != entry.window else ""

    def _lead_in(self, dictation: Dictation, entry: Entry) -> str:
        previous = self._previous
        if previous is None or previous.window != entry.window:
            return ""
        # Within one dictation a stray key or click must not glue two words together.
        carries_on = self._first_input_since is None or any(each is previous for each in dictation.entries)
        return separator(previous.sent, entry.text) if carries_on else ""
