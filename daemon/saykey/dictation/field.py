"""The latest reading of the focused field. It is taken while the user speaks, so text seldom waits for it."""

import asyncio
import math

from saykey.desktop.interfaces import Field, Fields, Window
from saykey.events import within

# A reader gives up before this.
_PATIENCE_S = 1.0


class FieldWatcher:
    def __init__(self, fields: Fields) -> None:
        self._fields = fields
        self._task: asyncio.Task[None] | None = None
        self._window: Window | None = None
        self._field = Field()
        # These count what may have changed the text, and what may have moved the focus as well.
        self._changes = self._moves = 0
        self._read_after_moves = -1
        # Where a password field was last known to have the focus, and when, on the event loop's clock.
        self._last_password: tuple[Window | None, float] = None, -math.inf

    def latest(self, window: Window | None) -> Field:
        """It has text only if nothing is known to have changed that since."""
        return self._field if window == self._window else Field()

    def is_current(self, window: Window | None) -> bool:
        """Whether the field has been asked for since the focus last may have moved."""
        return window == self._window and self._read_after_moves == self._moves

    def is_password(self, window: Window | None) -> bool:
        return self.is_current(window) and self._field.kind == "password"

    def found_password(self, window: Window | None, since: float) -> bool:
        """Whether one had the focus there after that time, even if it has lost it."""
        return self._last_password[0] == window and self._last_password[1] > since

    def look(self, window: Window | None) -> asyncio.Task[None]:
        """Start a reading, unless one is under way."""
        if not self._task or self._task.done():
            self._task = asyncio.create_task(self._read(window))
        return self._task

    def doubt_focus(self) -> None:
        """It may have moved unseen since the last reading. One that is under way is recent enough."""
        if not self._task or self._task.done():
            self._moves += 1

    async def catch_up(self, window: Window | None) -> None:
        """Returns at once, unless the speech has only just begun or the focus has only just moved."""
        # The reading that is under way may be from before that.
        for _ in range(2):
            if not self.is_current(window):
                await asyncio.wait([self.look(window)])

    def note_change(self, may_have_moved: bool = False) -> None:
        # Speech that began just before this has not been noticed yet.
        if may_have_moved and self.is_password(self._window):
            self._note_password(self._window)
        self._changes, self._moves = self._changes + 1, self._moves + may_have_moved
        self._field = Field(self._field.kind)

    def forget(self) -> None:
        if self._task:
            self._task.cancel()
        self._task = None
        self.note_change(may_have_moved=True)
        self._field = Field()

    def _note_password(self, window: Window | None) -> None:
        self._last_password = window, asyncio.get_running_loop().time()

    async def _read(self, window: Window | None) -> None:
        changes, moves = self._changes, self._moves
        field = await within(_PATIENCE_S, self._fields.read(window))
        # An application that stops answering may still have its password field in focus.
        kind = (field or self.latest(window)).kind
        if kind == "password":
            self._note_password(window)
        self._field = field if field and changes == self._changes else Field(kind)
        self._window, self._read_after_moves = window, moves
