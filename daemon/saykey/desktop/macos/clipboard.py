"""Copies text, and borrows the pasteboard for a paste. Every item that was on it comes back."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import AppKit
import objc

from saykey.desktop.interfaces import CannotLend, Clipboard, Pasted
from saykey.settings.hotkey import Hotkey

MOST_BYTES = 64 << 20
# The pasteboard does not tell when it has been read.
READING_TIME_S = 1.0
# By convention, clipboard managers leave such items out of their history.
_TRANSIENT = "org.nspasteboard.TransientType"

Items = list[dict[str, Any]]


class MacClipboard(Clipboard):
    def __init__(self) -> None:
        self._board = AppKit.NSPasteboard.generalPasteboard()

    async def copy(self, text: str) -> None:
        self._board.clearContents()
        self._board.setString_forType_(text, AppKit.NSPasteboardTypeString)

    @asynccontextmanager
    async def lending(self, text: str, chord: Hotkey) -> AsyncIterator[Pasted]:
        # Reading blocks while the owner makes what it had only promised.
        if (saved := await asyncio.to_thread(self._read_all)) is None:
            raise CannotLend("The pasteboard could not be saved.")
        self._write([{AppKit.NSPasteboardTypeString: text.encode(), _TRANSIENT: b""}])
        our_change = self._board.changeCount()
        try:
            yield lambda: asyncio.sleep(READING_TIME_S)
        finally:
            if self._board.changeCount() == our_change:
                self._write(saved)

    def _read_all(self) -> Items | None:
        saved: Items = []
        room = MOST_BYTES
        with objc.autorelease_pool():
            for item in self._board.pasteboardItems() or ():
                saved.append({})
                for kind in item.types():
                    if (data := item.dataForType_(kind)) is not None:
                        if (room := room - data.length()) < 0:
                            return None
                        saved[-1][kind] = data
        return saved

    def _write(self, items: Items) -> None:
        with objc.autorelease_pool():
            made = [AppKit.NSPasteboardItem.alloc().init() for _ in items]
            for item, contents in zip(made, items, strict=True):
                for kind, data in contents.items():
                    item.setData_forType_(data, kind)
            # Universal Clipboard would carry it to the user's other devices.
            self._board.prepareForNewContentsWithOptions_(AppKit.NSPasteboardContentsCurrentHostOnly)
            self._board.writeObjects_(made)
