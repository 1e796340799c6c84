"""Linux's typists, in the order in which they are tried, and the clipboards that go with them.

`probe` says whether "auto" takes one, `open` makes it, and `check` gives the doctor's lines.
"""

import os
import shutil
from typing import Literal, Protocol

from saykey.checks import Check, failure
from saykey.desktop.interfaces import Clipboard, DesktopError, Focus
from saykey.desktop.linux.display import is_desktop
from saykey.desktop.linux.freedesktop.input_methods import InputMethods
from saykey.desktop.linux.host import Host, only_xwayland
from saykey.desktop.linux.portal import remote_keyboard
from saykey.desktop.linux.portal.client import REMOTE_DESKTOP, RESTART, SILENT
from saykey.desktop.linux.wayland import keyboard, wl_clipboard
from saykey.desktop.linux.wayland.clipboard import WaylandClipboard
from saykey.desktop.linux.wayland.connection import Connection
from saykey.desktop.linux.wayland.data_control import DataControlSelection, manager_of
from saykey.desktop.linux.wayland.focus import SwayFocus
from saykey.desktop.linux.wayland.selection import Selection
from saykey.desktop.typist import Keyboard, Typist
from saykey.events import within

AUTO_TYPIST = "Run `saykey config set desktop.typist auto`."


class TypistBackend(Protocol):
    async def probe(self, host: Host) -> bool: ...
    def open(self, host: Host) -> tuple[Focus, Typist, Clipboard]: ...
    async def check(self, host: Host) -> tuple[Check, Check]: ...


class _X11:
    async def probe(self, host: Host) -> bool:
        return not host.wayland

    def open(self, host: Host) -> tuple[Focus, Typist, Clipboard]:
        return host.x11.focus, host.x11.typist, host.x11.clipboard

    async def check(self, host: Host) -> tuple[Check, Check]:
        typist = only_xwayland("typist", "typist") if host.wayland else Check("typist", "ok", "XTEST")
        return typist, Check("clipboard", "ok", "X11 selections")


class _VirtualKeyboard:
    async def probe(self, host: Host) -> bool:
        return host.wayland is not None and keyboard.is_offered(host.wayland)

    def open(self, host: Host) -> tuple[Focus, Typist, Clipboard]:
        wayland = _require_wayland(host, "virtual-keyboard")
        if not keyboard.is_offered(wayland):
            raise DesktopError(
                'The typist "virtual-keyboard" needs a virtual keyboard, which this desktop lacks. '
                + AUTO_TYPIST
            )
        focus = host.open_wayland_focus(wayland)
        # Sway keeps each keyboard's modifiers apart. Others may add the user's to the text.
        keys = keyboard.VirtualKeyboard(wayland, types_while_held=isinstance(focus, SwayFocus))
        return _typing_on_wayland(host, wayland, focus, keys)

    async def check(self, host: Host) -> tuple[Check, Check]:
        clipboard = await _check_clipboard(
            host, "warning", "wl-copy is missing: text is typed, but can't be copied."
        )
        return Check("typist", "ok", "the compositor's virtual keyboard"), clipboard


class _Portal:
    async def probe(self, host: Host) -> bool:
        """It is the last resort, and the portal may yet start."""
        return True

    def open(self, host: Host) -> tuple[Focus, Typist, Clipboard]:
        wayland = _require_wayland(host, "portal")
        focus = host.open_wayland_focus(wayland)
        host.remote_keyboard = remote_keyboard.RemoteKeyboard(host.portal, focus, host.findings, host.is_kwin)
        return _typing_on_wayland(host, wayland, focus, host.remote_keyboard)

    async def check(self, host: Host) -> tuple[Check, Check]:
        clipboard = await _check_clipboard(host, "failed", "wl-copy is missing, and all text here is pasted.")
        if (version := await host.portal.version(REMOTE_DESKTOP, host.patience_s)) is None:
            return Check("typist", "failed", SILENT, RESTART), clipboard
        if not version:
            detail = "There is no virtual keyboard and no RemoteDesktop portal."
            return Check("typist", "failed", detail, remote_keyboard.INSTALL), clipboard
        if not await within(host.patience_s, self._opens_session(host)):
            return Check(
                "typist", "failed", "The RemoteDesktop portal can't make a session.", RESTART
            ), clipboard
        consent = "once" if version >= 2 else "once each time Saykey starts"
        detail = f"the RemoteDesktop portal, version {version}, which asks for consent {consent}"
        return Check("typist", "ok", detail), clipboard

    async def _opens_session(self, host: Host) -> bool:
        """No dialog opens until one is started."""
        try:
            await host.portal.close_session(await host.portal.open_session(REMOTE_DESKTOP, lambda: None))
        except DesktopError:
            return False
        return True


# By their names in the settings.
TYPISTS: dict[str, TypistBackend] = {
    "x11": _X11(),
    "virtual-keyboard": _VirtualKeyboard(),
    "portal": _Portal(),
}


def _require_wayland(host: Host, typist: str) -> Connection:
    if not host.wayland:
        raise DesktopError(f'The typist "{typist}" needs Wayland, and this desktop is X11. {AUTO_TYPIST}')
    return host.wayland


def _typing_on_wayland(
    host: Host, wayland: Connection, focus: Focus, keys: Keyboard
) -> tuple[Focus, Typist, Clipboard]:
    clipboard = WaylandClipboard(_selections(host, wayland, focus), focus)
    typist = Typist(keys, clipboard, focus, InputMethods(host.session_bus).is_composing)
    host.stack.push_async_callback(typist.close)
    return focus, typist, clipboard


def _has_gnomes_xwayland() -> bool:
    return is_desktop("GNOME") and bool(os.environ.get("DISPLAY"))


def _selections(host: Host, wayland: Connection, focus: Focus) -> list[Selection]:
    kinds = (False, True) if any("primary_selection" in name for name in wayland.globals) else (False,)
    if manager := manager_of(wayland):
        return [DataControlSelection(wayland, manager, primary) for primary in kinds]
    if _has_gnomes_xwayland():
        from saykey.desktop.linux.wayland.xwayland import XWayland, XWaylandSelection

        host.stack.push_async_callback((server := XWayland()).close)
        return [XWaylandSelection(server, name) for name in ("CLIPBOARD", "PRIMARY")]
    return [wl_clipboard.WlClipboardSelection(wayland.path, focus, primary) for primary in kinds]


async def _check_clipboard(host: Host, if_missing: Literal["warning", "failed"], missing: str) -> Check:
    if host.wayland and manager_of(host.wayland):
        return Check("clipboard", "ok", "the compositor's data control")
    if _has_gnomes_xwayland():
        from saykey.desktop.linux.wayland.xwayland import XWayland

        host.stack.push_async_callback((server := XWayland()).close)
        try:
            await server.connection()
        except DesktopError as error:
            return failure("clipboard", error)
        return Check("clipboard", "ok", "XWayland's selections")
    better = "Install the package xwayland, and log in again." if is_desktop("GNOME") else ""
    if not (shutil.which("wl-copy") and shutil.which("wl-paste")):
        return Check("clipboard", if_missing, missing, better or wl_clipboard.INSTALL)
    detail = "wl-clipboard, which takes the focus for a moment and puts back only one format."
    return Check("clipboard", "warning" if better else "ok", detail, better)
