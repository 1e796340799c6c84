"""A connection to the daemon for the event loop. Threads do the waiting, as a Windows pipe needs."""

import asyncio
import io
import json
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from typing import Any

from saykey.control.client import NoDaemon, parse_reply
from saykey.control.transport import transport


class Link:
    def __init__(self) -> None:
        try:
            self._connection = transport.connect(None)
        except OSError:
            raise NoDaemon from None
        self._threads = ThreadPoolExecutor(2, "link")
        self._lines = io.BufferedReader(self._connection)

    async def send(self, data: bytes) -> None:
        """Waits while the daemon is behind. If it has hung up, what it said last tells why."""
        with suppress(OSError):
            await asyncio.wrap_future(self._threads.submit(self._connection.sendall, data))

    async def line(self) -> bytes:
        """Empty at the end."""
        with suppress(OSError):
            line = await asyncio.wrap_future(self._threads.submit(self._lines.readline))
            return line if line.endswith(b"\n") else b""
        return b""

    async def ask(self, command: str, arguments: dict[str, Any]) -> dict[str, Any]:
        await self.send(json.dumps({**arguments, "command": command}).encode() + b"\n")
        return parse_reply(await self.line())

    async def events(self) -> AsyncIterator[dict[str, Any]]:
        while line := await self.line():
            yield json.loads(line)

    def close(self) -> None:
        with suppress(OSError):
            self._connection.interrupt()
        self._threads.shutdown()
        self._connection.close()


async def ask(command: str, arguments: dict[str, Any] | None = None) -> dict[str, Any]:
    with closing(Link()) as link:
        return await link.ask(command, arguments or {})
