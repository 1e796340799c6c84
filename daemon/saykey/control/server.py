"""The control socket: JSON lines, for the same user only."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any

import msgspec

from saykey.app.daemon import Daemon, News
from saykey.control.commands import Request, as_event, carry_out
from saykey.control.streams import MOST_STREAMS, ClientStream
from saykey.control.transport import listening
from saykey.errors import SaykeyError
from saykey.models.downloads import Catalogue
from saykey.transcription.events import Level

LONGEST_REQUEST = 64 * 1024
MOST_UNREAD = 256 * 1024
MOST_CLIENTS = 64
_IDLE_CLIENT_S = 60


@dataclass
class _Shared:
    daemon: Daemon
    catalogue: Catalogue
    stand_in: bool
    streams: int = 0


@asynccontextmanager
async def serving(daemon: Daemon, stand_in: bool = False) -> AsyncIterator[None]:
    """A `stand_in` ends when another daemon wants its place."""
    shared = _Shared(daemon, Catalogue(daemon), stand_in)
    clients: set[_Client] = set()

    async def welcome(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        client = _Client(shared, reader, writer)
        clients.add(client)
        try:
            if len(clients) > MOST_CLIENTS:
                client.refuse(f"Saykey serves {MOST_CLIENTS} clients at most. Close one.")
            else:
                with suppress(OSError, asyncio.CancelledError):
                    await client.serve()
        finally:
            clients.remove(client)
            client.close()

    try:
        async with listening(welcome, LONGEST_REQUEST):
            yield
    finally:
        for client in clients:
            client.close()


class _Client:
    def __init__(self, shared: _Shared, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._shared = shared
        self._daemon = shared.daemon
        self._reader = reader
        self._writer = writer

    async def serve(self) -> None:
        while line := await self._next_line():
            try:
                request = msgspec.json.decode(line, type=Request)
                if request.command == "stream":
                    await self._stream(request)
                    return
                if request.command == "give_way":
                    self._give_way()
                self._send({"ok": True, **await carry_out(self._daemon, self._shared.catalogue, request)})
            except (msgspec.MsgspecError, UnicodeError, RecursionError) as error:
                self.refuse(f'Send one JSON object a line, like {{"command": "status"}}: {str(error)[:200]}')
                return
            except SaykeyError as error:
                self.refuse(str(error))
                continue
            if request.command == "follow":
                await self._until_hung_up(self._daemon.follow(self._send_news, request.text))
                return
            if request.command == "meter":
                await self._until_hung_up(self._daemon.watch_level(self._send_reading))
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

    def _give_way(self) -> None:
        if not self._shared.stand_in:
            raise SaykeyError("Only the daemon that `saykey web` started gives way. `saykey quit` ends any.")
        self._daemon.quitting.set()

    async def _stream(self, request: Request) -> None:
        """Whatever happens, the connection ends with it: what follows the request is not JSON."""
        try:
            if self._shared.streams >= MOST_STREAMS:
                raise SaykeyError(f"Saykey serves {MOST_STREAMS} streams at most. Wait for one to end.")
            stream = ClientStream(self._daemon, self._shared.catalogue, request, self._send)
        except SaykeyError as error:
            self.refuse(str(error))
            return
        self._send({"ok": True})
        running = asyncio.create_task(stream.run(self._reader))
        gone = asyncio.create_task(self._writer.wait_closed())
        tasks = (running, gone, asyncio.create_task(self._daemon.quitting.wait()))
        self._shared.streams += 1
        try:
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            if not running.done():
                raise SaykeyError("Saykey is ending, or starting again. The last phrase may be missing.")
            running.result()
            self._send({"type": "end"})
        except SaykeyError as error:
            self._send({"type": "error", "message": str(error)})
        finally:
            self._shared.streams -= 1
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    def _send_news(self, news: News) -> None:
        self._send(as_event(news))

    def _send_reading(self, reading: float | str) -> None:
        if isinstance(reading, str):
            self._send({"type": "problem", "message": reading})
        else:
            self._send_news(Level(reading))

    async def _until_hung_up(self, unfollow: Callable[[], None]) -> None:
        try:
            # A follower has nothing more to say: this returns when it hangs up.
            while (await self._reader.read(LONGEST_REQUEST)).isspace():
                pass
        finally:
            unfollow()

    def _send(self, message: dict[str, Any]) -> None:
        if self._writer.transport.get_write_buffer_size() > MOST_UNREAD:
            self._writer.transport.abort()
        if not self._writer.is_closing():
            self._writer.write(msgspec.json.encode(message) + b"\n")
