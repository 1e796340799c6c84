"""The X11 back ends, on one connection."""

from collections.abc import Callable

from Xlib.ext import randr

from saykey.desktop.linux.x11.clipboard import X11Clipboard
from saykey.desktop.linux.x11.connection import Connection
from saykey.desktop.linux.x11.crash_restore import CrashRestore
from saykey.desktop.linux.x11.focus import X11Focus
from saykey.desktop.linux.x11.grabs import Grabs
from saykey.desktop.linux.x11.hotkeys import X11Hotkeys, share_grabbed_keys
from saykey.desktop.linux.x11.keyboard import Keyboard
from saykey.desktop.linux.x11.spare_keys import SpareKeys
from saykey.desktop.linux.x11.typist import X11Typist
from saykey.desktop.linux.x11.wire import Wire


class X11Backends:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        wire, grabs, crash_restore = Wire(connection.display), Grabs(connection), CrashRestore()
        keyboard = Keyboard(connection, wire, grabs, crash_restore)
        self.hotkeys = X11Hotkeys(connection, wire, keyboard, grabs)
        self.translate_hotkeys = X11Hotkeys(connection, wire, keyboard, grabs)
        share_grabbed_keys(connection, keyboard, [self.hotkeys, self.translate_hotkeys])
        self.focus = X11Focus(connection)
        self.clipboard = X11Clipboard(connection)
        self.typist = X11Typist(
            connection, keyboard, SpareKeys(wire, crash_restore), self.clipboard, self.focus, crash_restore
        )
        self.is_xwayland = _is_xwayland(connection)
        connection.display.sync()

    async def close(self) -> None:
        self.hotkeys.close()
        self.translate_hotkeys.close()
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
