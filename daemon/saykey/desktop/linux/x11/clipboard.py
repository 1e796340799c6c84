"""Copying text, and lending the selections to a paste."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress

from Xlib import Xatom

from saykey.desktop.interfaces import CannotLend, Clipboard, Pasted, TypingError
from saykey.desktop.linux.selections import FETCH_S, MANAGER_HINT, REREAD_S
from saykey.desktop.linux.x11.connection import Connection, ConnectionLost
from saykey.desktop.linux.x11.focus import X11Focus
from saykey.desktop.linux.x11.late_pastes import LatePastes
from saykey.desktop.linux.x11.selection import Content, Selection, Value
from saykey.desktop.linux.x11.selection_reader import SelectionReader
from saykey.desktop.typist import PASTE_CHORD
from saykey.events import within
from saykey.settings.hotkey import Hotkey

SAVING_S = 1.0
# Chromium drops a paste that it has read if the clipboard changes before a busy page has taken it.
LINGER_S = 3.0
NOT_TAKEN = (
    "The window has not taken the paste. If it is only busy, the text will still come. "
    'If it never pastes, give it another paste_chord, or the typing method "type" with any input method off.'
)


class X11Clipboard(Clipboard):
    def __init__(self, connection: Connection, focus: X11Focus) -> None:
        self._connection = connection
        self._focus = focus
        self._selections = (Selection(connection, "CLIPBOARD"), Selection(connection, "PRIMARY"))
        self.late_pastes = LatePastes(connection, focus, REREAD_S)
        for selection in self._selections:
            selection.late_content = self.late_pastes.content_for
        self._readings: set[asyncio.Task[Content | None]] = set()
        self._rereading: asyncio.Task[None] | None = None
        self._lingering: tuple[asyncio.TimerHandle, Content, dict[Selection, Content]] | None = None
        self._is_wanted_back = False
        self._lock = asyncio.Lock()

    def begin_dictation(self) -> None:
        self.late_pastes.note_new_dictation()

    async def copy(self, text: str) -> None:
        async with self._lock:
            await self.restored()
            with self._connection.talking():
                self._selections[0].own(self._as_content(text), self._connection.server_time())

    @asynccontextmanager
    async def lending(self, text: str, chord: Hotkey) -> AsyncIterator[Pasted]:
        fetches: asyncio.Queue[int] = asyncio.Queue()
        fetched = False
        # On Shift+Insert, terminals paste PRIMARY and the rest paste CLIPBOARD.
        selections = self._selections if chord == PASTE_CHORD else self._selections[:1]

        async def pasted() -> None:
            nonlocal fetched
            with self._connection.talking():
                pressed_at = self._connection.server_time()

            def on_fetch(requestor: int, target: int) -> None:
                # A clipboard manager's read says nothing about the application's.
                if target != hint and window and self._focus.is_same_program(requestor, window.id):
                    fetches.put_nowait(requestor)

            for selection in selections:
                selection.on_fetch = on_fetch
            try:
                fetched = await within(FETCH_S, fetches.get()) is not None
            finally:
                if window and not fetched:
                    self.late_pastes.add(window, pressed_at, lent)
            if not fetched:
                raise TypingError(NOT_TAKEN)

        async with self._lock:
            await self.restored()
            await self.late_pastes.clear_for_paste(window := self._focus.current())
            with self._connection.talking():
                time, lent = self._connection.server_time(), self._as_content(text)
                hint = self._connection.atom(MANAGER_HINT)
                lent[hint] = Value(hint, 8, b"secret")
            saved = await self._save(selections)
            self._is_wanted_back = False
            try:
                with self._connection.talking():
                    if not all(selection.own(lent, time) for selection in selections):
                        raise CannotLend("Something new was copied meanwhile.")
                yield pasted
            finally:
                if fetched:
                    self._rereading = asyncio.create_task(self._restore_when_read(fetches, lent, saved))
                else:
                    self._restore(lent, saved)

    async def settled(self) -> None:
        if self._rereading and not self._rereading.done():
            await asyncio.shield(self._rereading)

    def give_back(self) -> None:
        """Restore the selections as soon as the last paste has been read."""
        self._is_wanted_back = True
        if self._lingering:
            (timer, lent, saved), self._lingering = self._lingering, None
            timer.cancel()
            self._restore(lent, saved)

    async def restored(self) -> None:
        self.give_back()
        await self.settled()

    async def close(self) -> None:
        await self.restored()
        for reading in self._readings:
            reading.cancel()
        for selection in self._selections:
            selection.close()

    async def _save(self, selections: Sequence[Selection]) -> dict[Selection, Content]:
        # One after the other: an application that owns both may serve one transfer at a time.
        saved = {}
        for selection in selections:
            with self._connection.talking():
                content = selection.content if selection.is_ours() else None
            if content is None:
                reading = asyncio.create_task(SelectionReader(self._connection, selection.atom).read())
                self._readings.add(reading)
                reading.add_done_callback(self._readings.discard)
                # A slow one is left to finish, so that its owner isn't stranded in mid-transfer.
                await asyncio.wait([reading], timeout=SAVING_S)
                if not reading.done() or (content := reading.result()) is None:
                    raise CannotLend("The clipboard could not be saved.")
            saved[selection] = content
        return saved

    async def _restore_when_read(
        self, fetches: asyncio.Queue[int], lent: Content, saved: dict[Selection, Content]
    ) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(FETCH_S):
                while await within(REREAD_S, fetches.get()) is not None:
                    pass
        self._lingering = (asyncio.get_running_loop().call_later(LINGER_S, self.give_back), lent, saved)
        if self._is_wanted_back:
            self.give_back()

    def _restore(self, lent: Content, saved: dict[Selection, Content]) -> None:
        with suppress(ConnectionLost), self._connection.talking():
            for selection, content in saved.items():
                selection.on_fetch = lambda requestor, target: None
                selection.replace(lent, content)

    def _as_content(self, text: str) -> Content:
        atom, data = self._connection.atom, text.encode(errors="replace")
        content = {
            atom(name): Value(atom(name), 8, data) for name in ("UTF8_STRING", "text/plain;charset=utf-8")
        }
        with suppress(UnicodeEncodeError):
            content[Xatom.STRING] = Value(Xatom.STRING, 8, text.encode("latin-1"))
        return content
