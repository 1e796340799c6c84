"""Picks the back ends for this desktop."""

import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass

from saykey.desktop.interfaces import (
    Clipboard,
    DesktopError,
    Focus,
    HotkeySource,
    Notifier,
    Session,
    Tray,
    Typist,
)


@dataclass(frozen=True)
class Desktop:
    hotkeys: HotkeySource
    focus: Focus
    typist: Typist
    clipboard: Clipboard
    tray: Tray
    notifier: Notifier
    session: Session


@asynccontextmanager
async def open_desktop(on_lost: Callable[[], None]) -> AsyncIterator[Desktop]:
    if sys.platform != "linux":
        raise DesktopError("Dictation needs Linux with X11. `saykey transcribe FILE` works here.")
    from saykey.desktop.freedesktop.backends import open_freedesktop
    from saykey.desktop.x11.backends import open_x11

    x11, bus = open_x11(on_lost), open_freedesktop()
    try:
        yield Desktop(x11.hotkeys, x11.focus, x11.typist, x11.clipboard, bus.tray, bus.notifier, bus.session)
    finally:
        await x11.close()
        await bus.close()
