"""Everything that is served."""

import mimetypes
from collections.abc import Callable
from contextlib import AbstractContextManager
from importlib.resources import files
from typing import Any

import msgspec
from fastapi import FastAPI, HTTPException, Request, WebSocket
from fastapi.responses import HTMLResponse, JSONResponse, Response
from fastapi.staticfiles import StaticFiles

from saykey.control.client import NoDaemon
from saykey.errors import SaykeyError
from saykey.web import page, protocol
from saykey.web.access import Access
from saykey.web.sockets import benchmark, relay

_LONGEST_BODY = 64 * 1024


def routes(access: Access, in_use: Callable[[], AbstractContextManager[None]]) -> FastAPI:
    app = FastAPI(openapi_url=None)
    # Windows' registry may call a script plain text, which a browser then refuses to run.
    for suffix, kind in {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}.items():
        mimetypes.add_type(kind, suffix)
    app.mount(access.files, StaticFiles(packages=[("saykey.web", "static")]))

    @app.exception_handler(SaykeyError)
    async def explain(_: Request, error: SaykeyError) -> Response:
        return JSONResponse({"error": str(error)}, 503 if isinstance(error, NoDaemon) else 400)

    @app.get("/")
    def index() -> Response:
        html = files("saykey.web").joinpath("static/index.html").read_text(encoding="utf-8")
        return HTMLResponse(html.replace("{files}", access.files))

    @app.post("/api/{command}")
    async def ask(command: str, request: Request) -> Response:
        if command not in page.COMMANDS:
            raise HTTPException(404)
        return JSONResponse(await page.answer(command, await _arguments(request)))

    @app.websocket("/ws")
    async def stream(socket: WebSocket) -> None:
        with in_use():
            await protocol.transcribe(socket)

    @app.websocket("/events")
    async def events(socket: WebSocket) -> None:
        with in_use():
            await relay(socket, "follow", changes=True)

    @app.websocket("/meter")
    async def meter(socket: WebSocket) -> None:
        await relay(socket, "meter")

    app.add_api_websocket_route("/bench", benchmark)
    return app


async def _arguments(request: Request) -> dict[str, Any]:
    body = b""
    async for piece in request.stream():
        if len(body := body + piece) > _LONGEST_BODY:
            raise SaykeyError(f"The page can send {_LONGEST_BODY // 1024} KiB at most. Edit config.toml.")
    try:
        return msgspec.json.decode(body or b"{}", type=dict[str, Any])
    except (ValueError, RecursionError):
        raise SaykeyError("Send one JSON object.") from None
