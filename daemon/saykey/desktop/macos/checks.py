"""What `saykey doctor` says of the desktop on macOS."""

import AppKit
import Quartz

from saykey.checks import Check
from saykey.desktop.hooks import check_hotkey, check_settings
from saykey.desktop.macos import permissions
from saykey.desktop.macos.keys import MacKeys
from saykey.settings.schema import Settings

_LOG_IN = "Log in at the screen, and start Saykey there."


async def check_desktop(settings: Settings, daemon_is_running: bool) -> list[Check]:
    """It sends no key and opens no dialog. The permissions checked are this process's own."""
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
        *permissions.check_permissions(),
    ]


def _with_accessibility(check: Check) -> Check:
    if check.result != "ok" or permissions.may_type():
        return check
    fix = permissions.how_to_allow("Accessibility")
    return Check(check.name, "failed", "It needs the Accessibility permission.", fix)
