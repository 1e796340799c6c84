"""Runs `saykey bench` for the page, one at a time."""

import asyncio
import sys
from asyncio.subprocess import DEVNULL, PIPE
from contextlib import suppress
from pathlib import Path

from starlette.websockets import WebSocket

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
    bench = await asyncio.create_subprocess_exec(
        sys.executable, "-P", "-m", "saykey", "bench", *flags, stdin=DEVNULL, stdout=PIPE, stderr=PIPE
    )
    assert bench.stdout and bench.stderr
    complaints = asyncio.create_task(bench.stderr.read())
    try:
        async for line in bench.stdout:
            await socket.send_text(line.decode())
        if await bench.wait():
            last = (await complaints).decode(errors="replace").strip().rpartition("\n")[2]
            raise SaykeyError(last.removeprefix("saykey: ") or "The benchmark failed. Run `saykey bench`.")
    finally:
        complaints.cancel()
        with suppress(ProcessLookupError):
            bench.terminate()
        await bench.wait()
