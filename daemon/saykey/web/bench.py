"""Runs `saykey bench` for the page, one at a time."""

import asyncio
from pathlib import Path
from subprocess import PIPE
from tempfile import TemporaryFile

from starlette.websockets import WebSocket

from saykey import child
from saykey.errors import SaykeyError
from saykey.web.link import ask
from saykey.web.sockets import conversation, first_of, hung_up


class Bench:
    def __init__(self) -> None:
        self._running = asyncio.Lock()

    async def serve(self, socket: WebSocket) -> None:
        async with conversation(socket):
            if self._running.locked():
                raise SaykeyError("The benchmark is running already, in another tab.")
            async with self._running:
                await first_of(_run(socket), hung_up(socket))


async def _run(socket: WebSocket) -> None:
    config = Path((await ask("settings"))["path"])
    flags = ("--json", "--config", str(config)) if config.exists() else ("--json",)
    command = child.python_command("saykey", "bench", *flags)
    with TemporaryFile() as errors, child.spawn(command, stdout=PIPE, stderr=errors) as bench:
        assert bench.stdout
        try:
            while line := await asyncio.to_thread(bench.stdout.readline):
                await socket.send_text(line.decode())
            if await asyncio.to_thread(bench.wait):
                errors.seek(0)
                last = errors.read().decode(errors="replace").strip().rpartition("\n")[2]
                raise SaykeyError(
                    last.removeprefix("saykey: ") or "The benchmark failed. Run `saykey bench`."
                )
        finally:
            bench.terminate()
