"""Picks the back ends on Linux, by what the desktop offers unless the settings say otherwise."""

import os
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from saykey.desktop.interfaces import Clipboard, Desktop, DesktopError, Focus, HotkeySource, KeyEvent, Typist
from saykey.desktop.linux.evdev.devices import Devices
from saykey.desktop.linux.evdev.hotkeys import EvdevHotkeys
from saykey.desktop.linux.freedesktop.backends import open_freedesktop
from saykey.desktop.linux.portal.client import SHORTCUTS, Portal
from saykey.desktop.linux.portal.shortcuts import PortalShortcuts
from saykey.desktop.linux.portal.typist import PortalTypist
from saykey.desktop.linux.wayland import keyboard
from saykey.desktop.linux.wayland.clipboard import WaylandClipboard
from saykey.desktop.linux.wayland.connection import Connection, open_wayland
from saykey.desktop.linux.wayland.focus import HyprlandFocus, SwayFocus, find_focus
from saykey.desktop.linux.wayland.typist import WaylandTypist
from saykey.settings.hotkey import Hotkey
from saykey.settings.schema import DesktopSettings

if TYPE_CHECKING:
    from saykey.desktop.linux.x11.backends import X11Backends

# How long a command that the user is watching waits for the portal.
ANSWER_S = 10.0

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

HotkeyKind = Literal["x11", "portal", "evdev", "none"]
TypistKind = Literal["x11", "virtual keyboard", "portal"]


class NoHotkeys:
    """For desktops where only `saykey record` starts a dictation."""

    sees_other_input = False

    def listen(self, hotkey: Hotkey, on_event: Callable[[KeyEvent], None]) -> None: ...
    def set_recording(self, recording: bool) -> None: ...
    def close(self) -> None: ...


@dataclass(frozen=True)
class Picked:
    desktop: Desktop
    is_wayland: bool
    hotkeys: HotkeyKind
    typist: TypistKind
    portal: Portal


def is_gnome() -> bool:
    return "GNOME" in os.environ.get("XDG_CURRENT_DESKTOP", "").upper().split(":")


@asynccontextmanager
async def picking(
    settings: DesktopSettings, on_lost: Callable[[], None], patience_s: float
) -> AsyncIterator[Picked]:
    """A portal that takes longer than `patience_s` to answer is taken to have shortcuts."""
    async with AsyncExitStack() as stack:
        bus = open_freedesktop()
        stack.push_async_callback(bus.close)
        portal = Portal(bus.session_bus)
        displays = _Displays(stack, on_lost)
        wayland = await displays.find_wayland()
        typist_kind, typist, clipboard, focus = _pick_typist(settings, displays, wayland, portal)
        if typist_kind != "x11":
            stack.push_async_callback(typist.close)

        advice = _binding_advice(focus)
        # These two bind no key for the portal: the user must, and `saykey record` does as well.
        binds_by_config = isinstance(focus, SwayFocus | HyprlandFocus)
        kind = settings.hotkeys
        version: int | None = 0
        if kind == "auto" and not wayland:
            kind = "x11"
        elif kind == "auto":
            version = await portal.version(SHORTCUTS, patience_s)
            kind = "none" if version == 0 else "portal"
        sources: tuple[HotkeySource, HotkeySource] = NoHotkeys(), NoHotkeys()
        if kind == "x11":
            sources, advice = (displays.x11().hotkeys, displays.x11().translate_hotkeys), ""
        elif kind == "evdev":
            devices = Devices()
            sources, advice = (EvdevHotkeys(devices), EvdevHotkeys(devices)), ""
        elif kind == "portal":
            shortcuts = PortalShortcuts(portal, None if binds_by_config else bus.notifier)
            stack.push_async_callback(shortcuts.close)
            sources = shortcuts.hotkeys, shortcuts.translate_hotkeys
            if not binds_by_config:
                advice = f"{PORTAL_ADVICE} If it does not ask: {advice}" if version is None else PORTAL_ADVICE
        for source in sources:
            stack.callback(source.close)

        desktop = Desktop(*sources, focus, typist, clipboard, bus.tray, bus.notifier, bus.session, advice)
        yield Picked(desktop, wayland is not None, kind, typist_kind, portal)


class _Displays:
    def __init__(self, stack: AsyncExitStack, on_lost: Callable[[], None]) -> None:
        self._stack = stack
        self._on_lost = on_lost
        self._x11: X11Backends | None = None

    def x11(self) -> "X11Backends":
        if self._x11 is None:
            # Imported late: a Wayland desktop has no need of Xlib.
            from saykey.desktop.linux.x11.backends import open_x11

            self._x11 = open_x11(self._on_lost)
            self._stack.push_async_callback(self._x11.close)
        return self._x11

    async def find_wayland(self) -> Connection | None:
        """None on X11. The variables may be left from an earlier login, so the servers have the last word."""
        session, has_x = os.environ.get("XDG_SESSION_TYPE"), bool(os.environ.get("DISPLAY"))
        if not has_x and (session == "wayland" or os.environ.get("WAYLAND_DISPLAY")):
            return await self._wayland()
        if has_x and session != "x11" and os.environ.get("WAYLAND_DISPLAY"):
            with suppress(DesktopError):
                return await self._wayland()
        return await self._wayland() if self.x11().is_xwayland else None

    async def _wayland(self) -> Connection:
        connection = await open_wayland()
        connection.on_lost = self._on_lost
        self._stack.callback(connection.close)
        return connection


def _pick_typist(
    settings: DesktopSettings, displays: _Displays, wayland: Connection | None, portal: Portal
) -> tuple[TypistKind, Typist, Clipboard, Focus]:
    wanted = settings.typist
    if wanted == "x11" or (wanted == "auto" and not wayland):
        x11 = displays.x11()
        return "x11", x11.typist, x11.clipboard, x11.focus
    way_out = "Run `saykey config set desktop.typist auto`."
    if not wayland:
        raise DesktopError(f'The typist "{wanted}" needs Wayland, and this desktop is X11. {way_out}')
    clipboard, focus = WaylandClipboard(wayland), find_focus(wayland)
    if wanted == "portal" or (wanted == "auto" and not keyboard.is_offered(wayland)):
        return "portal", PortalTypist(portal, clipboard), clipboard, focus
    if not keyboard.is_offered(wayland):
        raise DesktopError(
            f'The typist "{wanted}" needs a virtual keyboard, which this desktop lacks. {way_out}'
        )
    # Sway keeps each keyboard's modifiers apart. Others may add the user's to the text, and run shortcuts.
    return (
        "virtual keyboard",
        WaylandTypist(wayland, clipboard, isinstance(focus, SwayFocus)),
        clipboard,
        focus,
    )


def _binding_advice(focus: Focus) -> str:
    if isinstance(focus, SwayFocus):
        return SWAY_ADVICE
    if isinstance(focus, HyprlandFocus):
        return HYPRLAND_ADVICE
    return GNOME_ADVICE if is_gnome() else OTHER_ADVICE
