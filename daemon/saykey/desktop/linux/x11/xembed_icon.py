"""The icon in an XEmbed tray, through pystray. It has no menu. Importing this needs a display."""

import asyncio
import contextlib
import logging
import os
import threading

from PIL import Image
from Xlib import X, error

from saykey.desktop.icons import icon_image
from saykey.desktop.interfaces import TrayState, TrayView

# With PyGObject installed pystray would choose a back end that makes a second StatusNotifierItem.
os.environ["PYSTRAY_BACKEND"] = "xorg"
from pystray import Menu, MenuItem, _xorg

# It logs a traceback whenever a tray goes away.
logging.getLogger("pystray").setLevel(logging.CRITICAL)

ICON_SIZE = 64
# pystray drops the alpha channel.
BACKGROUND = "#2b2d31"
MAX_TITLE = 127
PLAIN_PUNCTUATION = str.maketrans({"…": "...", "—": "-", "–": "-", "’": "'"})


class XEmbedIcon(_xorg.Icon):  # type: ignore[misc]
    """Driven by the event loop: pystray's own threads share one X connection, and at times stall.

    It stays with the tray that it first docked in, which is `host`.
    """

    def __init__(self, host: int, view: TrayView) -> None:
        self.host = host
        self._loop = asyncio.get_running_loop()
        self._state: TrayState | None = None
        click = MenuItem("Saykey", lambda: self._loop.call_soon(self._view.on_click), default=True)
        super().__init__("saykey", title="Saykey", menu=Menu(click))
        self._thread = threading.current_thread()
        # pystray handles clicks but never asks for them, so it would hear only those that a tray forwards.
        self._window.change_attributes(event_mask=X.ExposureMask | X.StructureNotifyMask | X.ButtonPressMask)
        self._display.set_error_handler(lambda *_: None)
        self._descriptor: int | None = self._display.fileno()
        self._loop.add_reader(self._display.fileno(), lambda: self.show(self._view))
        self.show(view)

    def show(self, view: TrayView) -> None:
        self._view = view
        if self._descriptor is None:
            return
        try:
            if view.state != self._state:
                self._state = view.state
                ground = Image.new("RGBA", (ICON_SIZE, ICON_SIZE), BACKGROUND)
                self.icon = Image.alpha_composite(ground, icon_image(view.state, ICON_SIZE))
            self.visible = True
            title = view.tooltip[:MAX_TITLE].translate(PLAIN_PUNCTUATION)
            self.title = title.encode("latin-1", "replace").decode("latin-1")
            self._handle_events()
        except (error.ConnectionClosedError, error.XError, OSError):
            self.close()

    def close(self) -> None:
        descriptor, self._descriptor = self._descriptor, None
        if descriptor is not None:
            self._loop.remove_reader(descriptor)
            with contextlib.suppress(error.ConnectionClosedError, OSError):
                self._window.destroy()
                self._display.sync()
                self._display.close()

    def _handle_events(self) -> None:
        self._display.flush()
        while self._display.pending_events():
            event = self._display.next_event()
            if event.type in (X.ButtonPress, X.ConfigureNotify, X.Expose):
                self._message_handlers[event.type](event)
                self._display.flush()

    def _dock_window(self) -> None:
        # pystray asks again at each new picture, and some trays then make room again.
        if not self._systray_manager:
            super()._dock_window()

    def __del__(self) -> None:
        """pystray's own would close the connection a second time."""
