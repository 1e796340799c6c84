"""The control socket: JSON lines, for the same user only."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

import msgspec

from saykey.control.commands import Commands
from saykey.control.following import Following
from saykey.control.request import Request
from saykey.control.streams import Streams
from saykey.control.transport import transport
from saykey.errors import SaykeyError

LONGEST_REQUEST = 64 * 1024
MAX_UNREAD = 256 * 1024
MAX_CLIENTS = 64
_IDLE_CLIENT_S = 60


@asynccontextmanager
async def serving(commands: Commands, following: Following, streams: Streams) -> AsyncIterator[None]:
    clients: set[_Client] = set()

    async def welcome(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        client = _Client(reader, writer)
        clients.add(client)
        try:
            if len(clients) > MAX_CLIENTS:
                client.refuse(f"Saykey serves {MAX_CLIENTS} clients at most. Close one.")
            else:
                with suppress(OSError, asyncio.CancelledError):
                    await client.serve(commands, following, streams)
        finally:
            clients.remove(client)
            client.close()

    try:
        async with asynccontextmanager(transport.listen)(welcome, LONGEST_REQUEST):
            yield
    finally:
        for client in clients:
            client.close()


class _Client:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader = reader
        self._writer = writer

    async def serve(self, commands: Commands, following: Following, streams: Streams) -> None:
        while line := await self._next_line():
            try:
                request = msgspec.json.decode(line, type=Request)
                if request.command == "stream":
                    # Whatever happens, the connection ends with it: what follows the request is not JSON.
                    await streams.serve(request, self._reader, self._send, self._writer.wait_closed)
                    return
                self._send({"ok": True, **await commands.carry_out(request)})
            except (msgspec.MsgspecError, UnicodeError, RecursionError) as error:
                self.refuse(f'Send one JSON object a line, like {{"command": "status"}}: {str(error)[:200]}')
                return
            except SaykeyError as error:
                self.refuse(str(error))
                continue
            if request.command == "follow":
                await self._until_hung_up(following.follow(request, self._send))
                return
            if request.command == "meter":
                await self._until_hung_up(following.meter(self._send))
                return
            # Lines that are already here would otherwise keep the loop from everything else.
            await asyncio.sleep(0)

    def refuse(self, message: str) -> None:
        self._send({"ok": False, "error": message})

    def close(self) -> None:
        self._writer.close()
        if self._writer.transport.get_write_buffer_size():
            asyncio.get_running_loop().call_later(_IDLE_CLIENT_S, self._writer.transport.abort)

    async def _next_line(self) -> bytes:
        try:
            async with asyncio.timeout(_IDLE_CLIENT_S):
                return b"" if self._writer.is_closing() else await self._reader.readline()
        except ValueError:
            self.refuse(f"A request may be {LONGEST_REQUEST} bytes at most.")
            return b""

    async def _until_hung_up(self, unfollow: Callable[[], None]) -> None:
        try:
            # A follower has nothing more to say: this returns when it hangs up.
            while (await self._reader.read(LONGEST_REQUEST)).isspace():
                pass
        finally:
            unfollow()

    def _send(self, message: dict[str, Any]) -> None:
        if self._writer.transport.get_write_buffer_size() > MAX_UNREAD:
            self._writer.transport.abort()
        if not self._writer.is_closing():
            self._writer.write(msgspec.json.encode(message) + b"\n")
