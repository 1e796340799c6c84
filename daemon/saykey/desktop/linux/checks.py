"""What `saykey doctor` says of a Linux desktop. It sends no key and opens no dialog."""

import os
import shutil

from saykey.checks import Check
from saykey.desktop.interfaces import DesktopError
from saykey.desktop.linux.freedesktop.bus import DAEMON, Bus
from saykey.desktop.linux.freedesktop.gnome_shortcut import bound_keys
from saykey.desktop.linux.freedesktop.objects import BusError
from saykey.desktop.linux.freedesktop.status_item import WATCHER
from saykey.desktop.linux.picker import ANSWER_S, Picked, is_gnome, picking
from saykey.desktop.linux.portal.client import REMOTE_DESKTOP, SHORTCUTS
from saykey.desktop.linux.portal.remote_keyboard import INSTALL as INSTALL_PORTAL
from saykey.desktop.linux.wayland.selection import INSTALL as INSTALL_CLIPBOARD
from saykey.settings.hotkey import Hotkey
from saykey.settings.schema import Settings

RESTART_PORTAL = "Run `systemctl --user restart xdg-desktop-portal`."
GNOME_TRAY = (
    'Install the GNOME extension "AppIndicator and KStatusNotifierItem Support" (the package '
    "gnome-shell-extension-appindicator), log in again, and turn it on in the Extensions app."
)
OTHER_TRAY = 'Add a system tray to your panel; in Waybar, add "tray" to "modules-right".'


async def check_desktop(settings: Settings, daemon_is_running: bool) -> list[Check]:
    """The desktop, hotkey, typist, clipboard and tray host; only the first if there is no desktop."""
    try:
        async with picking(settings.desktop, lambda: None, ANSWER_S) as picked:
            name = os.environ.get("XDG_CURRENT_DESKTOP", "")
            kind = "Wayland" if picked.is_wayland else "X11"
            return [
                Check("desktop", "ok", f"{kind} ({name})" if name else kind),
                await _check_hotkey(picked, settings.hotkey.key, daemon_is_running),
                await _check_typist(picked),
                _check_clipboard(picked),
                await _check_tray(picked),
            ]
    except DesktopError as error:
        return [_failure("desktop", error)]


def _failure(name: str, error: DesktopError) -> Check:
    """An error gives its cause in one sentence, and then the way out."""
    cause, _, way_out = str(error).partition(". ")
    return Check(name, "failed", f"{cause}.", way_out)


async def _check_hotkey(picked: Picked, hotkey: Hotkey, daemon_is_running: bool) -> Check:
    advice = picked.desktop.hotkey_advice
    if picked.hotkeys == "none":
        if is_gnome() and (keys := bound_keys()):
            return Check("hotkey", "ok", f"the GNOME shortcut {keys} starts and stops a dictation")
        return Check(
            "hotkey", "warning", "Saykey can't see keys here, so a key must run `saykey record`.", advice
        )
    if picked.hotkeys == "portal":
        version = await picked.portal.version(SHORTCUTS, ANSWER_S)
        if version is None:
            return Check("hotkey", "failed", "The desktop portal does not answer.", RESTART_PORTAL)
        if not version:
            fix = "Run `saykey config set desktop.hotkeys auto`."
            return Check("hotkey", "failed", "This desktop has no GlobalShortcuts portal.", fix)
        return Check("hotkey", "ok", f"the GlobalShortcuts portal, version {version}. {advice}")
    # On X11 a running daemon has the key, which would then seem taken.
    if picked.hotkeys == "evdev" or not daemon_is_running:
        try:
            picked.desktop.hotkeys.listen(hotkey, lambda event: None)
        except DesktopError as error:
            return _failure("hotkey", error)
        picked.desktop.hotkeys.close()
    if picked.hotkeys == "x11" and picked.is_wayland:
        return _only_xwayland("hotkey", "hotkeys")
    return Check("hotkey", "ok", f"{hotkey}, through {'X11' if picked.hotkeys == 'x11' else 'evdev'}")


async def _check_typist(picked: Picked) -> Check:
    if picked.typist == "x11":
        return _only_xwayland("typist", "typist") if picked.is_wayland else Check("typist", "ok", "XTEST")
    if picked.typist == "virtual keyboard":
        return Check("typist", "ok", "the compositor's virtual keyboard")
    version = await picked.portal.version(REMOTE_DESKTOP, ANSWER_S)
    if version is None:
        return Check("typist", "failed", "The desktop portal does not answer.", RESTART_PORTAL)
    if not version:
        return Check(
            "typist", "failed", "There is no virtual keyboard and no RemoteDesktop portal.", INSTALL_PORTAL
        )
    consent = "once" if version >= 2 else "once each time Saykey starts"
    return Check(
        "typist", "ok", f"the RemoteDesktop portal, version {version}, which asks for consent {consent}"
    )


def _only_xwayland(name: str, setting: str) -> Check:
    fix = f"Run `saykey config set desktop.{setting} auto`."
    return Check(name, "warning", "It works only in X11 applications, and this desktop is Wayland.", fix)


def _check_clipboard(picked: Picked) -> Check:
    if picked.typist == "x11":
        return Check("clipboard", "ok", "X11 selections")
    if shutil.which("wl-copy") and shutil.which("wl-paste"):
        return Check("clipboard", "ok", "wl-clipboard")
    if picked.typist == "portal":
        return Check(
            "clipboard", "failed", "wl-copy is missing, and all text here is pasted.", INSTALL_CLIPBOARD
        )
    return Check(
        "clipboard", "warning", "wl-copy is missing: text is typed, but can't be copied.", INSTALL_CLIPBOARD
    )


async def _check_tray(picked: Picked) -> Check:
    if await _has_item_host(picked.portal.bus):
        return Check("tray", "ok", "StatusNotifierItem")
    fix = GNOME_TRAY if is_gnome() else OTHER_TRAY
    if not picked.is_wayland and await _has_xembed_host():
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
