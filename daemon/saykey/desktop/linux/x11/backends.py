"""The X11 back ends, on one connection."""

from collections.abc import Callable

from Xlib.ext import randr

from saykey.desktop.linux.x11.clipboard import X11Clipboard
from saykey.desktop.linux.x11.connection import Connection
from saykey.desktop.linux.x11.crash_restore import CrashRestore
from saykey.desktop.linux.x11.focus import X11Focus
from saykey.desktop.linux.x11.grabs import Grabs
from saykey.desktop.linux.x11.hotkeys import X11Hotkeys
from saykey.desktop.linux.x11.keyboard import X11Keyboard
from saykey.desktop.linux.x11.spare_keys import SpareKeys
from saykey.desktop.linux.x11.wire import Wire
from saykey.desktop.linux.x11.xtest import XTest
from saykey.desktop.typist import KeyboardTypist


class X11Backends:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        wire, grabs, crash_restore = Wire(connection.display), Grabs(connection), CrashRestore()
        xtest = XTest(connection, wire, grabs, crash_restore)
        self.hotkeys = X11Hotkeys(connection, wire, xtest, grabs)
        self.focus = X11Focus(connection)
        self.clipboard = X11Clipboard(connection, self.focus)
        keyboard = X11Keyboard(connection, xtest, SpareKeys(wire, crash_restore), self.focus, crash_restore)
        self.typist = KeyboardTypist(keyboard, self.clipboard)
        self.is_xwayland = _is_xwayland(connection)
        connection.display.sync()

    async def close(self) -> None:
        self.hotkeys.close()
        try:
            await self.typist.close()
        finally:
            self._connection.close()


def _is_xwayland(connection: Connection) -> bool:
    display = connection.display
    if display.query_extension("XWAYLAND"):
        return True
    if not display.has_extension("RANDR"):
        return False
    # Before version 23.1, only the names of its monitors tell.
    screen = randr.get_screen_resources_current(connection.root)
    names = (
        display.xrandr_get_output_info(output, screen.config_timestamp).name for output in screen.outputs
    )
    return any(name.startswith("XWAYLAND") for name in names)


def open_x11(on_lost: Callable[[], None]) -> X11Backends:
    """Call on the running loop. `on_lost` is called once if the connection dies later."""
    connection = Connection(on_lost)
    with connection.talking():
        return X11Backends(connection)
