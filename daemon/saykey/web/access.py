"""Who may use the server: this machine, this page or a client of the API, and only with a token."""

import re
import secrets
import time

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from saykey.desktop.system import system

LOOPBACK = "127.0.0.1"
_TICKET_S = 120
# The last two are asked for by a client whose base URL lacks /v1, and the API tells it so.
_API = re.compile(r"/+(v1|audio|models)(/|$)")


class Access:
    """There is no cookie, as browsers would send it to every other port of this host too.

    The page's token is new at each start, since it stays in the browser's history and opens the user's
    history and settings. A fixed token is handed to other programs, so it only gets audio transcribed.
    """

    def __init__(self, port: int, fixed_token: str | None = None) -> None:
        self._fixed_token = fixed_token
        self.token = secrets.token_urlsafe(24)
        self.address = f"http://{LOOPBACK}:{port}/?token={self.token}"
        # Modules import one another by relative address, which keeps a path but drops a query.
        self.files = f"/files/{self.token}"
        self._port = port
        self._hosts = [host if port == 80 else f"{host}:{port}" for host in (LOOPBACK, "localhost")]
        self._tickets: dict[str, float] = {}

    def address_for_browser(self) -> str:
        """Other users can read a browser's command line, so this one works once, and soon only."""
        ticket = secrets.token_urlsafe(24)
        self._tickets[ticket] = time.monotonic() + _TICKET_S
        return f"http://{LOOPBACK}:{self._port}/?ticket={ticket}"

    def may_transcribe(self, given: str) -> bool:
        return any(_is_same(given, token) for token in (self.token, self._fixed_token) if token)

    def guard(self, page: ASGIApp, api: ASGIApp) -> ASGIApp:
        """Stands before everything that is served. The API takes any origin, and checks its bearer key."""

        async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
            async def send_with_headers(message: Message) -> None:
                if message["type"] == "http.response.start":
                    MutableHeaders(scope=message).update(self._headers())
                await send(message)

            request = HTTPConnection(scope)
            if scope["type"] == "http" and _API.match(scope["path"]) and self._is_own_host(request):
                await api(scope, receive, send_with_headers)
                return
            answer = self._answer_instead(request)
            if answer and scope["type"] == "websocket":
                await send({"type": "websocket.close"})  # Before the handshake, this is a 403.
            else:
                await (answer or page)(scope, receive, send_with_headers)

        return guarded

    def _headers(self) -> dict[str, str]:
        sockets = " ".join(f"ws://{host}" for host in self._hosts)
        return {
            "Content-Security-Policy": (
                f"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
                f"connect-src 'self' {sockets}; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
            ),
            "Referrer-Policy": "no-referrer",
            "Cache-Control": "no-store",
            "X-Content-Type-Options": "nosniff",
            "Cross-Origin-Opener-Policy": "same-origin",
            "Cross-Origin-Resource-Policy": "same-origin",
        }

    def _is_own_host(self, request: HTTPConnection) -> bool:
        return request.headers.get("host") in self._hosts

    def _answer_instead(self, request: HTTPConnection) -> Response | None:
        """None lets the request through."""
        own_origins = (None, *(f"http://{each}" for each in self._hosts))
        if not self._is_own_host(request) or request.headers.get("origin") not in own_origins:
            return PlainTextResponse("Saykey answers only its own page, on this machine.", 403)
        path: str = request.scope["path"]
        given = path.split("/")[2] if path.startswith("/files/") else request.query_params.get("token", "")
        if _is_same(given, self.token) or (path == "/ws" and self.may_transcribe(given)):
            return None
        if request.scope["type"] == "http" and self._redeem(request):
            return RedirectResponse(f"/?token={self.token}", 303)
        return PlainTextResponse(
            "This address is incomplete or out of date. Choose Settings in Saykey's tray menu, "
            "or use the address that `saykey web` prints.",
            403,
        )

    def _redeem(self, request: HTTPConnection) -> bool:
        ticket = request.query_params.get("ticket", "")
        if ticket not in self._tickets or not request.client:
            return False
        if system.is_another_users(request.client.port, self._port):
            return False
        return time.monotonic() < self._tickets.pop(ticket)


def _is_same(given: str, token: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), token.encode())
