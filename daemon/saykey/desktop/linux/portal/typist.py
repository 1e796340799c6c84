"""Delivers text on GNOME and KDE. Their keyboards drop what the layout lacks, so text is always pasted."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Literal

from saykey.desktop.deliverable import raise_if_stopped, require_deliverable, require_pressable
from saykey.desktop.interfaces import DesktopError, TypingError
from saykey.desktop.linux.portal.client import Portal
from saykey.desktop.linux.portal.remote_keyboard import RemoteKeyboard
from saykey.desktop.linux.wayland.clipboard import PASTE_CHORD, WaylandClipboard
from saykey.settings.hotkey import Hotkey

# On GNOME wl-copy takes the focus for a moment, and the application hears of the text as it gets it back.
REFOCUS_S = 0.1


class PortalTypist:
    # The desktop adds the user's modifiers to ours.
    types_while_held = False

    def __init__(self, portal: Portal, clipboard: WaylandClipboard) -> None:
        self._keyboard = RemoteKeyboard(portal)
        self._clipboard = clipboard
        self._lock = asyncio.Lock()
        self._sent = 0

    def prepare(self) -> None:
        self._keyboard.ask()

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
        chord = paste_chord or PASTE_CHORD
        async with self._turn():
            raise_if_stopped(may_continue)
            async with self._clipboard.lending(text, chord):
                await asyncio.sleep(REFOCUS_S)
                await self._keyboard.ready()
                raise_if_stopped(may_continue)
                await self._keyboard.press(chord)

    async def press(self, chord: Hotkey, times: int = 1) -> None:
        require_pressable(times)
        async with self._turn():
            # The key would overtake a paste that the application is still reading.
            await self._clipboard.last_paste_read()
            async with self._clipboard.undisturbed():
                while self._sent < times:
                    await self._keyboard.press(chord)
                    self._sent += 1

    async def close(self) -> None:
        await self._keyboard.close()
        await self._clipboard.close()

    @asynccontextmanager
    async def _turn(self) -> AsyncIterator[None]:
        async with self._lock:
            self._sent = 0
            try:
                await self._keyboard.ready()
                yield
            except DesktopError as error:
                raise TypingError(str(error), self._sent) from error
