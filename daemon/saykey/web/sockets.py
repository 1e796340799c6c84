"""The page's WebSockets, and how each one ends."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path
from subprocess import PIPE
from tempfile import TemporaryFile

from starlette.websockets import WebSocket, WebSocketDisconnect, WebSocketState

from saykey import child
from saykey.errors import SaykeyError
from saykey.events import first_of
from saykey.web.link import Link, ask

_REFUSED = 1008
_benchmarking = asyncio.Lock()


@asynccontextmanager
async def conversation(socket: WebSocket) -> AsyncIterator[None]:
    """A SaykeyError becomes the last message."""
    await socket.accept()
    with suppress(WebSocketDisconnect):
        try:
            yield
        except SaykeyError as error:
            await socket.send_json({"type": "error", "message": str(error)})
            await socket.close(_REFUSED)
        else:
            if socket.client_state is WebSocketState.CONNECTED:
                await socket.close()


async def hung_up(socket: WebSocket) -> None:
    while (await socket.receive())["type"] != "websocket.disconnect":
        pass


async def relay(socket: WebSocket, command: str, **arguments: object) -> None:
    """Pass on the events that follow `command`, for as long as both ends stay."""

    async def pass_on(link: Link) -> None:
        await link.ask(command, arguments)
        async for event in link.events():
            await socket.send_json(event)

    async with conversation(socket):
        with closing(Link()) as link:
            await first_of(pass_on(link), hung_up(socket))


async def benchmark(socket: WebSocket) -> None:
    """Runs `saykey bench` for the page, one at a time."""
    async with conversation(socket):
        if _benchmarking.locked():
            raise SaykeyError("The benchmark is running already, in another tab.")
        async with _benchmarking:
            await first_of(_run_bench(socket), hung_up(socket))


async def _run_bench(socket: WebSocket) -> None:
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
