"""Notices trays of the older XEmbed kind as they come and go."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from Xlib import X

from saykey.desktop.interfaces import DesktopError
from saykey.desktop.linux.x11.connection import Connection, open_display


class XEmbedHosts:
    def __init__(self, on_change: Callable[[], None]) -> None:
        self._on_change = on_change
        self._connection: Connection | None = None

    async def find(self) -> int | None:
        """The window that owns the tray selection. Without an X server there is none."""
        with suppress(DesktopError):
            if not (self._connection and self._connection.is_open):
                # Off the loop, as XWayland may start only now.
                self._connection = Connection(await asyncio.to_thread(open_display), self._on_change)
                for kind in (X.ClientMessage, X.DestroyNotify):
                    self._connection.on(kind, lambda _: self._on_change())
            with self._connection.talking():
                return _watched_host(self._connection)
        return None

    def close(self) -> None:
        if self._connection:
            self._connection.close()


def _watched_host(connection: Connection) -> int | None:
    display = connection.display
    # A new host announces itself to the root window's structure listeners.
    connection.root.change_attributes(event_mask=X.StructureNotifyMask)
    selection = connection.atom(f"_NET_SYSTEM_TRAY_S{display.get_default_screen()}")
    if isinstance(host := display.get_selection_owner(selection), int):  # X.NONE
        return None
    host.change_attributes(event_mask=X.StructureNotifyMask)
    # Asked again, as a host that went just now would send no word of it.
    return int(host.id) if display.get_selection_owner(selection) else None
