"""Desktop notifications, through org.freedesktop.Notifications."""

import html
import logging
import time

from saykey.desktop.linux.freedesktop.bus import Bus, Remote
from saykey.desktop.linux.freedesktop.objects import BusError, sendable

log = logging.getLogger(__name__)

SERVER = Remote(
    "org.freedesktop.Notifications", "/org/freedesktop/Notifications", "org.freedesktop.Notifications"
)
MAX_NOTICES = 16
# At login the server may start after Saykey. A notice older than this would only confuse.
MAX_WAIT_S = 60.0
SERVER_DECIDES_EXPIRY = -1


class BusNotifier:
    """A notice replaces the last one that had the same summary."""

    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._waiting: dict[str, tuple[str, float]] = {}
        self._shown: dict[str, int] = {}
        self._watching = False
        self._sending = False
        self._absence_logged = False

    def notify(self, summary: str, body: str = "") -> None:
        self._waiting[sendable(summary)] = (sendable(body), time.monotonic() + MAX_WAIT_S)
        if len(self._waiting) > MAX_NOTICES:
            del self._waiting[next(iter(self._waiting))]
        if not self._watching:
            self._watching = True
            self._bus.watch_name(SERVER.name, self._on_server)
        self._send_soon()

    def _on_server(self, owner: str | None) -> None:
        # To a new server the old ids would mean other programs' notices.
        self._shown.clear()
        if owner:
            self._send_soon()

    def _send_soon(self) -> None:
        if self._waiting and not self._sending:
            self._sending = True
            self._bus.spawn(self._send_waiting())

    async def _send_waiting(self) -> None:
        try:
            while self._waiting:
                server = self._bus.owner(SERVER.name)
                try:
                    await self._send_oldest()
                    self._absence_logged = False
                except BusError as error:
                    if not self._absence_logged:
                        log.info("Notifications can't be shown for now. %s", error)
                    self._absence_logged = True
                    if self._bus.owner(SERVER.name) in (server, None):
                        return
        finally:
            self._sending = False

    async def _send_oldest(self) -> None:
        (capabilities,) = await self._bus.call(SERVER, "GetCapabilities", returns="as", autostart=True)
        summary = next(iter(self._waiting))
        body, deadline = self._waiting.pop(summary)
        if time.monotonic() > deadline:
            return
        # A server without markup would show the escapes themselves. A summary is never markup.
        if "body-markup" in capabilities:
            body = html.escape(body, quote=False)
        notice = ("Saykey", self._shown.pop(summary, 0), "audio-input-microphone", summary, body)
        (self._shown[summary],) = await self._bus.call(
            SERVER, "Notify", "susssasa{sv}i", *notice, [], {}, SERVER_DECIDES_EXPIRY, returns="u"
        )
        if len(self._shown) > MAX_NOTICES:
            del self._shown[next(iter(self._shown))]
