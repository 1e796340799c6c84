"""The input methods that have registered with the X server, and what they do to fast keys."""

import asyncio
from contextlib import suppress
from typing import cast

from Xlib import X
from Xlib.error import XError
from Xlib.protocol.event import ClientMessage
from Xlib.xobject.drawable import Window

from saykey.desktop.linux.freedesktop.input_methods import FCITX_XIM_NAMES
from saykey.desktop.linux.x11.connection import Connection, ConnectionLost
from saykey.desktop.linux.x11.focus import X11Focus

# Often at first, as borrowed keys may soon be given back.
WAKE_PAUSES_S = (0.05,) * 10 + (0.25,) * 22


class XimServers:
    def __init__(self, connection: Connection, focus: X11Focus) -> None:
        self._connection = connection
        self._focus = focus
        self._waking: asyncio.Task[None] | None = None

    def names(self) -> set[str]:
        with self._connection.talking():
            return set(self._windows())

    def may_jumble_keys(self) -> bool:
        """IBus can drop and reorder fast keys that reach it by XIM, even with a plain layout."""
        connection = self._connection
        with connection.talking():
            if "ibus" not in self._windows() or not (focused := self._focus.current()):
                return False
            return any(
                connection.is_same_client(window.id, focused.id) and _is_xim_connection(window)
                for window in connection.root.query_tree().children
            )

    def start_waking_fcitx(self) -> None:
        """Sends Fcitx empty messages for a few seconds.

        On a busy machine, Fcitx 5 can hold keys until its next X event, and nothing shows when it does.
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
                    if not (fcitx := next(filter(None, map(windows.get, FCITX_XIM_NAMES)), None)):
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


def _is_xim_connection(window: Window) -> bool:
    """Xlib talks to an input method through a window of one pixel with a border. Nothing else marks it."""
    with suppress(XError):
        shape = window.get_geometry()
        return (shape.x, shape.y, shape.width, shape.height, shape.border_width) == (0, 0, 1, 1, 1)
    return False
