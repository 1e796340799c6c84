"""A selection through the data-control protocol of KDE and wlroots, which needs no window or focus."""

import asyncio
import os
import struct
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from functools import partial
from typing import BinaryIO

from saykey.desktop.linux.selections import MAX_BYTES
from saykey.desktop.linux.wayland.connection import Connection, ConnectionLost, request, string_at
from saykey.desktop.linux.wayland.selection import Content, Selection

# The two differ only in name. Each has the version that brought the primary selection.
MANAGERS = {"ext_data_control_manager_v1": 1, "zwlr_data_control_manager_v1": 2}
CREATE_SOURCE, GET_DEVICE = 0, 1
SET_CLIPBOARD, SET_PRIMARY = 0, 2
NEW_OFFER, CLIPBOARD_OFFER, PRIMARY_OFFER = 0, 1, 3
OFFER = RECEIVE = SEND = 0
# Of a device, a source or an offer.
DESTROY = 1


def manager_of(connection: Connection) -> str | None:
    offered = (name for name, version in MANAGERS.items() if connection.versions.get(name, 0) >= version)
    return next(offered, None) if "wl_seat" in connection.globals else None


class DataControlSelection(Selection):
    def __init__(self, connection: Connection, manager: str, primary: bool) -> None:
        super().__init__()
        self._connection = connection
        self._is_primary = primary
        self._seat, self._manager = connection.bind("wl_seat"), connection.bind(manager, MANAGERS[manager])
        self._written: Content | None = None
        self._transfers: set[asyncio.Task[None]] = set()

    def content(self) -> Content | None:
        return self._written

    async def formats(self) -> list[str]:
        async with self._device() as (_, _, formats):
            return formats

    async def read(self, name: str) -> bytes | None:
        reading, writing = os.pipe()
        with os.fdopen(reading, "rb", 0) as pipe:
            with os.fdopen(writing, "wb", 0):
                async with self._device() as (_, offer, formats):
                    if name not in formats:
                        return None
                    self._connection.send(request(offer, RECEIVE, name), [writing])
            return await _read_all(pipe)

    async def write(self, content: Content) -> None:
        connection = self._connection
        async with self._device() as (device, _, _):
            if source := connection.new_id() if content else 0:
                connection.handlers[source] = partial(self._on_source_event, source, content)
                connection.send(request(self._manager, CREATE_SOURCE, source))
                connection.send(b"".join(request(source, OFFER, name) for name in content))
            connection.send(request(device, SET_PRIMARY if self._is_primary else SET_CLIPBOARD, source))
            self._written = content or None
            await connection.round_trip()

    @asynccontextmanager
    async def _device(self) -> AsyncIterator[tuple[int, int, list[str]]]:
        """A device, its offer and its formats. A lasting one would wake the daemon at every selection."""
        connection, device, current = self._connection, self._connection.new_id(), 0
        offers: dict[int, list[str]] = {}

        def on_event(opcode: int, body: bytes) -> None:
            nonlocal current
            if opcode == NEW_OFFER:
                (offer,) = struct.unpack("=I", body)
                offers[offer] = formats = []
                connection.handlers[offer] = lambda _, body: formats.append(string_at(body, 0))
            elif opcode == (PRIMARY_OFFER if self._is_primary else CLIPBOARD_OFFER):
                (current,) = struct.unpack("=I", body)

        connection.handlers[device] = on_event
        try:
            connection.send(request(self._manager, GET_DEVICE, device, self._seat))
            await connection.round_trip()
            yield device, current, offers.get(current, [])
        finally:
            for each in (*offers, device):
                self._destroy(each)

    def _on_source_event(self, source: int, content: Content, opcode: int, body: bytes) -> None:
        if opcode == SEND:
            name, pipe = string_at(body, 0), os.fdopen(self._connection.descriptors.popleft(), "wb", 0)
            self._transfers.add(transfer := asyncio.create_task(_write_all(pipe, content.get(name, b""))))
            transfer.add_done_callback(self._transfers.discard)
            self.on_read(name)
            return
        self._destroy(source)
        # KWin may still pass on a request, whose descriptor would be taken for the next one's.
        self._connection.handlers[source] = self._refuse
        if self._written is content:
            self._written = None

    def _refuse(self, opcode: int, _body: bytes) -> None:
        if opcode == SEND:
            os.close(self._connection.descriptors.popleft())

    def _destroy(self, target: int) -> None:
        del self._connection.handlers[target]
        with suppress(ConnectionLost):
            self._connection.send(request(target, DESTROY))


async def _read_all(pipe: BinaryIO) -> bytes:
    reader = asyncio.StreamReader()
    protocol = asyncio.StreamReaderProtocol(reader)
    transport, _ = await asyncio.get_running_loop().connect_read_pipe(lambda: protocol, pipe)
    with closing(transport):
        try:
            return await reader.readexactly(MAX_BYTES + 1)
        except asyncio.IncompleteReadError as end:
            return end.partial


async def _write_all(pipe: BinaryIO, data: bytes) -> None:
    try:
        transport, _ = await asyncio.get_running_loop().connect_write_pipe(asyncio.Protocol, pipe)
    except ValueError:  # It is no pipe.
        pipe.close()
        return
    transport.write(data)
    transport.close()
