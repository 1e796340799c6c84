"""What macOS lets this process do, and what to click where it does not."""

import ctypes
import os
from functools import cache

import Quartz

from saykey.desktop.macos import bundle


@cache
def may_type() -> bool:
    """Whether it has Accessibility, which the hotkey needs too. PermissionWatch clears the cache.

    AXIsProcessTrusted can stay false after a grant, and true after Saykey is removed from the list.
    Whether a tap may filter keys is decided at each call. A refusal leaks a Mach port, so it is cached.
    """
    tap = Quartz.CGEventTapCreate(
        Quartz.kCGSessionEventTap,
        Quartz.kCGTailAppendEventTap,
        Quartz.kCGEventTapOptionDefault,
        1 << Quartz.kCGEventKeyDown,
        lambda _proxy, _kind, event, _context: event,
        None,
    )
    if tap:
        Quartz.CGEventTapEnable(tap, False)
        Quartz.CFMachPortInvalidate(tap)
    return bool(tap)


def input_is_secure() -> bool:
    """Then no program sees keys other than modifiers."""
    return bool(_carbon().IsSecureEventInputEnabled())


def owner() -> str | None:
    """The application that started this process, and holds its permissions. A bare Python has none."""
    if bundle.is_this_process():
        return "Saykey"
    return "your terminal" if "TERM_PROGRAM" in os.environ or "TERM" in os.environ else None


def how_to_allow(pane: str) -> str:
    if owner():
        return f"Open System Settings > Privacy & Security > {pane}, and switch on {owner()}."
    return "Run `saykey setup`, which starts Saykey as an application that can be given it."


@cache
def _carbon() -> ctypes.CDLL:
    carbon = ctypes.CDLL("/System/Library/Frameworks/Carbon.framework/Carbon")
    carbon.IsSecureEventInputEnabled.restype = ctypes.c_bool
    return carbon
