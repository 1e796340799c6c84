"""Puts the strip on the active monitor, and sends the screen only what has changed."""

import time

from saykey.desktop.screen import Monitor, Screen
from saykey.ui.overlay.scene import View
from saykey.ui.overlay.strip import Strip

MONITOR_CHECK_S = 0.5
_ABOVE_THE_EDGE = 56


class Presenter:
    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self._strip: Strip | None = None
        self._monitor: Monitor | None = None
        self._checked_at = 0.0
        self._is_wide = False
        self._how_to_finish = ""

    def present(self, view: View | None) -> None:
        if view is None:
            self._screen.hide()
            self._strip, self._is_wide = None, False
            return
        monitor = self._monitor
        if not (monitor and self._strip) or time.monotonic() - self._checked_at >= MONITOR_CHECK_S:
            monitor, self._checked_at = self._screen.active_monitor(), time.monotonic()
        # It stays wide when a preview is withdrawn, so that it doesn't flicker.
        is_wide = self._is_wide or bool(view.final or view.provisional)
        layout = monitor, is_wide, view.how_to_finish
        if self._strip and layout == (self._monitor, self._is_wide, self._how_to_finish):
            if changed := self._strip.draw(view):
                self._screen.update(self._strip.picture, changed)
            return
        self._monitor, self._is_wide, self._how_to_finish = layout
        self._strip = strip = Strip(*layout)
        strip.draw(view)
        left = monitor.left + (monitor.width - strip.picture.width) // 2
        bottom = monitor.top + monitor.height - round(_ABOVE_THE_EDGE * monitor.scale) + strip.margin
        self._screen.show(strip.picture, left, bottom - strip.picture.height)
