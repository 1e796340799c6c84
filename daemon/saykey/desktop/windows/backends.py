"""The back ends for Windows, put together for the daemon and checked for the doctor."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager

from saykey.checks import Check
from saykey.desktop.hooks import HookedHotkeys, check_hotkey, check_settings, require_automatic
from saykey.desktop.interfaces import Desktop
from saykey.desktop.operating_system import FIELDS_OFF
from saykey.desktop.threaded_fields import ThreadedFields
from saykey.desktop.typist import Typist
from saykey.desktop.windows.api import user32
from saykey.desktop.windows.clipboard import WindowsClipboard
from saykey.desktop.windows.fields import check_fields, read_field
from saykey.desktop.windows.focus import WindowsFocus, give_focus_back, is_users_desktop
from saykey.desktop.windows.hidden_window import HiddenWindow
from saykey.desktop.windows.hook import WindowsHook
from saykey.desktop.windows.keyboard import WindowsKeyboard
from saykey.desktop.windows.keys import WindowsKeys
from saykey.desktop.windows.raw_input import RawInput
from saykey.desktop.windows.session import WindowsSession
from saykey.desktop.windows.tray import WindowsTray
from saykey.settings.schema import DesktopSettings, Settings


@asynccontextmanager
async def open_desktop(settings: DesktopSettings, on_lost: Callable[[], None]) -> AsyncIterator[Desktop]:
    """The desktop lasts as long as the process, so `on_lost` is never called."""
    require_automatic(settings)
    async with AsyncExitStack() as stack:
        window = HiddenWindow()
        stack.callback(window.close)
        keys = WindowsKeys()
        hotkeys = HookedHotkeys(
            keys, None if settings.hotkeys == "none" else WindowsHook(keys, RawInput(window))
        )
        stack.callback(hotkeys.close)
        clipboard = WindowsClipboard(window)
        typist = Typist(WindowsKeyboard(keys), clipboard)
        stack.push_async_callback(typist.close)
        tray = WindowsTray(after_menu=give_focus_back)
        stack.push_async_callback(tray.close)
        session = WindowsSession(window, hotkeys)
        fields = ThreadedFields(read_field)
        stack.callback(fields.close)
        yield Desktop(hotkeys, WindowsFocus(), typist, clipboard, tray, tray, session, hotkeys.advice, fields)


async def check_desktop(settings: Settings, daemon_is_running: bool) -> list[Check]:
    """Hooks don't exclude each other, so a running daemon changes nothing."""
    keys = WindowsKeys()
    return [
        check_settings(settings) or _desktop(),
        check_hotkey(settings, keys, WindowsHook(keys), "a keyboard hook"),
        _typist(keys),
        _clipboard(),
        _tray(),
        # In a thread, as the microphone's library may have set up COM on this one in another way.
        await asyncio.to_thread(check_fields) if settings.text.read_field else FIELDS_OFF,
    ]


def _desktop() -> Check:
    if is_users_desktop():
        return Check("desktop", "ok", "Windows")
    return Check(
        "desktop",
        "failed",
        "The desktop is locked, or this is a service or an SSH session.",
        "Sign in at the screen or by Remote Desktop, and start Saykey there.",
    )


def _typist(keys: WindowsKeys) -> Check:
    if obstacle := WindowsKeyboard(keys).obstacle():
        fix = "Click in an ordinary window, and run `saykey doctor` from there."
        return Check("typist", "warning", obstacle, fix)
    return Check("typist", "ok", "SendInput; windows that run as administrator can't be typed into")


def _clipboard() -> Check:
    for _ in range(20):
        if user32.OpenClipboard(None):
            user32.CloseClipboard()
            return Check("clipboard", "ok", "the Windows clipboard")
        time.sleep(0.01)
    fix = "Quit your clipboard manager or remote desktop program, and try again."
    return Check("clipboard", "warning", "Another program is holding the clipboard.", fix)


def _tray() -> Check:
    if user32.FindWindowW("Shell_TrayWnd", None):
        return Check("tray", "ok", "the taskbar; the icon may be behind its ^ button")
    return Check(
        "tray",
        "warning",
        "No taskbar is running, so there is no icon and no notification.",
        'Press Ctrl+Shift+Esc, click "Run new task", and enter explorer.exe.',
    )
