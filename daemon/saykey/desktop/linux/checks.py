"""What `saykey doctor` says of a Linux desktop. It sends no key and opens no dialog."""

import os

from saykey.checks import Check
from saykey.desktop.interfaces import DesktopError
from saykey.desktop.linux.freedesktop.bus import DAEMON, Bus
from saykey.desktop.linux.freedesktop.objects import BusError
from saykey.desktop.linux.freedesktop.status_item import WATCHER
from saykey.desktop.linux.picker import ANSWER_S, HOTKEYS, TYPISTS, Host, connecting, failure, is_gnome, pick
from saykey.settings.schema import Settings

GNOME_TRAY = (
    'Install the GNOME extension "AppIndicator and KStatusNotifierItem Support" (the package '
    "gnome-shell-extension-appindicator), log in again, and turn it on in the Extensions app."
)
OTHER_TRAY = 'Add a system tray to your panel; in Waybar, add "tray" to "modules-right".'


async def check_desktop(settings: Settings, daemon_is_running: bool) -> list[Check]:
    """The desktop, hotkey, typist, clipboard and tray host; only the first if there is no desktop."""
    try:
        async with connecting(lambda: None, ANSWER_S) as host:
            typist = await pick(TYPISTS, settings.desktop.typist, host)
            hotkeys = await pick(HOTKEYS, settings.desktop.hotkeys, host)
            typist.open(host)
            name = os.environ.get("XDG_CURRENT_DESKTOP", "")
            kind = "Wayland" if host.wayland else "X11"
            return [
                Check("desktop", "ok", f"{kind} ({name})" if name else kind),
                await hotkeys.check(host, settings.hotkey.key, daemon_is_running),
                *await typist.check(host),
                await _check_tray(host),
            ]
    except DesktopError as error:
        return [failure("desktop", error)]


async def _check_tray(host: Host) -> Check:
    if await _has_item_host(host.portal.bus):
        return Check("tray", "ok", "StatusNotifierItem")
    fix = GNOME_TRAY if is_gnome() else OTHER_TRAY
    if not host.wayland and await _has_xembed_host():
        fix = "Add a StatusNotifier or indicator plugin to your panel."
        return Check("tray", "warning", "This tray shows no menu; a click pauses and resumes.", fix)
    return Check("tray", "warning", "There is no tray. Dictation works, with no icon.", fix)


async def _has_item_host(bus: Bus) -> bool:
    has_watcher = False
    try:
        (has_watcher,) = await bus.call(DAEMON, "NameHasOwner", "s", WATCHER.name, returns="b")
        return has_watcher and bool(await bus.get(WATCHER, "IsStatusNotifierHostRegistered", "b"))
    except BusError:
        return has_watcher


async def _has_xembed_host() -> bool:
    from saykey.desktop.linux.freedesktop.xembed import XEmbedHosts

    hosts = XEmbedHosts(lambda: None)
    await hosts.start()
    found = hosts.current is not None
    hosts.stop()
    return found
