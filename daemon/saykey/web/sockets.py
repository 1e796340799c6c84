"""What every WebSocket here has in common: how it ends."""

import asyncio
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager, closing, suppress
from typing import Any

from starlette.websockets import WebSocket, WebSocketDisconnect, WebSocketState

from saykey.errors import SaykeyError
from saykey.web.link import Link

_REFUSED = 1008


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


async def first_of(*work: Coroutine[Any, Any, None]) -> None:
    tasks = [asyncio.create_task(each) for each in work]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in done:
            task.result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def hung_up(socket: WebSocket) -> None:
    while (await socket.receive())["type"] != "websocket.disconnect":
        pass


async def relay(socket: WebSocket, command: str) -> None:
    """Pass on the events that follow `command`, for as long as both ends stay."""

    async def pass_on(link: Link) -> None:
        await link.ask(command, {})
        async for event in link.events():
            await socket.send_json(event)

    async with conversation(socket):
        with closing(Link()) as link:
            await first_of(pass_on(link), hung_up(socket))
