"""GNOME's selections through XWayland, where owning one needs no window or focus."""

import asyncio
from array import array
from contextlib import suppress

from Xlib import X

from saykey.desktop.interfaces import CannotLend, DesktopError
from saykey.desktop.linux.wayland.selection import NO_ANSWER, TEXT, Content, Selection
from saykey.desktop.linux.x11 import selection as x11
from saykey.desktop.linux.x11.connection import Connection, ConnectionLost, Event, open_display
from saykey.desktop.linux.x11.selection_reader import SelectionReader
from saykey.events import within

# How long Mutter gets to take up a new selection.
ADOPTING_S, COPYING_S = 3.0, 1.0


class XWayland:
    """It is connected to when first needed, as that is what starts it, and again if it has ended."""

    def __init__(self) -> None:
        self._opening: asyncio.Task[Connection | None] | None = None

    def prepare(self) -> asyncio.Task[Connection | None]:
        task = self._opening
        if task is None or (task.done() and not ((connection := task.result()) and connection.is_open)):
            self._opening = task = asyncio.create_task(self._open())
        return task

    async def connection(self) -> Connection:
        if not (connection := await asyncio.shield(self.prepare())):
            raise CannotLend("XWayland, through which Saykey pastes, can't be reached. Log in again.")
        return connection

    async def close(self) -> None:
        if self._opening and (connection := await self._opening):
            connection.close()

    async def _open(self) -> Connection | None:
        with suppress(DesktopError):
            return Connection(await asyncio.to_thread(open_display), lambda: None)
        return None


class XWaylandSelection(Selection):
    def __init__(self, server: XWayland, name: str) -> None:
        super().__init__()
        self._server = server
        self._name = name
        self._opened: tuple[Connection, x11.Selection] | None = None
        self._written: tuple[Content, x11.Content] = ({}, {})

    def prepare(self) -> None:
        self._server.prepare()

    def content(self) -> Content | None:
        content, values = self._written
        if self._opened and values and self._opened[1].content is values:
            with suppress(ConnectionLost), self._opened[0].talking():
                return content if self._opened[1].is_ours() else None
        return None

    async def formats(self) -> list[str]:
        connection, _ = await self._open()
        listing = await self._read("TARGETS")
        with connection.talking():
            atoms = array("I", listing.data) if listing and listing.bits == 32 else ()
            return list(map(connection.display.get_atom_name, filter(None, atoms)))

    async def read(self, name: str) -> bytes | None:
        value = await self._read(name)
        return value.data if value and value.bits == 8 else None

    async def write(self, content: Content) -> None:
        connection, selection = await self._open()
        with connection.talking():
            atom = connection.atom
            # Mutter serves its own copy of an owner that leaves, so empty text stands for no content.
            offered = content or {TEXT: b""}
            values = {atom(name): x11.Value(atom(name), 8, data) for name, data in offered.items()}
            self._written = (content, values)
            selection.own(values, connection.server_time())
            targets = atom("TARGETS")

        def is_ours(event: Event) -> bool:
            return bool(event.selection == selection.atom)

        # Mutter asks what is on offer before it tells applications. Then it copies the clipboard's text
        # for itself, which must not pass for an application's paste.
        with connection.expecting(X.SelectionRequest, is_ours) as requests:
            if await within(ADOPTING_S, requests.get()) is None:
                raise CannotLend(NO_ANSWER)
            if self._name == "CLIPBOARD":
                with suppress(TimeoutError):
                    async with asyncio.timeout(COPYING_S):
                        while (await requests.get()).target == targets:
                            pass

    async def close(self) -> None:
        if self._opened:
            self._opened[1].close()

    async def _open(self) -> tuple[Connection, x11.Selection]:
        connection = await self._server.connection()
        if not self._opened or self._opened[0] is not connection:
            with connection.talking():
                selection = x11.Selection(connection, self._name)
            selection.on_fetch = lambda _, target: self.on_read(connection.display.get_atom_name(target))
            self._opened = connection, selection
        return self._opened

    async def _read(self, name: str) -> x11.Value | None:
        connection, selection = await self._open()
        with connection.talking():
            target = connection.atom(name)
        if (content := await SelectionReader(connection, selection.atom).read([target])) is None:
            raise CannotLend(
                "The clipboard is too large to put back, or does not answer. Copy something else."
            )
        return content.get(target)
