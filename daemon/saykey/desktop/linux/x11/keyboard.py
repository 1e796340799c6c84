"""Types into the focused window, with borrowed keys for the characters that the layout lacks."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from saykey.desktop.interfaces import TypingError, Window
from saykey.desktop.linux.processes import is_busy, is_frozen
from saykey.desktop.linux.x11.connection import ConnectionLost
from saykey.desktop.linux.x11.crash_restore import READING_TIME_S
from saykey.desktop.linux.x11.focus import X11Focus
from saykey.desktop.linux.x11.keymap import Keymap, Stroke
from saykey.desktop.linux.x11.spare_keys import SpareKeys
from saykey.desktop.linux.x11.xim import XimServers
from saykey.desktop.linux.x11.xtest import XTest
from saykey.desktop.typist import NO_FOCUS, Keyboard
from saykey.settings.hotkey import Hotkey

BATCH_PAUSE_S = 0.02
# An application looks a key up when it gets round to the event, so a borrowed key must outlast that.
KEEP_BORROWED_S = 2.0
BUSY_WINDOW_S = 10.0
# What a key may take to pass through IBus. Any sooner, a paste can overtake the Backspaces before it.
IBUS_KEY_S = 0.01


class X11Keyboard(Keyboard):
    types_while_held = True
    # Other clients wait while a batch is sent.
    batch_size = 256

    def __init__(self, xtest: XTest, focus: X11Focus, xim_servers: XimServers) -> None:
        self._xtest = xtest
        self._focus = focus
        self._xim_servers = xim_servers
        self._connection = xtest.connection
        self._spare_keys = SpareKeys(xtest.wire, xtest.crash_restore)
        self._window: Window | None = None
        # The windows that may not have read their borrowed keys yet.
        self._readers: set[Window | None] = set()
        self._ran_out_of_keys = False
        self._through_ibus_at = 0.0
        self._giving_back: asyncio.Task[None] | None = None

    def prepare(self) -> None:
        with suppress(ConnectionLost), self._connection.talking():
            self._xtest.crash_restore.stand_by()
            self._xtest.keymap()

    def break_lone_tap(self) -> None:
        with suppress(ConnectionLost), self._connection.talking():
            self._xtest.break_lone_tap()

    def is_better_pasted(self, text: str) -> bool:
        # A single character has no order to lose.
        if len(text) > 1 and self._xim_servers.may_jumble_keys():
            return True
        with self._connection.talking():
            keymap = self._xtest.keymap()
            if all(character in keymap.strokes for character in text):
                return False
            return len(self._spare_keys.plan(text, keymap).strokes) < len(text)

    async def ready(self, characters: str) -> None:
        if (wait_s := self._through_ibus_at - time.monotonic()) > 0 and self._xim_servers.may_jumble_keys():
            await asyncio.sleep(wait_s)
        self._window = self._focus.current()
        # The user's latest keys may be reason to stop.
        self._connection.dispatch()

    def is_taken_by_menu(self) -> bool:
        """A menu of the window's own is not waited for, as it may change where the text would go."""
        with self._connection.talking():
            return self._xtest.is_keyboard_taken() and self._focus.is_under_another_programs_menu()

    async def type(self, text: str) -> int:
        with self._sending() as keymap:
            plan = self._spare_keys.plan(text, keymap)
            self._spare_keys.borrow(plan, keymap)
            self._strike(plan.strokes)
        self._ran_out_of_keys = len(plan.strokes) < len(text)
        if self._giving_back:
            self._giving_back.cancel()
        if self._spare_keys.borrowed:
            self._readers.add(self._window)
            self._giving_back = asyncio.create_task(self._give_back_later())
        elif not plan.strokes:
            raise TypingError(
                "The keyboard layout lacks a character and has no spare key for it. "
                'Use the typing method "auto", with less on the clipboard if it is set already.'
            )
        return len(plan.strokes)

    async def press(self, chord: Hotkey, times: int) -> None:
        self._ran_out_of_keys = False
        with self._sending() as keymap:
            self._strike([_stroke_of(chord, keymap)] * times)

    async def pause(self) -> None:
        if not self._ran_out_of_keys:
            await self._wait_until_read(self._window, BUSY_WINDOW_S, BATCH_PAUSE_S)
        elif await self._have_all_read(BUSY_WINDOW_S, READING_TIME_S):
            self._give_back()
        else:
            raise TypingError("A window has stopped responding. Try again once it does.")

    async def close(self) -> None:
        if self._giving_back:
            self._giving_back.cancel()
        with suppress(ConnectionLost):
            with self._connection.talking():
                self._xtest.release_all()
                self._connection.display.sync()
            if self._spare_keys.borrowed:
                await self._have_all_read(1.0, READING_TIME_S)
                self._give_back()
        self._xim_servers.stop_waking()
        self._xtest.crash_restore.dismiss()

    @contextmanager
    def _sending(self) -> Iterator[Keymap]:
        with self._connection.talking():
            if not self._window:
                raise TypingError(NO_FOCUS)
            with self._xtest.cleared() as keymap:
                yield keymap

    def _strike(self, strokes: list[Stroke]) -> None:
        self._xtest.strike(strokes)
        self._through_ibus_at = time.monotonic() + len(strokes) * IBUS_KEY_S
        self._xim_servers.start_waking_fcitx()

    async def _wait_until_read(self, window: Window | None, patience_s: float, blind_wait_s: float) -> bool:
        """False if the window is known not to have read its keys yet."""
        if (caught_up := await self._focus.has_caught_up(window, patience_s)) is not None:
            return caught_up
        pid = window.pid if window else 0
        was_frozen = is_frozen(pid)
        await asyncio.sleep(blind_wait_s)
        # One that is at work gets a moment to come back to its events.
        waited_s = 0.0
        while is_busy(pid):
            if waited_s >= patience_s:
                return False
            await asyncio.sleep(pause_s := BATCH_PAUSE_S + waited_s / 4)
            waited_s += pause_s
        return not was_frozen

    async def _have_all_read(self, patience_s: float, blind_wait_s: float) -> bool:
        for window in list(self._readers):
            if await self._wait_until_read(window, patience_s, blind_wait_s):
                self._readers.discard(window)
        return not self._readers

    async def _give_back_later(self) -> None:
        await asyncio.sleep(KEEP_BORROWED_S)
        with suppress(ConnectionLost):
            while not await self._have_all_read(BUSY_WINDOW_S, KEEP_BORROWED_S):
                pass
            self._give_back()

    def _give_back(self) -> None:
        with self._connection.talking(), self._connection.server_grabbed():
            self._spare_keys.give_back(self._xtest.keymap())


def _stroke_of(chord: Hotkey, keymap: Keymap) -> Stroke:
    keys, *modifiers = (keymap.keycodes(name) for name in (chord.key, *chord.modifiers))
    if not keys or not all(modifiers):
        raise TypingError(f"The keyboard layout has no keys for {chord}. Choose another chord.")
    level = keymap.strokes[chord.key].modifiers if chord.key in keymap.strokes else ()
    return Stroke(keys[0], tuple(dict.fromkeys((*(keycodes[0] for keycodes in modifiers), *level))))
