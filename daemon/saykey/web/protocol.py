"""/ws: audio in, words out. docs/protocol.md is its promise."""

import asyncio
from contextlib import closing
from typing import Literal

import msgspec
from msgspec import Struct
from starlette.websockets import WebSocket, WebSocketDisconnect

from saykey.control.frames import as_frame
from saykey.errors import SaykeyError
from saykey.events import first_of
from saykey.web.link import Link
from saykey.web.sockets import conversation, hung_up

LONGEST_FRAME = 4 << 20
LONGEST_TEXT = 4096
_FIRST_MESSAGE_S = 60
_PIECE = 1 << 16


class _Opening(Struct, forbid_unknown_fields=True, omit_defaults=True):
    model: str | None = None
    language: str | list[str] | None = None
    silence: float | None = None


class _Stop(Struct):
    type: Literal["stop"]


async def transcribe(socket: WebSocket) -> None:
    async with conversation(socket):
        opening = await _opening(socket)
        with closing(Link()) as link:
            await link.ask("stream", msgspec.to_builtins(opening))
            # A client's mistake is told after the words of the audio that came before it.
            mistakes: list[SaykeyError] = []
            await first_of(_words_out(socket, link, mistakes), _audio_in(socket, link, mistakes))


async def _receive(socket: WebSocket) -> str | bytes:
    message = await socket.receive()
    if message["type"] == "websocket.disconnect":
        raise WebSocketDisconnect
    text: str | None = message.get("text")
    if text is None:
        return message["bytes"] or b""
    if len(text) > LONGEST_TEXT:
        raise SaykeyError(f"A text message may be {LONGEST_TEXT} characters at most.")
    return text


async def _opening(socket: WebSocket) -> _Opening:
    advice = 'The first message must be JSON text, like {"model": "auto", "language": "fr", "silence": 0.8}'
    try:
        first = await asyncio.wait_for(_receive(socket), _FIRST_MESSAGE_S)
        if isinstance(first, bytes):
            raise SaykeyError(f"{advice}. Send {{}} before the audio to take the defaults.")
        return msgspec.json.decode(first, type=_Opening)
    except TimeoutError:
        raise SaykeyError(f"{advice}, within {_FIRST_MESSAGE_S} s.") from None
    except (msgspec.MsgspecError, RecursionError) as error:
        raise SaykeyError(f"{advice}: {str(error)[:200]}") from None


async def _audio_in(socket: WebSocket, link: Link, mistakes: list[SaykeyError]) -> None:
    try:
        await _pass_audio_on(socket, link)
    except SaykeyError as mistake:
        mistakes.append(mistake)
    await link.send(as_frame(b""))
    await hung_up(socket)


async def _pass_audio_on(socket: WebSocket, link: Link) -> None:
    while isinstance(message := await _receive(socket), bytes):
        if len(message) > LONGEST_FRAME:
            raise SaykeyError(f"A frame may be {LONGEST_FRAME} bytes at most. Send smaller ones.")
        for start in range(0, len(message), _PIECE):
            await link.send(as_frame(message[start : start + _PIECE]))
    try:
        msgspec.json.decode(message, type=_Stop)
    except (msgspec.MsgspecError, RecursionError):
        raise SaykeyError('After the first message, send binary audio or {"type": "stop"}.') from None


async def _words_out(socket: WebSocket, link: Link, mistakes: list[SaykeyError]) -> None:
    async for event in link.events():
        if event["type"] == "error":
            raise SaykeyError(event["message"])
        if event["type"] == "end":
            if mistakes:
                raise mistakes[0]
            return
        await socket.send_json(event)
    raise SaykeyError("Saykey stopped answering. The last phrase may be missing.")
