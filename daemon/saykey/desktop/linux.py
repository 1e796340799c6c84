"""Picks the back ends on Linux, by what the desktop offers."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from saykey.checks import Check
from saykey.desktop.freedesktop.backends import open_freedesktop
from saykey.desktop.interfaces import Desktop, DesktopError
from saykey.desktop.x11.backends import open_x11
from saykey.settings.schema import DesktopSettings, Settings


@asynccontextmanager
async def open_desktop(settings: DesktopSettings, on_lost: Callable[[], None]) -> AsyncIterator[Desktop]:
    x11, bus = open_x11(on_lost), open_freedesktop()
    try:
        yield Desktop(
            x11.hotkeys,
            x11.translate_hotkeys,
            x11.focus,
            x11.typist,
            x11.clipboard,
            bus.tray,
            bus.notifier,
            bus.session,
        )
    finally:
        await x11.close()
        await bus.close()


async def check_desktop(settings: Settings, daemon_is_running: bool) -> list[Check]:
    """The desktop, hotkey, typist, clipboard and tray host. It sends no key and opens no dialog."""
    try:
        async with open_desktop(settings.desktop, lambda: None):
            return [Check("desktop", "ok", "X11")]
    except DesktopError as error:
        return [Check("desktop", "failed", str(error))]
