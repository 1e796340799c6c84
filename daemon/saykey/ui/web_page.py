"""Opens the web page from the tray. Its server is a child that ends by itself, or with the daemon."""

import asyncio
import sys
from asyncio.subprocess import PIPE, Process

from saykey.desktop.interfaces import Notifier
from saykey.errors import SaykeyError

LINGER_S = 180


class WebPage:
    def __init__(self, notifier: Notifier) -> None:
        self._notifier = notifier
        self._server: Process | None = None
        self._starting = asyncio.Lock()

    async def open(self) -> None:
        """The call that starts the server lasts as long as it does."""
        async with self._starting:
            started = self._server is None
            command = (sys.executable, "-P", "-m", "saykey.web.from_tray", str(LINGER_S))
            server = self._server or await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE)
            self._server = server
        assert server.stdin
        server.stdin.write(b"\n")
        if started:
            await self._attend(server)

    async def _attend(self, server: Process) -> None:
        assert server.stdin and server.stdout
        try:
            async for problem in server.stdout:
                self._notifier.notify("Settings", problem.decode(errors="replace").strip())
        finally:
            self._server = None
            server.stdin.close()
        if await server.wait():
            raise SaykeyError("The settings page ended unexpectedly. `saykey web` shows why.")
