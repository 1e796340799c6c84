"""Linux's sources of hotkeys, in the order in which they are tried.

`probe` says whether "auto" takes one, `open` makes it, and `check` gives the doctor's line.
"""

from typing import Protocol

from saykey.checks import Check, failure
from saykey.desktop.interfaces import DesktopError, HotkeySource
from saykey.desktop.linux import hyprland
from saykey.desktop.linux.display import is_desktop
from saykey.desktop.linux.evdev import EvdevHotkeys
from saykey.desktop.linux.gnome_shortcut import bound_keys
from saykey.desktop.linux.host import Host, only_xwayland
from saykey.desktop.linux.kde.shortcuts import ACCEL, KdeShortcuts
from saykey.desktop.linux.portal.client import RESTART, SHORTCUTS, SILENT
from saykey.desktop.linux.portal.shortcuts import PortalShortcuts
from saykey.desktop.linux.wayland.focus import HyprlandFocus, SwayFocus
from saykey.desktop.linux.wayland.sway_enter import SwayEnter
from saykey.settings.hotkey import Hotkey

Hotkeys = dict[str, Hotkey]

# The first sentence of each is short enough for a menu.
SWAY_ADVICE = (
    "Hold your Sway key for Saykey. To make it F9, add `bindsym --no-repeat F9 exec saykey record start` "
    "and `bindsym --release F9 exec saykey record stop` to Sway's config, and reload it."
)
GNOME_ADVICE = (
    "Press your Saykey shortcut to start and to stop. To get one, run `saykey setup`, or bind a key to "
    "`saykey record toggle` in Settings > Keyboard > View and Customize Shortcuts > Custom Shortcuts."
)
OTHER_ADVICE = (
    "Press your Saykey shortcut to start and to stop. "
    "To get one, bind a key to `saykey record toggle` in your desktop's keyboard settings."
)
SHORTCUT_ADVICE = (
    "Hold your Saykey shortcut. It is the hotkey of the settings, "
    "or F9 if that is a mouse button or a modifier such as right Ctrl."
)


class HotkeyBackend(Protocol):
    async def probe(self, host: Host) -> bool: ...

    def open(self, host: Host) -> tuple[HotkeySource, str]:
        """With advice on how to dictate, where that is not by the hotkey of the settings."""

    async def check(self, host: Host, hotkeys: Hotkeys, daemon_is_running: bool) -> Check: ...


class _X11:
    async def probe(self, host: Host) -> bool:
        return not host.wayland

    def open(self, host: Host) -> tuple[HotkeySource, str]:
        return host.x11.hotkeys, ""

    async def check(self, host: Host, hotkeys: Hotkeys, daemon_is_running: bool) -> Check:
        # A running daemon has the keys, which would then seem taken.
        if not daemon_is_running and (failed := _try_listening(host.x11.hotkeys, hotkeys)):
            return failed
        return only_xwayland("hotkey", "hotkeys") if host.wayland else _working(hotkeys, "X11")


class _Kde:
    async def probe(self, host: Host) -> bool:
        return host.is_kwin and await host.session_bus.has_owner(ACCEL.name)

    def open(self, host: Host) -> tuple[HotkeySource, str]:
        shortcuts = KdeShortcuts(
            host.session_bus, host.findings, host.freedesktop.notifier, host.remote_keyboard
        )
        host.stack.push_async_callback(shortcuts.end)
        return shortcuts, SHORTCUT_ADVICE

    async def check(self, host: Host, hotkeys: Hotkeys, daemon_is_running: bool) -> Check:
        if not await host.session_bus.has_owner(ACCEL.name):
            return _lacking("KDE's shortcut service")
        return Check("hotkey", "ok", f"KDE's shortcuts. {SHORTCUT_ADVICE}")


class _Portal:
    async def probe(self, host: Host) -> bool:
        """A portal that is too slow to answer is assumed to have shortcuts."""
        # Sway has no portal for them, and its own source holds Enter back.
        version = (
            0 if isinstance(host.focus, SwayFocus) else await host.portal.version(SHORTCUTS, host.patience_s)
        )
        host.portal_is_slow = version is None
        return version != 0

    def open(self, host: Host) -> tuple[HotkeySource, str]:
        notifier = None if _binds_by_config(host) else host.freedesktop.notifier
        shortcuts = PortalShortcuts(host.portal, host.findings, notifier, host.remote_keyboard)
        host.stack.push_async_callback(shortcuts.end)
        return shortcuts, self._advice(host)

    async def check(self, host: Host, hotkeys: Hotkeys, daemon_is_running: bool) -> Check:
        version = await host.portal.version(SHORTCUTS, host.patience_s)
        if version is None:
            return Check("hotkey", "failed", SILENT, RESTART)
        if not version:
            return _lacking("the GlobalShortcuts portal")
        return Check("hotkey", "ok", f"the GlobalShortcuts portal, version {version}. {self._advice(host)}")

    def _advice(self, host: Host) -> str:
        advice = _binding_advice(host)
        if _binds_by_config(host):
            return advice
        return (
            f"{SHORTCUT_ADVICE} If the desktop offers none: {advice}"
            if host.portal_is_slow
            else SHORTCUT_ADVICE
        )


class _Evdev:
    async def probe(self, host: Host) -> bool:
        """It reads every key, so only the user may choose it."""
        return False

    def open(self, host: Host) -> tuple[HotkeySource, str]:
        return EvdevHotkeys(), ""

    async def check(self, host: Host, hotkeys: Hotkeys, daemon_is_running: bool) -> Check:
        return _try_listening(EvdevHotkeys(), hotkeys) or _working(hotkeys, "evdev")


class _CommandsOnly:
    async def probe(self, host: Host) -> bool:
        return True

    def open(self, host: Host) -> tuple[HotkeySource, str]:
        host.findings.note_keys({})
        if isinstance(host.focus, SwayFocus):
            sway = SwayEnter(host.focus.path)
            host.stack.push_async_callback(sway.end)
            return sway, SWAY_ADVICE
        return HotkeySource(), _binding_advice(host)

    async def check(self, host: Host, hotkeys: Hotkeys, daemon_is_running: bool) -> Check:
        if is_desktop("GNOME") and (keys := bound_keys()):
            return Check("hotkey", "ok", f"the GNOME shortcut {keys} starts and stops a dictation")
        detail = "Saykey can't see keys here, so a key must run `saykey record`."
        return Check("hotkey", "warning", detail, _binding_advice(host))


# By their names in the settings.
HOTKEYS: dict[str, HotkeyBackend] = {
    "x11": _X11(),
    "kde": _Kde(),
    "portal": _Portal(),
    "evdev": _Evdev(),
    "none": _CommandsOnly(),
}


def _try_listening(source: HotkeySource, hotkeys: Hotkeys) -> Check | None:
    try:
        source.listen(hotkeys, lambda event: None)
    except DesktopError as error:
        return failure("hotkey", error)
    source.close()
    return None


def _working(hotkeys: Hotkeys, how: str) -> Check:
    return Check("hotkey", "ok", f"{', '.join(map(str, hotkeys.values()))}, through {how}")


def _lacking(service: str) -> Check:
    return Check(
        "hotkey", "failed", f"This desktop lacks {service}.", "Run `saykey config set desktop.hotkeys auto`."
    )


def _binds_by_config(host: Host) -> bool:
    """Sway and Hyprland bind keys only in their config, where `saykey record` works as well."""
    return isinstance(host.focus, SwayFocus | HyprlandFocus)


def _binding_advice(host: Host) -> str:
    if _binds_by_config(host):
        return SWAY_ADVICE if isinstance(host.focus, SwayFocus) else hyprland.binding_advice()
    return GNOME_ADVICE if is_desktop("GNOME") else OTHER_ADVICE
