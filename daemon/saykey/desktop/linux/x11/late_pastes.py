"""Pastes that a busy program has yet to ask for. When it does, it gets them, not the restored clipboard."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from Xlib import X
from Xlib.error import XError

from saykey.desktop.interfaces import TypingError, Window
from saykey.desktop.linux.processes import is_frozen
from saykey.desktop.linux.selections import STILL_NOT_TAKEN, STUCK_S
from saykey.desktop.linux.x11.connection import Connection, Event
from saykey.desktop.linux.x11.focus import X11Focus
from saykey.desktop.linux.x11.keymap import BUTTONS, RIGHT_BUTTON, Keymap
from saykey.desktop.linux.x11.selection import Content

PING_S = 1.0


@dataclass
class _Paste:
    # The server's time just after the chord.
    pressed_at: int
    content: Content
    added_at: float
    is_read: bool = False


class LatePastes:
    """A paste is kept until `reread_s` after it is read, or until the user or Saykey pastes there again.

    An answer to a ping is no reason to drop it, as a browser answers while its page is stuck.
    """

    def __init__(self, connection: Connection, focus: X11Focus, reread_s: float) -> None:
        self._connection = connection
        self._focus = focus
        self._reread_s = reread_s
        self._pending: dict[Window, _Paste] = {}
        self._dictation_began_at = 0.0

    def add(self, window: Window, pressed_at: int, content: Content) -> None:
        self._pending[window] = _Paste(pressed_at, content, time.monotonic())

    def content_for(self, request: Event) -> Content | None:
        for window, paste in list(self._pending.items()):
            if not self._exists(window):
                del self._pending[window]
            elif self._focus.is_same_program(request.requestor.id, window.id):
                # Most programs give the time of the key that made them ask.
                if request.time != X.CurrentTime and 0 < (request.time - paste.pressed_at) % 2**32 < 2**31:
                    del self._pending[window]
                    continue
                if request.target in paste.content:
                    paste.is_read = True
                    asyncio.get_running_loop().call_later(self._reread_s, self._drop, window, paste)
                return paste.content
        return None

    def note_press(self, code: int, read_keymap: Callable[[], Keymap]) -> None:
        """The user pressed a key or a button. Within STUCK_S, their paste may be queued behind Saykey's."""
        if not self._pending:
            return
        keymap, modifiers = read_keymap(), self._connection.root.query_pointer().mask
        is_chord = modifiers & (X.ControlMask if code in keymap.keycodes("v") else X.ShiftMask)
        target = None
        if code in (BUTTONS["mouse_middle"], RIGHT_BUTTON):
            with suppress(XError):
                target = Window(self._focus.under_pointer().id, "")
        elif is_chord and code in (*keymap.keycodes("v"), *keymap.keycodes("insert")):
            target = self._focus.current()
        for window in self._pending_for(target):
            if time.monotonic() - self._pending[window].added_at > STUCK_S and not is_frozen(window.pid):
                del self._pending[window]

    def note_new_dictation(self) -> None:
        self._dictation_began_at = time.monotonic()

    async def clear_for_paste(self, focused: Window | None) -> None:
        """Drops that program's late paste, or raises TypingError if it may still read it."""
        for window in self._pending_for(focused):
            paste = self._pending.get(window)
            since = max(self._dictation_began_at, time.monotonic() - STUCK_S)
            is_waiting = paste and not paste.is_read and paste.added_at > since
            if (
                is_waiting
                or is_frozen(window.pid)
                or await self._focus.has_caught_up(window, PING_S) is False
            ):
                raise TypingError(STILL_NOT_TAKEN)
            self._pending.pop(window, None)

    def _pending_for(self, target: Window | None) -> list[Window]:
        with self._connection.talking():
            return [
                each for each in self._pending if target and self._focus.is_same_program(each.id, target.id)
            ]

    def _drop(self, window: Window, paste: _Paste) -> None:
        if self._pending.get(window) is paste:
            del self._pending[window]

    def _exists(self, window: Window) -> bool:
        try:
            return bool(self._connection.window(window.id).get_geometry())
        except XError:
            return False
