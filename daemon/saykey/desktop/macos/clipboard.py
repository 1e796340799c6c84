"""Borrows the pasteboard for a paste, and puts back every item that was on it."""

import asyncio
from typing import Any

import AppKit
import objc

MOST_BYTES = 64 << 20
# The pasteboard does not tell when it has been read.
READING_TIME_S = 1.0
# By convention, clipboard managers leave such items out of their history.
_TRANSIENT = "org.nspasteboard.TransientType"

Items = list[dict[str, Any]]


class MacLender:
    def __init__(self) -> None:
        self._board = AppKit.NSPasteboard.generalPasteboard()
        self._saved: Items | None = None
        self._our_change = 0

    async def lend(self, text: str) -> bool:
        # Reading blocks while the owner makes what it had only promised.
        self._saved = await asyncio.to_thread(self._snapshot)
        if self._saved is not None:
            self._write([{AppKit.NSPasteboardTypeString: text.encode(), _TRANSIENT: b""}])
        return self._saved is not None

    async def was_read(self) -> bool:
        await asyncio.sleep(READING_TIME_S)
        return True

    async def give_back(self) -> None:
        saved, self._saved = self._saved, None
        if saved is not None and self._board.changeCount() == self._our_change:
            self._write(saved)

    def _snapshot(self) -> Items | None:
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
            self._our_change = self._board.changeCount()
