"""The latest reading of the focused field. It is taken while the user speaks, so nothing waits for it."""

import asyncio

from saykey.desktop.interfaces import Field, Fields, Window


class FieldWatcher:
    def __init__(self, fields: Fields) -> None:
        self._fields = fields
        self._task: asyncio.Task[None] | None = None
        self._window: Window | None = None
        self._field: Field | None = None
        # Counts what may have changed the text: the user's input, and Saykey's own.
        self._changes = 0

    def look(self, window: Window | None) -> None:
        """Start a reading, unless one is under way."""
        if not self._task or self._task.done():
            self._task = asyncio.create_task(self.read(window))

    async def read(self, window: Window | None) -> None:
        changes = self._changes
        field = await self._fields.read(window)
        # An application that stops answering still has its password field in focus.
        if field or window != self._window:
            self._window, self._field = window, field
        if not field or changes != self._changes:
            self._forget_text()

    def latest(self, window: Window | None) -> Field:
        """It has text only if nothing is known to have changed that since."""
        return self._field if self._field and window == self._window else Field()

    def note_change(self) -> None:
        self._changes += 1
        self._forget_text()

    def forget(self) -> None:
        if self._task:
            self._task.cancel()
        self._field = self._task = None

    def _forget_text(self) -> None:
        self._field = self._field and Field(self._field.kind)
