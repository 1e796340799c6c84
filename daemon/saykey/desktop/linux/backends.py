"""The back ends for X11 or Wayland, put together for the daemon and checked for the doctor."""

import asyncio
import os
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, closing
from typing import TypeVar

from saykey.checks import Check, failure
from saykey.desktop.interfaces import Desktop, DesktopError
from saykey.desktop.linux.atspi.fields import AtspiFields
from saykey.desktop.linux.atspi.launcher import check_fields
from saykey.desktop.linux.crash_restore import restore_leftovers
from saykey.desktop.linux.display import is_desktop
from saykey.desktop.linux.freedesktop.mpris import MprisPlayers
from saykey.desktop.linux.freedesktop.status_item import has_host
from saykey.desktop.linux.gnome_shortcut import make_offer
from saykey.desktop.linux.host import Host, connecting
from saykey.desktop.linux.hotkey_backends import HOTKEYS, HotkeyBackend
from saykey.desktop.linux.kde.focus import KWinFocus
from saykey.desktop.linux.typist_backends import TYPISTS, TypistBackend
from saykey.desktop.operating_system import FIELDS_OFF, Offer
from saykey.settings.hotkey import DEFAULT_HOTKEY, Hotkey
from saykey.settings.schema import DesktopSettings, Settings

# A portal that is still starting must not hold up the daemon, which can bind its hotkey later.
STARTUP_PATIENCE_S = 0.3
# How long a command that the user is watching waits for it.
COMMAND_PATIENCE_S = 10.0
GNOME_TRAY = (
    'Install the GNOME extension "AppIndicator and KStatusNotifierItem Support" (the package '
    "gnome-shell-extension-appindicator), log in again, and turn it on in the Extensions app."
)
OTHER_TRAY = 'Add a system tray to your panel; in Waybar, add "tray" to "modules-right".'

Backend = TypeVar("Backend", HotkeyBackend, TypistBackend)


async def pick(backends: Mapping[str, Backend], setting: str, host: Host) -> Backend:
    """The daemon and the doctor pick alike."""
    if setting == "auto":
        for backend in backends.values():
            if await backend.probe(host):
                return backend
    return backends[setting]


@asynccontextmanager
async def open_desktop(settings: DesktopSettings, on_lost: Callable[[], None]) -> AsyncIterator[Desktop]:
    async with connecting(on_lost, STARTUP_PATIENCE_S) as host:
        await restore_leftovers()
        typing = (await pick(TYPISTS, settings.typist, host)).open(host)
        if isinstance(host.focus, KWinFocus):
            host.focus.follow()
        hotkeys, advice = (await pick(HOTKEYS, settings.hotkeys, host)).open(host)
        host.stack.callback(hotkeys.close)
        fields = AtspiFields(host.session_bus, host.allow_asking_applications)
        tray, notifier, session = host.freedesktop.tray, host.freedesktop.notifier, host.freedesktop.session
        players = MprisPlayers(host.session_bus)
        yield Desktop(hotkeys, *typing, tray, notifier, session, advice, fields, players, host.findings)


def offer_shortcut(hotkey: Hotkey = DEFAULT_HOTKEY) -> Offer | None:
    """A custom shortcut, on a GNOME that gives Saykey no other hotkey. Call it outside an event loop."""

    async def lacks_hotkey() -> bool:
        async with connecting(lambda: None, COMMAND_PATIENCE_S) as host:
            return await pick(HOTKEYS, "auto", host) is HOTKEYS["none"]

    try:
        return make_offer(hotkey) if is_desktop("GNOME") and asyncio.run(lacks_hotkey()) else None
    except DesktopError:
        return None


async def check_desktop(settings: Settings, daemon_is_running: bool) -> list[Check]:
    """The desktop, hotkey, typist, clipboard, tray host and fields; only the first if there is no desktop."""
    try:
        async with connecting(lambda: None, COMMAND_PATIENCE_S) as host:
            typist = await pick(TYPISTS, settings.desktop.typist, host)
            typist.open(host)
            hotkeys = await pick(HOTKEYS, settings.desktop.hotkeys, host)
            name = os.environ.get("XDG_CURRENT_DESKTOP", "")
            kind = "Wayland" if host.wayland else "X11"
            return [
                Check("desktop", "ok", f"{kind} ({name})" if name else kind),
                await hotkeys.check(host, settings.hotkey.named_keys, daemon_is_running),
                *await typist.check(host),
                await _check_tray(host),
                await check_fields(host.session_bus) if settings.text.read_field else FIELDS_OFF,
            ]
    except DesktopError as error:
        return [failure("desktop", error)]


async def _check_tray(host: Host) -> Check:
    if await has_host(host.session_bus):
        return Check("tray", "ok", "StatusNotifierItem")
    fix = GNOME_TRAY if is_desktop("GNOME") else OTHER_TRAY
    if not host.wayland and await _has_xembed_host():
        fix = "Add a StatusNotifier or indicator plugin to your panel."
        return Check("tray", "warning", "This tray shows no menu; a click pauses and resumes.", fix)
    return Check("tray", "warning", "There is no tray. Dictation works, with no icon.", fix)


async def _has_xembed_host() -> bool:
    from saykey.desktop.linux.x11.xembed import XEmbedHosts

    with closing(XEmbedHosts(lambda: None)) as hosts:
        return await hosts.find() is not None
