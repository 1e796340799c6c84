"""Copies text, and borrows the pasteboard for a paste. Every item that was on it comes back.

They come back only once no application can still have Saykey's chord in its queue, as it would paste them.
"""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

import AppKit
import objc

from saykey.desktop.interfaces import CannotLend, Clipboard, DesktopError, Focus, Pasted, TypingError
from saykey.desktop.macos import accessibility, main_thread
from saykey.events import post_to, within
from saykey.settings.hotkey import Hotkey

MAX_BYTES = 64 << 20
SAVING_S = 2.0
FETCH_S = 3.0
# A browser inserts the text a little after it has read it.
SETTLE_S = 0.3
LINGER_S = 2.0
# A browser answers while its page is frozen, so a paste that was never read is expected for this long.
UNREAD_S = 30.0
# By convention, clipboard managers leave such items out of their history.
_TRANSIENT = "org.nspasteboard.TransientType"
_STUCK = "The application that you last copied from is not responding, and holds up the pasteboard."

Items = list[dict[str, Any]]


class SaykeyTextProvider(AppKit.NSObject, protocols=[objc.protocolNamed("NSPasteboardItemDataProvider")]):  # type: ignore[misc, call-arg]
    """Gives the text on request, since a request is the only sign of a paste. It runs on the main thread."""

    def pasteboard_item_provideDataForType_(self, _board: Any, item: Any, kind: str) -> None:
        if self.text:
            item.setString_forType_(self.text, kind)
            self.was_given = True
        self.on_read()


@dataclass
class _Loan:
    saved: Items
    provider: Any
    # The pasteboard's count of changes, while the text is on it.
    change: int
    read: asyncio.Event
    # The applications that were sent the chord.
    pids: set[int] = field(default_factory=set)


class MacClipboard(Clipboard):
    def __init__(self, focus: Focus) -> None:
        self._focus = focus
        self._board = main_thread.call(AppKit.NSPasteboard.generalPasteboard)
        self._loop = asyncio.get_running_loop()
        self._loan: _Loan | None = None
        self._returning: asyncio.Task[None] | None = None
        # Until this is done nothing else may touch the pasteboard, which crashes if two threads use it.
        self._saving: asyncio.Future[Items | None] | None = None
        self._settles_at = 0.0
        self._lock = asyncio.Lock()

    async def copy(self, text: str) -> None:
        def write() -> None:
            self._board.clearContents()
            self._board.setString_forType_(text, AppKit.NSPasteboardTypeString)

        async with self._lock:
            await self.settled()
            if self._saving and not (await asyncio.wait([self._saving], timeout=SAVING_S))[0]:
                raise DesktopError(_STUCK)
            main_thread.call(write)

    @asynccontextmanager
    async def lending(self, text: str, chord: Hotkey) -> AsyncIterator[Pasted]:
        was_pressed = False

        async def pasted() -> None:
            nonlocal was_pressed
            was_pressed = True
            loan.pids |= {window.pid} if (window := self._focus.current()) else set()
            await within(FETCH_S, loan.read.wait())
            if not main_thread.call(lambda: _withdraw(loan.provider)):
                raise TypingError('The window did not take the paste. Try the typing method "type".')
            self._settles_at = self._loop.time() + SETTLE_S

        async with self._lock:
            if self._loan and await self._is_awaited(self._loan):
                raise CannotLend("An application is not responding, and has yet to take the last paste.")
            earlier = self._loan if self._loan and self._is_on_the_board(self._loan) else None
            if self._returning:
                self._returning.cancel()
            self._loan = earlier
            saved = earlier.saved if earlier else await self._save()
            self._loan = loan = main_thread.call(lambda: self._lend(text, saved))
            try:
                yield pasted
            finally:
                main_thread.call(lambda: _withdraw(loan.provider))
                if earlier:
                    loan.pids |= earlier.pids
                    if earlier.read.is_set() and not was_pressed:
                        loan.read.set()
                if was_pressed or earlier:
                    self._returning = asyncio.create_task(self._give_back_when_safe(loan))
                else:
                    self._give_back(loan)

    async def settled(self) -> None:
        await asyncio.sleep(self._settles_at - self._loop.time())

    async def close(self) -> None:
        if self._returning:
            self._returning.cancel()
        await self.settled()
        if (loan := self._loan) and not await self._is_awaited(loan):
            self._give_back(loan)

    async def _is_awaited(self, loan: _Loan) -> bool:
        pids = tuple(loan.pids)
        return await asyncio.to_thread(lambda: any(map(accessibility.is_frozen, pids)))

    def _is_on_the_board(self, loan: _Loan) -> bool:
        return main_thread.call(lambda: bool(self._board.changeCount() == loan.change))

    async def _give_back_when_safe(self, loan: _Loan) -> None:
        await within(UNREAD_S, loan.read.wait())
        # The reader may have been a clipboard manager. One that thaws answers before it gets to the chord.
        has_answered = False
        while self._is_on_the_board(loan):
            had_answered, has_answered = has_answered, not await self._is_awaited(loan)
            if had_answered and has_answered:
                break
            await asyncio.sleep(LINGER_S)
        async with self._lock:
            self._give_back(loan)

    def _give_back(self, loan: _Loan) -> None:
        def restore() -> None:
            if self._board.changeCount() == loan.change:
                self._write([_item_with(contents) for contents in loan.saved])

        main_thread.call(restore)
        self._loan = None

    def _lend(self, text: str, saved: Items) -> _Loan:
        provider, read = SaykeyTextProvider.alloc().init(), asyncio.Event()
        provider.text, provider.was_given = text, False
        provider.on_read = lambda: post_to(self._loop, read.set)
        item = _item_with({_TRANSIENT: b""})
        item.setDataProvider_forTypes_(provider, [AppKit.NSPasteboardTypeString])
        self._write([item])
        return _Loan(saved, provider, self._board.changeCount(), read)

    def _write(self, items: list[Any]) -> None:
        # Universal Clipboard would carry it to the user's other devices.
        self._board.prepareForNewContentsWithOptions_(AppKit.NSPasteboardContentsCurrentHostOnly)
        self._board.writeObjects_(items)

    async def _save(self) -> Items:
        if self._saving and not self._saving.done():
            raise CannotLend(_STUCK)
        if not main_thread.call(self._may_read):
            raise CannotLend(
                "Saykey may not read the pasteboard, to put it back. "
                "Allow that in System Settings > Privacy & Security > Paste from Other Apps."
            )
        # Not on the main thread: reading blocks while the owner makes what it had only promised.
        self._saving = self._loop.run_in_executor(None, self._read_all)
        if (saved := await within(SAVING_S, asyncio.shield(self._saving))) is None:
            raise CannotLend("The pasteboard could not be saved. Copy something small.")
        return saved

    def _may_read(self) -> bool:
        """From macOS 15.4 a read can be refused, or open a dialog that would take the focus."""
        refusing = (AppKit.NSPasteboardAccessBehaviorAsk, AppKit.NSPasteboardAccessBehaviorAlwaysDeny)
        board = self._board
        return not (board.respondsToSelector_("accessBehavior") and board.accessBehavior() in refusing)

    def _read_all(self) -> Items | None:
        saved: Items = []
        room, deadline = MAX_BYTES, time.monotonic() + SAVING_S
        with objc.autorelease_pool():
            for item in self._board.pasteboardItems() or ():
                saved.append({})
                for kind in item.types():
                    if time.monotonic() > deadline:
                        return None
                    if (data := item.dataForType_(kind)) is not None:
                        if (room := room - data.length()) < 0:
                            return None
                        saved[-1][kind] = data
        return saved


def _withdraw(provider: Any) -> bool:
    """Stops offering the text, and returns whether it was read."""
    provider.text = ""
    return bool(provider.was_given)


def _item_with(contents: dict[str, Any]) -> Any:
    item = AppKit.NSPasteboardItem.alloc().init()
    for kind, data in contents.items():
        item.setData_forType_(data, kind)
    return item
