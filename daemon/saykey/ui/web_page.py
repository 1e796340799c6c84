"""Opens the web page from the tray. Its server is a child that ends by itself, or with the daemon."""

from contextlib import suppress

from saykey.child import Child
from saykey.errors import SaykeyError
from saykey.events import Events

LINGER_S = 180


class WebPage:
    def __init__(self, events: Events) -> None:
        self._events = events
        self._server: Child | None = None

    async def open(self, view: str) -> None:
        """The call that starts the server lasts as long as it does."""
        if self._server:
            self._server.send(view)
            return
        self._server = server = Child("saykey.web.from_tray", str(LINGER_S))
        server.send(view)
        try:
            with suppress(OSError):
                async for problem in server.messages(str):
                    self._events.notify("Settings", problem)
        finally:
            self._server = None
            server.close()
        if server.status != 0:
            raise SaykeyError("The settings page ended unexpectedly. `saykey web` shows why.")
