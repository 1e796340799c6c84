"""Copying text, and lending the selections to a paste."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from saykey.desktop.interfaces import CannotLend, Clipboard, Focus, Pasted
from saykey.desktop.linux.wayland.connection import Connection
from saykey.desktop.linux.wayland.selection import TEXT, Content, Selection
from saykey.desktop.typist import PASTE_CHORD
from saykey.settings.hotkey import Hotkey

log = logging.getLogger(__name__)

# Nothing tells an application's read from a clipboard manager's, so the text stays for a fixed time.
READING_S = 0.7
LENT_S = 1.5


class WaylandClipboard(Clipboard):
    """`refocus_s` is how long an application needs to hear of new content, where wl-copy takes the focus."""

    def __init__(self, connection: Connection, focus: Focus, refocus_s: float = 0.0) -> None:
        self._focus = focus
        self._refocus_s = refocus_s
        self._clipboard = Selection(connection.path, primary=False)
        self._primary = Selection(connection.path, primary=True)
        self._has_primary = any("primary_selection" in name for name in connection.globals)
        self._saved: dict[Selection, Content | None] = {}
        self._pasted_at = -LENT_S
        self._restoring: asyncio.Task[None] | None = None
        self._lock = asyncio.Lock()

    async def copy(self, text: str) -> None:
        async with self._lock:
            await self._last_paste_read()
            async with self._taking_focus():
                await self._clipboard.write(_as_content(text))
            self._saved.pop(self._clipboard, None)

    @asynccontextmanager
    async def lending(self, text: str, chord: Hotkey) -> AsyncIterator[Pasted]:
        """The selections come back a little later."""
        # On Shift+Insert, terminals paste the primary selection and the rest paste the clipboard.
        both = self._has_primary and chord == PASTE_CHORD
        selections = [self._clipboard, self._primary] if both else [self._clipboard]
        async with self._lock:
            if self._restoring:
                self._restoring.cancel()
            try:
                await self._last_paste_read()
                async with self._taking_focus():
                    for selection in selections:
                        if selection not in self._saved or not await selection.is_ours():
                            self._saved[selection] = await selection.read()
                            selection.forget()
                    for selection in selections:
                        await selection.write(_as_content(text))
                yield lambda: asyncio.sleep(0)
            finally:
                self._pasted_at = time.monotonic()
                self._restoring = asyncio.create_task(self._restore_later())

    async def settled(self) -> None:
        """Afterwards no wl-copy starts for a while, which on GNOME would take the focus and the keys."""
        async with self._lock:
            await self._last_paste_read()
            if self._restoring and self._restoring.cancel():
                self._restoring = asyncio.create_task(self._restore_later())

    @asynccontextmanager
    async def _taking_focus(self) -> AsyncIterator[None]:
        async with self._focus.lent():
            yield
            await asyncio.sleep(self._refocus_s)

    async def _last_paste_read(self) -> None:
        await asyncio.sleep(self._pasted_at + READING_S - time.monotonic())

    async def close(self) -> None:
        async with self._lock:
            if self._restoring:
                self._restoring.cancel()
            await self._last_paste_read()
            await self._restore()
            self._clipboard.forget()
            self._primary.forget()

    async def _restore_later(self) -> None:
        await asyncio.sleep(LENT_S)
        async with self._lock, self._taking_focus():
            await self._restore()

    async def _restore(self) -> None:
        while self._saved:
            selection, content = self._saved.popitem()
            try:
                # What the user has copied since is left alone.
                if await selection.is_ours():
                    await selection.write(content)
                selection.forget()
            except CannotLend as error:
                log.warning("The clipboard was not put back: %s", error)


def _as_content(text: str) -> Content:
    return Content(TEXT, text.encode(errors="replace"))
