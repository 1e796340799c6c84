"""The input methods that have registered with the X server."""

import asyncio
from contextlib import suppress
from typing import cast

from Xlib import X
from Xlib.protocol.event import ClientMessage
from Xlib.xobject.drawable import Window

from saykey.desktop.linux.x11.connection import Connection, ConnectionLost

WAKE_PAUSES_S = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6, 3.2)


class XimServers:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._waking: asyncio.Task[None] | None = None

    def names(self) -> set[str]:
        with self._connection.talking():
            return set(self._windows())

    def start_waking_fcitx(self) -> None:
        """On a busy machine, Fcitx 5 can miss that keys have come, and hold them until its next X event.

        Nothing shows whether or when that happens, so it is sent a few empty messages.
        """
        self.stop_waking()
        self._waking = asyncio.create_task(self._wake_fcitx())

    def stop_waking(self) -> None:
        if self._waking:
            self._waking.cancel()

    async def _wake_fcitx(self) -> None:
        with suppress(ConnectionLost):
            for pause_s in WAKE_PAUSES_S:
                await asyncio.sleep(pause_s)
                with self._connection.talking():
                    windows = self._windows()
                    if not (fcitx := windows.get("fcitx") or windows.get("fcitx5")):
                        return
                    wake = self._connection.atom("_SAYKEY_WAKE")
                    fcitx.send_event(ClientMessage(window=fcitx, client_type=wake, data=(32, [0] * 5)))

    def _windows(self) -> dict[str, Window]:
        connection, display = self._connection, self._connection.display
        listed = connection.root.get_full_property(connection.atom("XIM_SERVERS"), X.AnyPropertyType)
        return {
            display.get_atom_name(selection).removeprefix("@server=").lower(): cast(Window, owner)
            for selection in (listed.value if listed else ())
            # One that has crashed is still listed.
            if (owner := display.get_selection_owner(selection))
        }
