"""The back ends for macOS, put together for the daemon and checked for the doctor."""

from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager

import AppKit
import Quartz

from saykey.checks import Check
from saykey.desktop.hooks import HookedHotkeys, check_hotkey, check_settings, require_automatic
from saykey.desktop.interfaces import Desktop
from saykey.desktop.macos import main_thread, permissions
from saykey.desktop.macos.clipboard import MacClipboard
from saykey.desktop.macos.fields import read_field
from saykey.desktop.macos.focus import MacFocus
from saykey.desktop.macos.hook import MacHook
from saykey.desktop.macos.keyboard import MacKeyboard
from saykey.desktop.macos.keys import MacKeys
from saykey.desktop.macos.notifier import MacNotifier
from saykey.desktop.macos.session import MacSession
from saykey.desktop.operating_system import FIELDS_OFF
from saykey.desktop.pystray_tray import PystrayTray
from saykey.desktop.threaded_fields import ThreadedFields
from saykey.desktop.typist import Typist
from saykey.settings.schema import DesktopSettings, Settings

_LOG_IN = "Log in at the screen, and start Saykey there."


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
        typist = Typist(MacKeyboard(keys), clipboard)
        stack.push_async_callback(typist.close)
        tray = PystrayTray(main_thread.post)
        stack.push_async_callback(tray.close)
        session = MacSession(hotkeys)
        stack.callback(session.close)
        fields = ThreadedFields(read_field)
        stack.callback(fields.close)
        yield Desktop(hotkeys, MacFocus(), typist, clipboard, tray, notifier, session, hotkeys.advice, fields)


async def check_desktop(settings: Settings, daemon_is_running: bool) -> list[Check]:
    """The permissions checked are this process's own."""
    if Quartz.CGSessionCopyCurrentDictionary() is None:
        return [Check("desktop", "failed", "There is no graphical session here, as over SSH.", _LOG_IN)]
    return [
        check_settings(settings) or Check("desktop", "ok", "macOS"),
        _with_accessibility(check_hotkey(settings, MacKeys(), None, "an event tap")),
        _with_accessibility(Check("typist", "ok", "Unicode key events")),
        Check("clipboard", "ok", "the pasteboard")
        if AppKit.NSPasteboard.generalPasteboard() is not None
        else Check("clipboard", "warning", "The pasteboard server does not answer.", "Run `killall pboard`."),
        Check("tray", "ok", "the menu bar; a full one hides icons behind the notch")
        if AppKit.NSScreen.screens()
        else Check("tray", "warning", "There is no screen, and so no menu bar.", _LOG_IN),
        _fields() if settings.text.read_field else FIELDS_OFF,
        *permissions.check_permissions(),
    ]


def _fields() -> Check:
    if permissions.may_type():
        return Check("fields", "ok", "read through the accessibility API")
    fix = permissions.how_to_allow("Accessibility")
    return Check("fields", "warning", "It needs the Accessibility permission.", fix)


def _with_accessibility(check: Check) -> Check:
    if check.result != "ok" or permissions.may_type():
        return check
    fix = permissions.how_to_allow("Accessibility")
    return Check(check.name, "failed", "It needs the Accessibility permission.", fix)
