"""Puts the back ends for Windows together."""

from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager

from saykey.desktop.hooked_keys import HookedHotkeys, KeyRouter, require_automatic
from saykey.desktop.interfaces import Desktop
from saykey.desktop.pystray_tray import PystrayTray
from saykey.desktop.text_clipboard import TextClipboard
from saykey.desktop.unicode_typist import UnicodeTypist
from saykey.desktop.windows.clipboard import WindowsLender
from saykey.desktop.windows.focus import WindowsFocus
from saykey.desktop.windows.hidden_window import HiddenWindow
from saykey.desktop.windows.hook import WindowsHook
from saykey.desktop.windows.keyboard import WindowsSender
from saykey.desktop.windows.keys import WindowsKeys
from saykey.desktop.windows.session import WindowsSession
from saykey.settings.schema import DesktopSettings


@asynccontextmanager
async def open_desktop(settings: DesktopSettings, on_lost: Callable[[], None]) -> AsyncIterator[Desktop]:
    """The desktop lasts as long as the process, so `on_lost` is never called."""
    require_automatic(settings)
    async with AsyncExitStack() as stack:
        window = HiddenWindow()
        stack.callback(window.close)
        keys = WindowsKeys()
        router = KeyRouter(keys, None if settings.hotkeys == "none" else WindowsHook(keys))
        stack.callback(router.close)
        typist = UnicodeTypist(WindowsSender(keys), WindowsLender(window), router)
        stack.push_async_callback(typist.close)
        tray = PystrayTray()
        stack.push_async_callback(tray.close)
        yield Desktop(
            hotkeys=HookedHotkeys(router),
            translate_hotkeys=HookedHotkeys(router),
            focus=WindowsFocus(),
            typist=typist,
            clipboard=TextClipboard(),
            tray=tray,
            notifier=tray,
            session=WindowsSession(window, router),
            hotkey_advice=router.advice,
        )
