"""Delivers text on compositors that offer a virtual keyboard."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Literal

from saykey.desktop.deliverable import raise_if_stopped, require_deliverable, require_pressable
from saykey.desktop.interfaces import DesktopError, TypingError
from saykey.desktop.linux.wayland.clipboard import PASTE_CHORD, CannotLend, WaylandClipboard
from saykey.desktop.linux.wayland.connection import Connection, ConnectionLost
from saykey.desktop.linux.wayland.keyboard import VirtualKeyboard, fits_one_layout
from saykey.settings.hotkey import Hotkey

# A compositor disconnects an application that falls too far behind with its events.
BATCH = 32
BATCH_PAUSE_S = 0.02
LONGEST_TYPED = 1000


class WaylandTypist:
    def __init__(self, connection: Connection, clipboard: WaylandClipboard, types_while_held: bool) -> None:
        self.types_while_held = types_while_held
        self._connection = connection
        self._keyboard = VirtualKeyboard(connection)
        self._clipboard = clipboard
        self._lock = asyncio.Lock()
        self._sent = 0

    def prepare(self) -> None:
        with suppress(ConnectionLost):
            self._keyboard.plug_in()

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
            raise_if_stopped(may_continue)
            if method == "paste" or (method == "auto" and _is_better_pasted(text)):
                with suppress(CannotLend):
                    await self._paste(text, paste_chord or PASTE_CHORD, may_continue)
                    return
            while self._sent < len(text):
                await self._pace()
                await self._keyboard.make_keys_for(text[self._sent : self._sent + LONGEST_TYPED])
                raise_if_stopped(may_continue)
                self._sent += self._keyboard.type(text[self._sent : self._sent + BATCH])

    async def press(self, chord: Hotkey, times: int = 1) -> None:
        require_pressable(times)
        async with self._turn():
            await self._keyboard.make_key_for(chord)
            while count := min(BATCH, times - self._sent):
                await self._pace()
                self._keyboard.press(chord, count)
                self._sent += count

    async def close(self) -> None:
        async with self._lock:
            await self._clipboard.close()

    @asynccontextmanager
    async def _turn(self) -> AsyncIterator[None]:
        async with self._lock:
            self._sent = 0
            try:
                await self._keyboard.ready()
                # Keys would overtake a paste that the application is still reading.
                await self._clipboard.last_paste_read()
                yield
                await self._connection.round_trip()
            except DesktopError as error:
                raise TypingError(str(error), self._sent) from error

    async def _pace(self) -> None:
        if self._sent:
            await self._connection.round_trip()
            await asyncio.sleep(BATCH_PAUSE_S)

    async def _paste(self, text: str, chord: Hotkey, may_continue: Callable[[], bool]) -> None:
        await self._keyboard.make_key_for(chord)
        async with self._clipboard.lending(text, chord):
            raise_if_stopped(may_continue)
            self._keyboard.press(chord, 1)
            self._sent = len(text)


def _is_better_pasted(text: str) -> bool:
    # Chromium keeps only 16 bits of a key's character.
    return max(text) > "\uffff" or len(text) > LONGEST_TYPED or not fits_one_layout(text)
