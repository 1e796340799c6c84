"""Delivers text to the focused window, by keys or by a paste."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Literal

from saykey.desktop.deliverable import require_deliverable, require_pressable
from saykey.desktop.interfaces import TypingError, Window
from saykey.desktop.linux.x11.clipboard import X11Clipboard
from saykey.desktop.linux.x11.connection import Connection, ConnectionLost
from saykey.desktop.linux.x11.crash_restore import READING_TIME_S, CrashRestore
from saykey.desktop.linux.x11.focus import X11Focus
from saykey.desktop.linux.x11.keyboard import Keyboard
from saykey.desktop.linux.x11.keymap import Keymap, Stroke
from saykey.desktop.linux.x11.spare_keys import SpareKeys
from saykey.settings.hotkey import Hotkey

# Other clients wait while a batch is sent, and `may_continue` is asked between batches.
BATCH = 256
BATCH_PAUSE_S = 0.02
# An application looks a key up when it gets round to the event, so a borrowed key must outlast that.
KEEP_BORROWED_S = 2.0
BUSY_WINDOW_S = 10.0
PASTE_CHORD = Hotkey("insert", ("shift",))


class X11Typist:
    types_while_held = True

    def __init__(
        self,
        connection: Connection,
        keyboard: Keyboard,
        spare_keys: SpareKeys,
        clipboard: X11Clipboard,
        focus: X11Focus,
        crash_restore: CrashRestore,
    ) -> None:
        self._connection = connection
        self._keyboard = keyboard
        self._spare_keys = spare_keys
        self._clipboard = clipboard
        self._focus = focus
        self._crash_restore = crash_restore
        self._lock = asyncio.Lock()
        self._sent = 0
        self._last_window: Window | None = None
        self._giving_back: asyncio.Task[None] | None = None

    def prepare(self) -> None:
        with suppress(ConnectionLost), self._connection.talking():
            self._crash_restore.stand_by()
            self._keyboard.keymap()

    async def type_text(
        self,
        text: str,
        method: Literal["auto", "type", "paste"],
        may_continue: Callable[[], bool],
        paste_chord: Hotkey | None = None,
    ) -> None:
        require_deliverable(text)
        if not text:
            return
        async with self._turn():
            window = self._target(may_continue)
            if method == "paste" or (method == "auto" and self._needs_paste(text)):
                chord = paste_chord or PASTE_CHORD
                if await self._clipboard.paste(text, window, lambda: self._press_paste(chord, may_continue)):
                    return
                self._target(may_continue)
            await self._type(text, may_continue)

    async def press(self, chord: Hotkey, times: int = 1) -> None:
        """Press a key or chord, untouched by whatever the user is holding. `sent` counts presses."""
        require_pressable(times)
        async with self._turn():
            while self._sent < times:
                if self._sent:
                    await asyncio.sleep(BATCH_PAUSE_S)
                count = min(BATCH, times - self._sent)
                self._target(lambda: True)
                self._press(chord, count)
                self._sent += count

    async def close(self) -> None:
        async with self._lock:
            if self._giving_back:
                self._giving_back.cancel()
            await self._clipboard.close()
            with suppress(ConnectionLost):
                with self._connection.talking():
                    self._keyboard.release_all()
                    self._connection.display.sync()
                if self._spare_keys.borrowed:
                    await self._let_window_read(1.0, READING_TIME_S)
                    self._give_back()
            self._crash_restore.dismiss()

    @asynccontextmanager
    async def _turn(self) -> AsyncIterator[None]:
        async with self._lock:
            if self._giving_back:
                self._giving_back.cancel()
            self._sent = 0
            try:
                # Keys would overtake a paste that the application is still reading.
                await self._clipboard.settled()
                yield
            except (TypingError, ConnectionLost) as error:
                raise TypingError(str(error), self._sent) from error
            finally:
                if self._spare_keys.borrowed:
                    self._giving_back = asyncio.create_task(self._give_back_later())

    def _target(self, may_continue: Callable[[], bool]) -> Window:
        window = self._focus.current()
        # The user's latest keys may be reason to stop.
        self._connection.dispatch()
        if not self._connection.is_open:
            raise ConnectionLost
        if not may_continue():
            raise TypingError("Typing was stopped.")
        if not window:
            raise TypingError("No window has the keyboard focus. Click where the text should go.")
        self._last_window = window
        return window

    def _needs_paste(self, text: str) -> bool:
        with self._connection.talking():
            keymap = self._keyboard.keymap()
            if all(character in keymap.strokes for character in text):
                return False
            return len(self._spare_keys.plan(text, keymap).strokes) < len(text)

    async def _type(self, text: str, may_continue: Callable[[], bool]) -> None:
        while True:
            batch = text[self._sent : self._sent + BATCH]
            with self._connection.talking(), self._keyboard.cleared() as keymap:
                plan = self._spare_keys.plan(batch, keymap)
                self._spare_keys.borrow(plan, keymap)
                self._keyboard.strike(plan.strokes)
            self._sent += len(plan.strokes)
            if self._sent == len(text):
                return
            if len(plan.strokes) == len(batch):
                await self._let_window_read(BUSY_WINDOW_S, BATCH_PAUSE_S)
            elif not self._spare_keys.borrowed:
                raise TypingError(
                    "The keyboard layout lacks a character and has no spare key for it. "
                    'Use the typing method "auto", with less on the clipboard if it is set already.'
                )
            elif await self._let_window_read(BUSY_WINDOW_S, READING_TIME_S):
                self._give_back()
            else:
                raise TypingError("The window has stopped responding. Try again once it does.")
            self._target(may_continue)

    def _press_paste(self, chord: Hotkey, may_continue: Callable[[], bool]) -> None:
        window = self._last_window
        if self._target(may_continue) != window:
            raise TypingError("The focus moved to another window.")
        self._press(chord, 1)

    def _press(self, chord: Hotkey, times: int) -> None:
        with self._connection.talking(), self._keyboard.cleared() as keymap:
            self._keyboard.strike([_stroke_of(chord, keymap)] * times)

    async def _let_window_read(self, patience_s: float, blind_wait_s: float) -> bool:
        """False if the window is known not to have read its keys yet."""
        caught_up = await self._focus.has_caught_up(self._last_window, patience_s)
        if caught_up is None:
            await asyncio.sleep(blind_wait_s)
        return caught_up is not False

    async def _give_back_later(self) -> None:
        await asyncio.sleep(KEEP_BORROWED_S)
        with suppress(ConnectionLost):
            await self._let_window_read(BUSY_WINDOW_S, KEEP_BORROWED_S)
            self._give_back()

    def _give_back(self) -> None:
        with self._connection.talking(), self._connection.alone():
            self._spare_keys.give_back(self._keyboard.keymap())


def _stroke_of(chord: Hotkey, keymap: Keymap) -> Stroke:
    keys, *modifiers = (keymap.keycodes(name) for name in (chord.key, *chord.modifiers))
    if not keys or not all(modifiers):
        raise TypingError(f"The keyboard layout has no keys for {chord}. Choose another chord.")
    level = keymap.strokes[chord.key].modifiers if chord.key in keymap.strokes else ()
    return Stroke(keys[0], tuple(dict.fromkeys((*(keycodes[0] for keycodes in modifiers), *level))))
