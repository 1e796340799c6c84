"""The server: its port, its life, and the browser that shows it."""

import asyncio
import os
import socket
import threading
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import uvicorn

from saykey.desktop.system import system
from saykey.errors import SaykeyError
from saykey.web.access import LOOPBACK, Access
from saykey.web.protocol import LONGEST_FRAME
from saykey.web.routes import routes
from saykey.web.v1.routes import api

# Browsers remember choices and the leave to record for each port apart.
USUAL_PORT = 7295
_MAX_CONNECTIONS = 128
_GOODBYE_S = 3


def _listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        reason = os.strerror(error.errno) if error.errno else error
        raise SaykeyError(f"Can't listen on port {port}: {reason}. Choose another with --port.") from None


class _Uvicorn(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, ending: asyncio.Event) -> None:
        super().__init__(config)
        self._ending = ending

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # Uploads then answer with the words that they have, before uvicorn cuts them off.
        self._ending.set()
        await super().shutdown(sockets)


class Server:
    def __init__(self, port: int | None, fixed_token: str | None, linger_s: float | None = None) -> None:
        """With `linger_s`, it ends that long after its last tab, stream or call of the API."""
        self._listener = _listen(port)
        self.access = Access(self._listener.getsockname()[1], fixed_token)
        self._linger_s = linger_s
        self._users = 0
        self._deadline: asyncio.TimerHandle | None = None
        ending = asyncio.Event()
        config = uvicorn.Config(
            self.access.guard(routes(self.access, self._in_use), api(self.access, self._in_use, ending)),
            ws="websockets-sansio",
            # Frames up to this size get a proper error. Longer ones are not even read.
            ws_max_size=4 * LONGEST_FRAME,
            # A client that is being held back can't answer a ping in time.
            ws_ping_interval=None,
            ws_per_message_deflate=False,
            lifespan="off",
            proxy_headers=False,
            server_header=False,
            limit_concurrency=_MAX_CONNECTIONS,
            timeout_graceful_shutdown=_GOODBYE_S,
            # Below this level uvicorn logs addresses, which hold the token.
            log_config=None,
            log_level="error",
            access_log=False,
        )
        self._uvicorn = _Uvicorn(config, ending)

    async def serve(self) -> None:
        self.linger()
        await self._uvicorn.serve([self._listener])

    def end(self) -> None:
        self._uvicorn.should_exit = True

    def linger(self) -> None:
        """Start the wait for the end afresh."""
        if self._deadline:
            self._deadline.cancel()
        if self._linger_s is not None and not self._users:
            self._deadline = asyncio.get_running_loop().call_later(self._linger_s, self.end)

    def show(self, view: str, on_failure: Callable[[], None]) -> None:
        def browse() -> None:
            address = f"{self.access.address_for_browser()}#{view}"
            # Only the tray's server, which lingers, runs inside the daemon's service.
            is_open = self._linger_s is not None and system.open_outside_service(address)
            if not (is_open or webbrowser.open(address)):
                on_failure()

        # Looked for first: a thread that comes while another is still looking finds none.
        with suppress(webbrowser.Error):
            webbrowser.get()
        # Some browsers are waited for until they close.
        threading.Thread(target=browse, daemon=True).start()

    @contextmanager
    def _in_use(self) -> Iterator[None]:
        self._users += 1
        self.linger()
        try:
            yield
        finally:
            self._users -= 1
            self.linger()
