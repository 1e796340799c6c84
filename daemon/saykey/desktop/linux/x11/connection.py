"""One connection to the X server, read by the event loop."""

import asyncio
import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from Xlib import X, Xatom
from Xlib.display import Display
from Xlib.error import ConnectionClosedError, DisplayError, XauthError, XError, xerror_class
from Xlib.xobject.drawable import Window

from saykey.desktop.interfaces import DesktopError

log = logging.getLogger(__name__)

# python-xlib builds the fields of events and replies at run time.
Event = Any
Handler = Callable[[Event], None]

EXTENSIONS = ("XTEST", "XInputExtension", "XKEYBOARD")


class ConnectionLost(DesktopError):
    def __init__(self) -> None:
        super().__init__("The connection to the X display is gone. Start Saykey again from your desktop.")


def open_display() -> Display:
    name = os.environ.get("DISPLAY")
    if not name:
        raise DesktopError("There is no display: DISPLAY is not set. Start Saykey from your desktop.")
    try:
        # Without the prefix, python-xlib goes on to try a local display over TCP.
        display = Display(f"unix/{name}" if name.startswith(":") else name)
    except (DisplayError, ConnectionClosedError, XauthError, OSError, OverflowError) as error:
        raise DesktopError(
            f"Can't open the X display {name}. Start Saykey from a desktop, or check DISPLAY and XAUTHORITY."
        ) from error
    # python-xlib's RANDR module files its errors under core error codes, and they fail to parse.
    display.display.error_classes.update(xerror_class)
    # Mostly a window that closed while we were talking to it.
    display.set_error_handler(lambda error, _: log.debug("X error: %s", type(error).__name__))
    for extension in EXTENSIONS:
        if not display.query_extension(extension):
            display.close()
            raise DesktopError(
                f"The X display {name} lacks the {extension} extension. Enable it in the server."
            )
    return display


class Connection:
    def __init__(self, display: Display, on_lost: Callable[[], None]) -> None:
        self.display = display
        self.root: Window = self.display.screen().root
        self.is_open = True
        self._clock = self.hidden_window()
        self._on_lost = on_lost
        self._handlers: list[tuple[int, Handler]] = []
        self._loop = asyncio.get_running_loop()
        self._socket = self.display.fileno()
        self._loop.add_reader(self._socket, self.dispatch)

    def on(self, event_type: int, handler: Handler) -> None:
        self._handlers.append((event_type, handler))

    @contextmanager
    def talking(self) -> Iterator[None]:
        """Put it around every use of the display outside an event handler. Never `await` inside."""
        if not self.is_open:
            raise ConnectionLost
        try:
            yield
        except ConnectionClosedError as error:
            self._lose()
            raise ConnectionLost from error
        finally:
            # A round trip takes events off the socket, and the loop's reader would never hear of them.
            self._loop.call_soon(self.dispatch)

    @contextmanager
    def server_grabbed(self) -> Iterator[None]:
        """The server serves no other client meanwhile."""
        self.display.grab_server()
        try:
            yield
        finally:
            self.display.ungrab_server()
            self.display.sync()

    def dispatch(self) -> None:
        """Send what is waiting to go, and handle every event that has come."""
        try:
            while self.is_open:
                if self.display.display.event_queue or self.display.pending_events():
                    self._handle(self.display.next_event())
                elif self.display.display.data_send:
                    self.display.sync()
                else:
                    return
        except (ConnectionClosedError, ConnectionLost):
            self._lose()

    @contextmanager
    def expecting(self, event_type: int, matches: Callable[[Event], bool]) -> Iterator[asyncio.Queue[Event]]:
        """Collects the matching events that come while it is open."""
        events: asyncio.Queue[Event] = asyncio.Queue()

        def collect(event: Event) -> None:
            if matches(event):
                events.put_nowait(event)

        self.on(event_type, collect)
        try:
            yield events
        finally:
            self._handlers.remove((event_type, collect))

    def atom(self, name: str) -> int:
        return self.display.get_atom(name)

    def window(self, window_id: int) -> Window:
        return self.display.create_resource_object("window", window_id)

    def is_same_client(self, first: int, second: int) -> bool:
        """Whether two windows were made on one connection."""
        return not (first ^ second) & ~self.display.display.info.resource_id_mask

    def hidden_window(self) -> Window:
        return self.root.create_window(0, 0, 1, 1, 0, 0, X.InputOnly, event_mask=X.PropertyChangeMask)

    def server_time(self) -> int:
        """In milliseconds. The server tells it only in events, such as that of a changed property."""
        self._clock.change_property(Xatom.WM_NAME, Xatom.STRING, 8, b"")
        self.display.sync()
        events: Iterator[Event] = reversed(self.display.display.event_queue)
        return int(next(e.time for e in events if e.type == X.PropertyNotify and e.window == self._clock))

    def close(self) -> None:
        if self.is_open:
            self.is_open = False
            self._loop.remove_reader(self._socket)
            with suppress(ConnectionClosedError):
                self.display.sync()
                self.display.close()

    def _handle(self, event: Event) -> None:
        for event_type, handler in list(self._handlers):
            if event_type == event.type:
                try:
                    handler(event)
                except (ConnectionClosedError, ConnectionLost):
                    raise
                except XError as error:
                    log.debug("X error: %s", type(error).__name__)
                except Exception:
                    # The events queued behind this one may hold the hotkey's release.
                    log.exception("An X event could not be handled")

    def _lose(self) -> None:
        if self.is_open:
            self.is_open = False
            self._loop.remove_reader(self._socket)
            self._loop.call_soon(self._on_lost)
