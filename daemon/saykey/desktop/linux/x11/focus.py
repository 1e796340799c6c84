"""The window that keys go to."""

from contextlib import suppress

from Xlib import X, Xatom
from Xlib.error import XError
from Xlib.ext import res
from Xlib.protocol.event import ClientMessage
from Xlib.xobject.drawable import Window as XWindow

from saykey.desktop.interfaces import Focus, Window
from saykey.desktop.linux.processes import program_of
from saykey.desktop.linux.x11.connection import Connection, ConnectionLost, Event
from saykey.events import within

# An open menu is among this many of the topmost windows.
_TOPMOST = 16


class X11Focus(Focus):
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._pings = 0

    def current(self) -> Window | None:
        with suppress(ConnectionLost, XError), self._connection.talking():
            if window := self._focused():
                return self._top_level(window)
        return None

    def is_under_another_programs_menu(self) -> bool:
        """Only while talking."""
        with suppress(XError):
            if focused := self._focused():
                menus = filter(self._is_open_menu, self._connection.root.query_tree().children[-_TOPMOST:])
                return any(not self.is_same_program(menu.id, focused.id) for menu in menus)
        return False

    async def has_caught_up(self, window: Window | None, seconds: float) -> bool | None:
        """Wait for a window to handle the events sent so far. None, at once, if it has no way to say."""
        connection = self._connection
        self._pings += 1
        number = self._pings

        def is_answer(event: Event) -> bool:
            return list(event.data[1][:2]) == [ping, number]

        try:
            with connection.talking():
                ping = connection.atom("_NET_WM_PING")
                if not window or ping not in (target := connection.window(window.id)).get_wm_protocols():
                    return None
                # The answer is sent to the root window, whose events we want at no other time.
                connection.root.change_attributes(event_mask=X.SubstructureNotifyMask)
                data = (32, [ping, number, window.id, 0, 0])
                protocols = connection.atom("WM_PROTOCOLS")
                target.send_event(ClientMessage(window=target, client_type=protocols, data=data))
        except XError:
            return None
        try:
            with connection.expecting(X.ClientMessage, is_answer) as answers:
                return await within(seconds, answers.get()) is not None
        finally:
            if number == self._pings:
                with suppress(ConnectionLost), connection.talking():
                    connection.root.change_attributes(event_mask=X.NoEventMask)

    def is_same_program(self, first: int, second: int) -> bool:
        """Whether two windows are one program's. Call it inside `talking`."""
        if self._connection.is_same_client(first, second):
            return True
        # Some toolkits open a second connection for the clipboard.
        return self._pid_of(first) == self._pid_of(second) != 0

    def under_pointer(self) -> XWindow:
        """Call it inside `talking`."""
        window = self._connection.root
        while child := window.query_pointer().child:
            window = child
        return window

    def _is_open_menu(self, window: XWindow) -> bool:
        atom = self._connection.atom
        with suppress(XError):
            kinds = window.get_full_property(atom("_NET_WM_WINDOW_TYPE"), Xatom.ATOM)
            is_menu = kinds is not None and atom("_NET_WM_WINDOW_TYPE_POPUP_MENU") in kinds.value
            return is_menu and window.get_attributes().map_state == X.IsViewable
        return False

    def _pid_of(self, window: int) -> int:
        """The process id that the server has for the window's client, or 0."""
        display = self._connection.display
        if display.has_extension(res.extname):
            with suppress(XError):
                for found in res.query_client_ids(display, [(window, res.LocalClientPIDMask)]).ids:
                    return int(found.value[0])
        return 0

    def _focused(self) -> XWindow | None:
        focus = self._connection.display.get_input_focus().focus
        if focus == X.NONE:
            return None
        if focus not in (X.PointerRoot, self._connection.root):
            return self._connection.window(focus.id)
        # With no window manager, keys go to the window under the pointer.
        return self.under_pointer()

    def _top_level(self, window: XWindow) -> Window:
        # A window manager marks the windows it manages with WM_STATE.
        while not window.get_property(self._connection.atom("WM_STATE"), X.AnyPropertyType, 0, 0):
            parent = window.query_tree().parent
            if parent in (X.NONE, self._connection.root):
                break
            window = parent
        names = window.get_wm_class()
        found = window.get_property(self._connection.atom("_NET_WM_PID"), Xatom.CARDINAL, 0, 1)
        pid = found.value[0] if found and len(found.value) else self._pid_of(window.id)
        return Window(window.id, names[1] if names else "", program_of(pid), pid)
