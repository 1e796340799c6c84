"""The Linux desktop: X11 or Wayland."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from saykey.desktop.interfaces import Desktop, DesktopError
from saykey.desktop.linux.checks import check_desktop
from saykey.desktop.linux.freedesktop.gnome_shortcut import ShortcutOffer, make_offer, remove_shortcut
from saykey.desktop.linux.picker import ANSWER_S, HOTKEYS, TYPISTS, connecting, is_gnome, pick
from saykey.settings.hotkey import DEFAULT_HOTKEY, Hotkey
from saykey.settings.schema import DesktopSettings

__all__ = ["ShortcutOffer", "check_desktop", "offer_shortcut", "open_desktop", "remove_shortcut"]

# A portal that is still starting must not hold up the daemon, which can bind its hotkey later.
GLANCE_S = 0.3


@asynccontextmanager
async def open_desktop(settings: DesktopSettings, on_lost: Callable[[], None]) -> AsyncIterator[Desktop]:
    async with connecting(on_lost, GLANCE_S) as host:
        typing = (await pick(TYPISTS, settings.typist, host)).open(host)
        hotkeys, advice = (await pick(HOTKEYS, settings.hotkeys, host)).open(host)
        host.stack.callback(hotkeys.close)
        yield Desktop(hotkeys, *typing, host.bus.tray, host.bus.notifier, host.bus.session, advice)


def offer_shortcut(hotkey: Hotkey = DEFAULT_HOTKEY) -> ShortcutOffer | None:
    """A custom shortcut, on a GNOME that gives Saykey no other hotkey. Call it outside an event loop."""

    async def lacks_hotkey() -> bool:
        async with connecting(lambda: None, ANSWER_S) as host:
            return await pick(HOTKEYS, "auto", host) is HOTKEYS["none"]

    try:
        return make_offer(hotkey) if is_gnome() and asyncio.run(lacks_hotkey()) else None
    except DesktopError:
        return None
