"""A connection to the daemon for the event loop. Threads do the waiting, as a Windows pipe needs."""

import asyncio
import json
import socket
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from typing import Any

from saykey.control.client import NoDaemon, parse_reply
from saykey.control.quick import connect


class Link:
    def __init__(self) -> None:
        try:
            self._connection = connect(None)
        except OSError:
            raise NoDaemon from None
        self._threads = ThreadPoolExecutor(2, "link")
        self._unread = b""

    async def send(self, data: bytes) -> None:
        """Waits while the daemon is behind. If it has hung up, what it said last tells why."""
        with suppress(OSError):
            await asyncio.wrap_future(self._threads.submit(self._connection.sendall, data))

    async def line(self) -> bytes:
        """Empty at the end."""
        with suppress(OSError):
            while b"\n" not in self._unread:
                if not (
                    more := await asyncio.wrap_future(self._threads.submit(self._connection.recv, 1 << 16))
                ):
                    break
                self._unread += more
        line, end, self._unread = self._unread.partition(b"\n")
        return line + end if end else b""

    async def ask(self, command: str, arguments: dict[str, Any]) -> dict[str, Any]:
        await self.send(json.dumps({**arguments, "command": command}).encode() + b"\n")
        return parse_reply(await self.line())

    async def events(self) -> AsyncIterator[dict[str, Any]]:
        while line := await self.line():
            yield json.loads(line)

    async def close(self) -> None:
        # Closing a pipe ends the waits on it. A socket needs this.
        if shutdown := getattr(self._connection, "shutdown", None):
            with suppress(OSError):
                shutdown(socket.SHUT_RDWR)
            self._threads.shutdown()
        self._connection.close()
        self._threads.shutdown(wait=False)


@asynccontextmanager
async def linked() -> AsyncIterator[Link]:
    link = Link()
    try:
        yield link
    finally:
        await link.close()


async def ask(command: str, arguments: dict[str, Any] | None = None) -> dict[str, Any]:
    async with linked() as link:
        return await link.ask(command, arguments or {})
