"""The Linux desktop: X11 or Wayland."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from saykey.desktop.interfaces import Desktop, DesktopError
from saykey.desktop.linux.checks import check_desktop
from saykey.desktop.linux.freedesktop.gnome_shortcut import ShortcutOffer, make_offer, remove_shortcut
from saykey.desktop.linux.picker import ANSWER_S, is_gnome, picking
from saykey.settings.hotkey import DEFAULT_HOTKEY, Hotkey
from saykey.settings.schema import DesktopSettings

__all__ = ["ShortcutOffer", "check_desktop", "offer_shortcut", "open_desktop", "remove_shortcut"]

# A portal that is still starting must not hold up the daemon, which can bind its hotkey later.
GLANCE_S = 0.3


@asynccontextmanager
async def open_desktop(settings: DesktopSettings, on_lost: Callable[[], None]) -> AsyncIterator[Desktop]:
    async with picking(settings, on_lost, GLANCE_S) as picked:
        yield picked.desktop


def offer_shortcut(hotkey: Hotkey = DEFAULT_HOTKEY) -> ShortcutOffer | None:
    """A custom shortcut, on a GNOME that gives Saykey no other hotkey. Call it outside an event loop."""

    async def lacks_hotkey() -> bool:
        async with picking(DesktopSettings(), lambda: None, ANSWER_S) as picked:
            return picked.hotkeys == "none"

    try:
        return make_offer(hotkey) if is_gnome() and asyncio.run(lacks_hotkey()) else None
    except DesktopError:
        return None
