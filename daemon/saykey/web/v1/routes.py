"""The API's paths, and who may use them."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, suppress
from dataclasses import dataclass

from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, StreamingResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from saykey.errors import SaykeyError
from saykey.events import first_of, log_bug, within
from saykey.web.access import Access
from saykey.web.v1 import models
from saykey.web.v1.errors import ApiError
from saykey.web.v1.form import check_size, read_form
from saykey.web.v1.responses import response_for, server_sent_events
from saykey.web.v1.transcription import Transcription

# Half of the daemon's streams. Each is held in memory.
MAX_UPLOADS = 4
_DISCARDING_S = 10
_TASKS = {"transcriptions": "transcribe", "translations": "translate"}
_WRONG_KEY = (
    "Send Saykey's token as the API key: `Authorization: Bearer TOKEN`. It is in the address that "
    "`saykey web` prints, or in the token file. `saykey web --new-token` makes one that stays the same."
)
_PATHS = "POST /v1/audio/transcriptions, POST /v1/audio/translations and GET /v1/models"


def api(access: Access, in_use: Callable[[], AbstractContextManager[None]], ending: asyncio.Event) -> ASGIApp:
    """Any origin will do: a browser never sends the key by itself, so a site that lacks it gets a 401."""
    return CORSMiddleware(
        _discarding_unread(_Api(access, in_use, ending)),
        allow_origins=["*"],
        allow_methods=["GET", "POST"],
        allow_headers=["*"],
        allow_private_network=True,
        expose_headers=["Retry-After", "Saykey-Warning"],
    )


@dataclass
class _Api:
    access: Access
    in_use: Callable[[], AbstractContextManager[None]]
    ending: asyncio.Event
    _uploads: int = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        try:
            scheme, _, key = request.headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not self.access.may_transcribe(key.strip()):
                raise ApiError(401, "invalid_api_key", _WRONG_KEY)
            with self.in_use(), suppress(ClientDisconnect):
                await self._route(request, send)
        except SaykeyError as error:
            await ApiError.of(error).response()(scope, receive, send)
        except Exception as error:
            # The server would log its message, which may quote what was said.
            log_bug(error)
            failure = ApiError(500, "internal_error", "Saykey failed. The output of `saykey web` says where.")
            with suppress(RuntimeError):  # The response has begun.
                await failure.response()(scope, receive, send)

    async def _route(self, request: Request, send: Send) -> None:
        path: str = request.scope["path"]
        # A base URL that ends in a slash often leads to two.
        match request.method, *filter(None, path.split("/")):
            case "POST", "v1", "audio", kind if kind in _TASKS:
                await self._upload(request, send, _TASKS[kind])
                return
            case "GET", "v1", "models":
                found = await models.listing()
            case "GET", "v1", "models", *_:
                found = await models.retrieve(path.partition("models/")[2].removesuffix("/"))
            case _:
                message = f"Unknown URL: {request.method} {path[:80]}. Saykey serves {_PATHS}."
                raise ApiError(404, "unknown_url", message)
        await JSONResponse(found)(request.scope, request.receive, send)

    async def _upload(self, request: Request, send: Send, task: str) -> None:
        check_size(int(request.headers.get("content-length", 0)))
        if self._uploads >= MAX_UPLOADS:
            message = f"Saykey takes {MAX_UPLOADS} uploads at a time. Wait for one to end."
            raise ApiError(429, "rate_limit_exceeded", message)
        self._uploads += 1
        try:
            with closing(Transcription(*await read_form(request), task, self.ending)) as work:
                await first_of(_answer(work, request, send), _hung_up(request.receive))
        finally:
            self._uploads -= 1


async def _answer(work: Transcription, request: Request, send: Send) -> None:
    await work.start()
    if work.form.stream:
        events = StreamingResponse(server_sent_events(work), media_type="text/event-stream")
        await events.stream_response(send)
        return
    async for _ in work.run():
        pass
    response = await asyncio.to_thread(response_for, work)
    await response(request.scope, request.receive, send)


async def _hung_up(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


def _discarding_unread(app: ASGIApp) -> ASGIApp:
    """Reads the rest of a refused upload, or most clients would see a broken pipe and not the refusal."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        has_more = True

        async def receive_noting_end() -> Message:
            nonlocal has_more
            message = await receive()
            has_more = message.get("more_body", False)
            return message

        async def discard() -> None:
            while has_more:
                await receive_noting_end()

        async def send_then_discard(message: Message) -> None:
            if message["type"] == "http.response.body" and not message.get("more_body") and has_more:
                await send({**message, "more_body": True})
                await within(_DISCARDING_S, discard())
                message = {"type": "http.response.body"}
            await send(message)

        # As it ends, the server cancels a request that has stalled, and would log a traceback for that.
        with suppress(asyncio.CancelledError):
            await app(scope, receive_noting_end, send_then_discard)

    return serve
