"""Puts the back ends for macOS together."""

from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager

from saykey.desktop.hooked_keys import HookedHotkeys, KeyRouter, require_automatic
from saykey.desktop.interfaces import Desktop
from saykey.desktop.macos import main_thread, permissions
from saykey.desktop.macos.clipboard import MacLender
from saykey.desktop.macos.focus import MacFocus
from saykey.desktop.macos.hook import MacHook
from saykey.desktop.macos.keyboard import MacSender
from saykey.desktop.macos.keys import MacKeys
from saykey.desktop.macos.notifier import MacNotifier
from saykey.desktop.macos.session import MacSession
from saykey.desktop.pystray_tray import PystrayTray
from saykey.desktop.text_clipboard import TextClipboard
from saykey.desktop.unicode_typist import UnicodeTypist
from saykey.settings.schema import DesktopSettings


@asynccontextmanager
async def open_desktop(settings: DesktopSettings, on_lost: Callable[[], None]) -> AsyncIterator[Desktop]:
    """It needs `system.run_main`. The desktop lasts as long as the process, so `on_lost` is never called."""
    require_automatic(settings)
    main_thread.call(permissions.ask_for_missing)
    async with AsyncExitStack() as stack:
        keys, notifier = MacKeys(), MacNotifier()
        router = KeyRouter(keys, None if settings.hotkeys == "none" else MacHook(notifier))
        stack.callback(router.close)
        typist = UnicodeTypist(MacSender(keys), MacLender(), router)
        stack.push_async_callback(typist.close)
        tray = PystrayTray(main_thread.post)
        stack.push_async_callback(tray.close)
        session = MacSession(router)
        stack.callback(session.close)
        yield Desktop(
            hotkeys=HookedHotkeys(router),
            translate_hotkeys=HookedHotkeys(router),
            focus=MacFocus(),
            typist=typist,
            clipboard=TextClipboard(),
            tray=tray,
            notifier=notifier,
            session=session,
            hotkey_advice=router.advice,
        )
