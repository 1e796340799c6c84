"""The Linux desktop at hand: the connections that its back ends share."""

import os
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING

from saykey.checks import Check
from saykey.desktop.findings import Findings
from saykey.desktop.interfaces import DesktopError, Focus
from saykey.desktop.linux.freedesktop.backends import FreedesktopBackends
from saykey.desktop.linux.kde.focus import KWinFocus
from saykey.desktop.linux.portal.client import Portal
from saykey.desktop.linux.portal.remote_keyboard import RemoteKeyboard
from saykey.desktop.linux.wayland.connection import Connection, open_wayland
from saykey.desktop.linux.wayland.focus import find_focus

if TYPE_CHECKING:
    from saykey.desktop.linux.atspi.focus import AtspiFocus
    from saykey.desktop.linux.x11.backends import X11Backends


class Host:
    """A portal gets `patience_s` to answer."""

    def __init__(self, stack: AsyncExitStack, on_lost: Callable[[], None], patience_s: float) -> None:
        self.stack = stack
        self.patience_s = patience_s
        self.freedesktop = FreedesktopBackends()
        stack.push_async_callback(self.freedesktop.close)
        self.session_bus = self.freedesktop.session_bus
        self.portal = Portal(self.session_bus)
        self.findings = Findings()
        self.wayland: Connection | None = None
        # These two are set when a typist is opened.
        self.focus: Focus | None = None
        self.remote_keyboard: RemoteKeyboard | None = None
        self._atspi_focus: AtspiFocus | None = None
        self.portal_is_slow = False
        self._on_lost = on_lost

    @property
    def is_kwin(self) -> bool:
        return self.wayland is not None and "org_kde_plasma_shell" in self.wayland.globals

    @cached_property
    def x11(self) -> "X11Backends":
        # Imported late: a Wayland desktop has no need of Xlib.
        from saykey.desktop.linux.x11.backends import X11Backends

        x11 = X11Backends(self.session_bus, self._on_lost)
        self.stack.push_async_callback(x11.close)
        return x11

    def open_wayland_focus(self, wayland: Connection) -> Focus:
        """Asks the compositor where it tells, and otherwise the applications."""
        if self.is_kwin:
            self.focus = kwin = KWinFocus(self.session_bus)
            self.stack.push_async_callback(kwin.close)
        elif focus := find_focus(wayland):
            self.focus = focus
        else:
            from saykey.desktop.linux.atspi.focus import AtspiFocus

            self.focus = self._atspi_focus = AtspiFocus(self.session_bus)
            self.stack.push_async_callback(self._atspi_focus.close)
        return self.focus

    def allow_asking_applications(self, allowed: bool) -> None:
        if self._atspi_focus:
            self._atspi_focus.set_enabled(allowed)

    async def find_wayland(self) -> None:
        """The variables may be left from an earlier login, so the servers themselves are tried."""
        session, has_x = os.environ.get("XDG_SESSION_TYPE"), bool(os.environ.get("DISPLAY"))
        if not has_x and (session == "wayland" or os.environ.get("WAYLAND_DISPLAY")):
            self.wayland = await open_wayland()
        elif has_x and session != "x11" and os.environ.get("WAYLAND_DISPLAY"):
            with suppress(DesktopError):
                self.wayland = await open_wayland()
        if not self.wayland and self.x11.is_xwayland:
            self.wayland = await open_wayland()
        if self.wayland:
            self.wayland.on_lost = self._on_lost
            self.stack.callback(self.wayland.close)


@asynccontextmanager
async def connecting(on_lost: Callable[[], None], patience_s: float) -> AsyncIterator[Host]:
    async with AsyncExitStack() as stack:
        host = Host(stack, on_lost, patience_s)
        await host.find_wayland()
        yield host


def only_xwayland(name: str, setting: str) -> Check:
    fix = f"Run `saykey config set desktop.{setting} auto`."
    return Check(name, "warning", "It works only in X11 applications, and this desktop is Wayland.", fix)
