"""The X11 back ends, on one connection."""

from collections.abc import Callable

from Xlib.ext import randr

from saykey.desktop.linux.freedesktop.bus import Bus
from saykey.desktop.linux.freedesktop.input_methods import InputMethods
from saykey.desktop.linux.x11.clipboard import X11Clipboard
from saykey.desktop.linux.x11.connection import Connection, open_display
from saykey.desktop.linux.x11.focus import X11Focus
from saykey.desktop.linux.x11.hotkeys import X11Hotkeys
from saykey.desktop.linux.x11.keyboard import X11Keyboard
from saykey.desktop.linux.x11.xim import XimServers
from saykey.desktop.linux.x11.xtest import XTest
from saykey.desktop.typist import Typist


class X11Backends:
    """`on_lost` is called once if the connection dies later."""

    def __init__(self, session: Bus, on_lost: Callable[[], None]) -> None:
        self._connection = connection = Connection(open_display(), on_lost)
        with connection.talking():
            xtest = XTest(connection)
            self.hotkeys = X11Hotkeys(xtest)
            self.focus = X11Focus(connection)
            self.clipboard = X11Clipboard(connection, self.focus)
            self._xtest, xtest.on_user_press = xtest, self._on_user_press
            xim_servers = XimServers(connection, self.focus)
            self.typist = Typist(
                X11Keyboard(xtest, self.focus, xim_servers),
                self.clipboard,
                is_composing=InputMethods(session, xim_servers.names).is_composing,
            )
            self.is_xwayland = _is_xwayland(connection)
            connection.display.sync()

    def _on_user_press(self, code: int) -> None:
        # It may be the start of a paste of the user's own.
        self.clipboard.give_back()
        self.clipboard.late_pastes.note_press(code, self._xtest.keymap)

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
