"""The latest reading of the focused field. It is taken while the user speaks, so text seldom waits for it."""

import asyncio
import math

from saykey.desktop.interfaces import FIELD_TIMEOUT_S, Field, Fields, Window
from saykey.events import within

# A reader gives up between these two.
_UNANSWERED_S, _PATIENCE_S = FIELD_TIMEOUT_S - 0.05, FIELD_TIMEOUT_S + 0.1


class FieldWatcher:
    """Times are on the event loop's clock."""

    def __init__(self, fields: Fields) -> None:
        self._fields = fields
        self._loop = asyncio.get_running_loop()
        self._task: asyncio.Task[None] | None = None
        self._window: Window | None = None
        self._field = Field()
        # These count what may have changed the text, and what may have moved the focus as well.
        self._changes = self._moves = 0
        self._read_after_moves = -1
        self._input_at = -math.inf
        # When a password field is last known to have had the focus, in each window.
        self._password_at: dict[Window | None, float] = {}

    def latest(self, window: Window | None) -> Field:
        """It has text only if nothing is known to have changed that since."""
        return self._field if window == self._window else Field()

    def is_current(self, window: Window | None) -> bool:
        """Whether the field has been asked for since the focus last may have moved."""
        return window == self._window and self._read_after_moves == self._moves

    def is_password(self, window: Window | None) -> bool:
        return self.is_current(window) and self._field.kind == "password"

    def was_password(self, window: Window | None, since: float) -> bool:
        return self._password_at.get(window, -math.inf) > since

    def look(self, window: Window | None) -> asyncio.Task[None]:
        """Start a reading, unless one is under way."""
        self._task = self._under_way or asyncio.create_task(self._read(window))
        return self._task

    def doubt_focus(self) -> None:
        """It may have moved unseen since the last reading. One that is under way is recent enough."""
        if not self._under_way:
            self._moves += 1

    async def catch_up(self, window: Window | None) -> None:
        """Returns at once, unless the speech has only just begun or the focus has only just moved."""
        # The reading that is under way may be from before that.
        for _ in range(2):
            if not self.is_current(window):
                await asyncio.wait([self.look(window)])

    def note_input(self, time: float) -> None:
        self._input_at = time
        # A word that began just before this has not been noticed yet.
        if self.is_password(self._window):
            self._password_at[self._window] = time
        self.note_change(may_have_moved=True)

    def note_change(self, may_have_moved: bool = False) -> None:
        self._changes, self._moves = self._changes + 1, self._moves + may_have_moved
        self._field = Field(self._field.kind)

    def forget(self) -> None:
        if self._task:
            self._task.cancel()
        self._task, self._field, self._password_at = None, Field(), {}
        self.note_change(may_have_moved=True)

    @property
    def _under_way(self) -> asyncio.Task[None] | None:
        return self._task if self._task and not self._task.done() else None

    async def _read(self, window: Window | None) -> None:
        began, changes, moves = self._loop.time(), self._changes, self._moves
        was_current = self.is_current(window)
        field = await within(_PATIENCE_S, self._fields.read(window))
        now = self._loop.time()
        # An application that fails or stops answering may still have its password field in focus.
        is_same = was_current or now - began >= _UNANSWERED_S
        kind = field.kind if field else self.latest(window).kind if is_same else "text"
        if kind == "password":
            # After input, only the next reading can tell.
            self._password_at[window] = self._input_at if self._input_at >= began else now
        self._field = field if field and changes == self._changes else Field(kind)
        self._window, self._read_after_moves = window, moves
