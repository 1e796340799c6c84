"""Puts the back ends for macOS together."""

from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager

from saykey.desktop.hooks import HookedHotkeys, require_automatic
from saykey.desktop.interfaces import Desktop
from saykey.desktop.macos import main_thread, permissions
from saykey.desktop.macos.clipboard import MacClipboard
from saykey.desktop.macos.focus import MacFocus
from saykey.desktop.macos.hook import MacHook
from saykey.desktop.macos.keyboard import MacKeyboard
from saykey.desktop.macos.keys import MacKeys
from saykey.desktop.macos.notifier import MacNotifier
from saykey.desktop.macos.session import MacSession
from saykey.desktop.pystray_tray import PystrayTray
from saykey.desktop.typist import KeyboardTypist
from saykey.settings.schema import DesktopSettings


@asynccontextmanager
async def open_desktop(settings: DesktopSettings, on_lost: Callable[[], None]) -> AsyncIterator[Desktop]:
    """It needs `system.run_main`. The desktop lasts as long as the process, so `on_lost` is never called."""
    require_automatic(settings)
    main_thread.call(permissions.ask_for_missing)
    async with AsyncExitStack() as stack:
        keys, notifier = MacKeys(), MacNotifier()
        hotkeys = HookedHotkeys(keys, None if settings.hotkeys == "none" else MacHook(notifier))
        stack.callback(hotkeys.close)
        clipboard = MacClipboard()
        typist = KeyboardTypist(MacKeyboard(keys), clipboard)
        stack.push_async_callback(typist.close)
        tray = PystrayTray(main_thread.post)
        stack.push_async_callback(tray.close)
        session = MacSession(hotkeys)
        stack.callback(session.close)
        yield Desktop(hotkeys, MacFocus(), typist, clipboard, tray, notifier, session, hotkeys.advice)
