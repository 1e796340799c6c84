"""Notices trays of the older XEmbed kind as they come and go."""

import asyncio
import contextlib
from collections.abc import Callable

from Xlib import X, error
from Xlib.display import Display


class XEmbedHosts:
    """Without an X server there is never a host."""

    def __init__(self, on_change: Callable[[], None]) -> None:
        self._on_change = on_change
        self._display: Display | None = None
        self._descriptor = -1
        # The window that owns the tray selection.
        self.current: int | None = None

    async def start(self) -> None:
        if self._display:
            return
        try:
            display = await asyncio.to_thread(Display)
        except (error.DisplayError, error.ConnectionClosedError, error.XauthError, OSError, OverflowError):
            return
        self._display, self._descriptor = display, display.fileno()
        # A host may be gone by the time it is asked about.
        display.set_error_handler(lambda *_: None)
        # A new host announces itself to the root window's structure listeners.
        display.screen().root.change_attributes(event_mask=X.StructureNotifyMask)
        asyncio.get_running_loop().add_reader(self._descriptor, self._look)
        self._look()

    def stop(self) -> None:
        display, self._display, self.current = self._display, None, None
        if display:
            asyncio.get_running_loop().remove_reader(self._descriptor)
            with contextlib.suppress(error.ConnectionClosedError, OSError):
                display.close()

    def _look(self) -> None:
        before = self.current
        try:
            while self._display:
                self.current = _find_host(self._display)
                # Waiting for a reply may have read events too, and then the socket won't wake us for them.
                if not (pending := self._display.pending_events()):
                    break
                for _ in range(pending):
                    self._display.next_event()
        except (error.ConnectionClosedError, OSError):
            self.stop()
        if self.current != before:
            self._on_change()


def _find_host(display: Display) -> int | None:
    selection = display.get_atom(f"_NET_SYSTEM_TRAY_S{display.get_default_screen()}")
    host = display.get_selection_owner(selection)
    if isinstance(host, int):  # X.NONE
        return None
    host.change_attributes(event_mask=X.StructureNotifyMask)
    # Asked again, as a host that went just now would send no word of it.
    return int(host.id) if display.get_selection_owner(selection) else None
