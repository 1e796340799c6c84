"""The Linux back ends, in the order in which they are tried. The daemon and the doctor pick alike.

`probe` says whether "auto" takes a back end, `open` makes it, and `check` gives the doctor's lines.
"""

import os
import shutil
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING, Literal, Protocol, TypeVar

from saykey.checks import Check
from saykey.desktop.interfaces import Clipboard, DesktopError, Focus, HotkeySource
from saykey.desktop.linux.evdev import EvdevHotkeys
from saykey.desktop.linux.freedesktop.backends import FreedesktopBackends
from saykey.desktop.linux.freedesktop.gnome_shortcut import bound_keys
from saykey.desktop.linux.portal import remote_keyboard
from saykey.desktop.linux.portal.client import REMOTE_DESKTOP, SHORTCUTS, Portal
from saykey.desktop.linux.portal.shortcuts import PortalShortcuts
from saykey.desktop.linux.wayland import keyboard, selection
from saykey.desktop.linux.wayland.clipboard import WaylandClipboard
from saykey.desktop.linux.wayland.connection import Connection, open_wayland
from saykey.desktop.linux.wayland.focus import HyprlandFocus, SwayFocus, find_focus
from saykey.desktop.typist import Keyboard, Typist
from saykey.settings.hotkey import Hotkey

if TYPE_CHECKING:
    from saykey.desktop.linux.atspi.focus import AtspiFocus
    from saykey.desktop.linux.x11.backends import X11Backends

# On GNOME wl-copy takes the focus for a moment, and the application hears of the text as it gets it back.
REFOCUS_S = 0.1
AUTO_TYPIST = "Run `saykey config set desktop.typist auto`."
RESTART_PORTAL = "Run `systemctl --user restart xdg-desktop-portal`."

# The first sentence of each is short enough for a menu.
SWAY_ADVICE = (
    "Hold your Sway key for Saykey. To make it F9, add `bindsym --no-repeat F9 exec saykey record start` "
    "and `bindsym --release F9 exec saykey record stop` to Sway's config, and reload it."
)
HYPRLAND_ADVICE = (
    "Hold your Hyprland key for Saykey. To make it F9, add `bind = , F9, exec, saykey record start` "
    "and `bindr = , F9, exec, saykey record stop` to hyprland.conf."
)
GNOME_ADVICE = (
    "Press your Saykey shortcut to start and to stop. To get one, run `saykey setup`, or bind a key to "
    "`saykey record toggle` in Settings > Keyboard > View and Customize Shortcuts > Custom Shortcuts."
)
OTHER_ADVICE = (
    "Press your Saykey shortcut to start and to stop. "
    "To get one, bind a key to `saykey record toggle` in your desktop's keyboard settings."
)
PORTAL_ADVICE = (
    "Hold your Saykey shortcut. The desktop asks you to confirm it: the hotkey of the settings, "
    "or F9 if that is a modifier such as right Ctrl."
)


def is_gnome() -> bool:
    return "GNOME" in os.environ.get("XDG_CURRENT_DESKTOP", "").upper().split(":")


class Host:
    """The connections that back ends share. A portal gets `patience_s` to answer."""

    def __init__(self, stack: AsyncExitStack, on_lost: Callable[[], None], patience_s: float) -> None:
        self.stack = stack
        self.patience_s = patience_s
        self.bus = FreedesktopBackends()
        stack.push_async_callback(self.bus.close)
        self.portal = Portal(self.bus.session_bus)
        self.wayland: Connection | None = None
        # As the open typist knows it.
        self.focus: Focus | None = None
        self._atspi_focus: AtspiFocus | None = None
        self.portal_is_slow = False
        self._on_lost = on_lost

    @cached_property
    def x11(self) -> "X11Backends":
        # Imported late: a Wayland desktop has no need of Xlib.
        from saykey.desktop.linux.x11.backends import X11Backends

        x11 = X11Backends(self._on_lost)
        self.stack.push_async_callback(x11.close)
        return x11

    def wayland_focus(self, wayland: Connection) -> Focus:
        """The compositor's word, or else that of the applications."""
        if focus := find_focus(wayland):
            return focus
        from saykey.desktop.linux.atspi.focus import AtspiFocus

        self._atspi_focus = AtspiFocus(self.bus.session_bus)
        self.stack.push_async_callback(self._atspi_focus.close)
        return self._atspi_focus

    def allow_asking_applications(self, allowed: bool) -> None:
        if self._atspi_focus:
            self._atspi_focus.set_enabled(allowed)

    async def find_wayland(self) -> None:
        """The variables may be left from an earlier login, so the servers have the last word."""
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


class HotkeyBackend(Protocol):
    async def probe(self, host: Host) -> bool: ...

    def open(self, host: Host) -> tuple[HotkeySource, str]:
        """With advice on how to dictate, where that is not by the hotkey of the settings."""

    async def check(self, host: Host, hotkey: Hotkey, daemon_is_running: bool) -> Check: ...


class TypistBackend(Protocol):
    async def probe(self, host: Host) -> bool: ...
    def open(self, host: Host) -> tuple[Focus, Typist, Clipboard]: ...
    async def check(self, host: Host) -> tuple[Check, Check]: ...


Backend = TypeVar("Backend", HotkeyBackend, TypistBackend)


async def pick(backends: Mapping[str, Backend], setting: str, host: Host) -> Backend:
    if setting == "auto":
        for backend in backends.values():
            if await backend.probe(host):
                return backend
    return backends[setting]


class _X11Hotkeys:
    async def probe(self, host: Host) -> bool:
        return not host.wayland

    def open(self, host: Host) -> tuple[HotkeySource, str]:
        return host.x11.hotkeys, ""

    async def check(self, host: Host, hotkey: Hotkey, daemon_is_running: bool) -> Check:
        source = host.x11.hotkeys
        # A running daemon has the key, which would then seem taken.
        if not daemon_is_running and (failed := _try_listening(source, hotkey)):
            return failed
        if host.wayland:
            return _only_xwayland("hotkey", "hotkeys")
        return Check("hotkey", "ok", f"{hotkey}, through X11")


class _PortalHotkeys:
    async def probe(self, host: Host) -> bool:
        """One that is too slow to say is taken to have shortcuts."""
        version = await host.portal.version(SHORTCUTS, host.patience_s)
        host.portal_is_slow = version is None
        return version != 0

    def open(self, host: Host) -> tuple[HotkeySource, str]:
        notifier = None if _binds_by_config(host) else host.bus.notifier
        shortcuts = PortalShortcuts(host.portal, notifier, is_timed=is_gnome())
        host.stack.push_async_callback(shortcuts.end_session)
        return shortcuts, self._advice(host)

    async def check(self, host: Host, hotkey: Hotkey, daemon_is_running: bool) -> Check:
        version = await host.portal.version(SHORTCUTS, host.patience_s)
        if version is None:
            return _silent_portal("hotkey")
        if not version:
            fix = "Run `saykey config set desktop.hotkeys auto`."
            return Check("hotkey", "failed", "This desktop has no GlobalShortcuts portal.", fix)
        return Check("hotkey", "ok", f"the GlobalShortcuts portal, version {version}. {self._advice(host)}")

    def _advice(self, host: Host) -> str:
        advice = _binding_advice(host)
        if _binds_by_config(host):
            return advice
        return f"{PORTAL_ADVICE} If it does not ask: {advice}" if host.portal_is_slow else PORTAL_ADVICE


class _EvdevHotkeys:
    async def probe(self, host: Host) -> bool:
        """It reads every key, so only the user may choose it."""
        return False

    def open(self, host: Host) -> tuple[HotkeySource, str]:
        return EvdevHotkeys(), ""

    async def check(self, host: Host, hotkey: Hotkey, daemon_is_running: bool) -> Check:
        return _try_listening(EvdevHotkeys(), hotkey) or Check("hotkey", "ok", f"{hotkey}, through evdev")


class _CommandsOnly:
    async def probe(self, host: Host) -> bool:
        return True

    def open(self, host: Host) -> tuple[HotkeySource, str]:
        return HotkeySource(), _binding_advice(host)

    async def check(self, host: Host, hotkey: Hotkey, daemon_is_running: bool) -> Check:
        if is_gnome() and (keys := bound_keys()):
            return Check("hotkey", "ok", f"the GNOME shortcut {keys} starts and stops a dictation")
        detail = "Saykey can't see keys here, so a key must run `saykey record`."
        return Check("hotkey", "warning", detail, _binding_advice(host))


class _X11Typist:
    async def probe(self, host: Host) -> bool:
        return not host.wayland

    def open(self, host: Host) -> tuple[Focus, Typist, Clipboard]:
        return host.x11.focus, host.x11.typist, host.x11.clipboard

    async def check(self, host: Host) -> tuple[Check, Check]:
        typist = _only_xwayland("typist", "typist") if host.wayland else Check("typist", "ok", "XTEST")
        return typist, Check("clipboard", "ok", "X11 selections")


class _VirtualKeyboardTypist:
    async def probe(self, host: Host) -> bool:
        return host.wayland is not None and keyboard.is_offered(host.wayland)

    def open(self, host: Host) -> tuple[Focus, Typist, Clipboard]:
        wayland = _require_wayland(host, "virtual-keyboard")
        if not keyboard.is_offered(wayland):
            raise DesktopError(
                'The typist "virtual-keyboard" needs a virtual keyboard, which this desktop lacks. '
                + AUTO_TYPIST
            )
        focus = host.wayland_focus(wayland)
        # Sway keeps each keyboard's modifiers apart. Others may add the user's to the text.
        keys = keyboard.VirtualKeyboard(wayland, types_while_held=isinstance(focus, SwayFocus))
        return _typing_on_wayland(host, focus, keys, WaylandClipboard(wayland, focus))

    async def check(self, host: Host) -> tuple[Check, Check]:
        clipboard = _check_wl_copy("warning", "wl-copy is missing: text is typed, but can't be copied.")
        return Check("typist", "ok", "the compositor's virtual keyboard"), clipboard


class _PortalTypist:
    async def probe(self, host: Host) -> bool:
        """It is the last resort, and the portal may yet start."""
        return True

    def open(self, host: Host) -> tuple[Focus, Typist, Clipboard]:
        wayland = _require_wayland(host, "portal")
        focus = host.wayland_focus(wayland)
        keys = remote_keyboard.RemoteKeyboard(host.portal, focus)
        return _typing_on_wayland(host, focus, keys, WaylandClipboard(wayland, focus, REFOCUS_S))

    async def check(self, host: Host) -> tuple[Check, Check]:
        clipboard = _check_wl_copy("failed", "wl-copy is missing, and all text here is pasted.")
        if (version := await host.portal.version(REMOTE_DESKTOP, host.patience_s)) is None:
            return _silent_portal("typist"), clipboard
        if not version:
            detail = "There is no virtual keyboard and no RemoteDesktop portal."
            return Check("typist", "failed", detail, remote_keyboard.INSTALL), clipboard
        consent = "once" if version >= 2 else "once each time Saykey starts"
        detail = f"the RemoteDesktop portal, version {version}, which asks for consent {consent}"
        return Check("typist", "ok", detail), clipboard


# By their names in the settings.
HOTKEYS: dict[str, HotkeyBackend] = {
    "x11": _X11Hotkeys(),
    "portal": _PortalHotkeys(),
    "evdev": _EvdevHotkeys(),
    "none": _CommandsOnly(),
}
TYPISTS: dict[str, TypistBackend] = {
    "x11": _X11Typist(),
    "virtual-keyboard": _VirtualKeyboardTypist(),
    "portal": _PortalTypist(),
}


def failure(name: str, error: DesktopError) -> Check:
    """An error gives its cause in one sentence, and then the way out."""
    cause, _, way_out = str(error).partition(". ")
    return Check(name, "failed", f"{cause}.", way_out)


def _try_listening(source: HotkeySource, hotkey: Hotkey) -> Check | None:
    try:
        source.listen({"dictate": hotkey}, lambda event: None)
    except DesktopError as error:
        return failure("hotkey", error)
    source.close()
    return None


def _only_xwayland(name: str, setting: str) -> Check:
    fix = f"Run `saykey config set desktop.{setting} auto`."
    return Check(name, "warning", "It works only in X11 applications, and this desktop is Wayland.", fix)


def _silent_portal(name: str) -> Check:
    return Check(name, "failed", "The desktop portal does not answer.", RESTART_PORTAL)


def _check_wl_copy(if_missing: Literal["warning", "failed"], detail: str) -> Check:
    if shutil.which("wl-copy") and shutil.which("wl-paste"):
        return Check("clipboard", "ok", "wl-clipboard")
    return Check("clipboard", if_missing, detail, selection.INSTALL)


def _require_wayland(host: Host, typist: str) -> Connection:
    if not host.wayland:
        raise DesktopError(f'The typist "{typist}" needs Wayland, and this desktop is X11. {AUTO_TYPIST}')
    return host.wayland


def _typing_on_wayland(
    host: Host, focus: Focus, keys: Keyboard, clipboard: WaylandClipboard
) -> tuple[Focus, Typist, Clipboard]:
    host.focus, typist = focus, Typist(keys, clipboard, focus)
    host.stack.push_async_callback(typist.close)
    return focus, typist, clipboard


def _binds_by_config(host: Host) -> bool:
    """These two bind no key for the portal: the user must, and `saykey record` does as well."""
    return isinstance(host.focus, SwayFocus | HyprlandFocus)


def _binding_advice(host: Host) -> str:
    if _binds_by_config(host):
        return SWAY_ADVICE if isinstance(host.focus, SwayFocus) else HYPRLAND_ADVICE
    return GNOME_ADVICE if is_gnome() else OTHER_ADVICE
