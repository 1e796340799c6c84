"""Puts the back ends for Windows together."""

from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager

from saykey.desktop.hooks import HookedHotkeys, require_automatic
from saykey.desktop.interfaces import Desktop
from saykey.desktop.typist import KeyboardTypist
from saykey.desktop.windows.clipboard import WindowsClipboard
from saykey.desktop.windows.focus import WindowsFocus
from saykey.desktop.windows.hidden_window import HiddenWindow
from saykey.desktop.windows.hook import WindowsHook
from saykey.desktop.windows.keyboard import WindowsKeyboard
from saykey.desktop.windows.keys import WindowsKeys
from saykey.desktop.windows.session import WindowsSession
from saykey.desktop.windows.tray import WindowsTray
from saykey.settings.schema import DesktopSettings


@asynccontextmanager
async def open_desktop(settings: DesktopSettings, on_lost: Callable[[], None]) -> AsyncIterator[Desktop]:
    """The desktop lasts as long as the process, so `on_lost` is never called."""
    require_automatic(settings)
    async with AsyncExitStack() as stack:
        window = HiddenWindow()
        stack.callback(window.close)
        keys = WindowsKeys()
        hotkeys = HookedHotkeys(keys, None if settings.hotkeys == "none" else WindowsHook(keys))
        stack.callback(hotkeys.close)
        clipboard = WindowsClipboard(window)
        typist = KeyboardTypist(WindowsKeyboard(keys), clipboard)
        stack.push_async_callback(typist.close)
        tray = WindowsTray()
        stack.push_async_callback(tray.close)
        session = WindowsSession(window, hotkeys)
        yield Desktop(hotkeys, WindowsFocus(), typist, clipboard, tray, tray, session, hotkeys.advice)
