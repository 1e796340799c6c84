"""What macOS lets Saykey do, and what to click where it does not."""

import ctypes
import os
import sys
from functools import cache

import HIServices
import Quartz

from saykey.checks import Check

_NOT_ASKED, _RESTRICTED, _DENIED, _ALLOWED = range(4)  # AVAuthorizationStatus


def may_type() -> bool:
    return bool(HIServices.AXIsProcessTrusted())


def may_listen() -> bool:
    return bool(Quartz.CGPreflightListenEventAccess())


def ask_for_missing() -> None:
    """The system's own dialogs, which also put Saykey in the lists. They don't block."""
    if not may_type():
        HIServices.AXIsProcessTrustedWithOptions({HIServices.kAXTrustedCheckOptionPrompt: True})
    elif not may_listen():
        Quartz.CGRequestListenEventAccess()


def input_is_secure() -> bool:
    """Then no program sees keys other than modifiers."""
    return bool(_carbon().IsSecureEventInputEnabled())


def how_to_allow(pane: str) -> str:
    # A permission belongs to the application that started the process.
    who = "your terminal" if "TERM_PROGRAM" in os.environ else f"Python ({os.path.realpath(sys.executable)})"
    return f"Open System Settings > Privacy & Security > {pane}, and switch on {who}."


def check_permissions() -> list[Check]:
    return [
        _microphone(),
        _permission("Accessibility", may_type(), "Saykey can't type."),
        _permission("Input Monitoring", may_listen(), "Saykey can't see the hotkey."),
        _secure_input(),
    ]


def _permission(pane: str, allowed: bool, otherwise: str) -> Check:
    if allowed:
        return Check("permissions", "ok", f"{pane} is allowed")
    fix = f"{how_to_allow(pane)} Then start Saykey again."
    return Check("permissions", "failed", f"{pane} is not allowed, so {otherwise}", fix)


def _microphone() -> Check:
    import AVFoundation  # Large, and the daemon has no use for it.

    status = AVFoundation.AVCaptureDevice.authorizationStatusForMediaType_(AVFoundation.AVMediaTypeAudio)
    if status == _NOT_ASKED:
        fix = "Hold the hotkey, and click Allow when macOS asks."
        return Check("permissions", "warning", "Microphone has not been asked for yet.", fix)
    if status == _RESTRICTED:
        fix = "Ask whoever manages this Mac to lift the restriction."
        return Check("permissions", "failed", "Microphone is restricted by a profile or Screen Time.", fix)
    return _permission("Microphone", status == _ALLOWED, "Saykey hears only silence.")


def _secure_input() -> Check:
    if not input_is_secure():
        return Check("permissions", "ok", "secure input is off")
    return Check(
        "permissions",
        "warning",
        "Secure input is on, so only a hotkey made of modifiers is seen, and Escape does not cancel.",
        "Leave the password field, or untick Secure Keyboard Entry in the Terminal or iTerm2 menu. "
        "If it stays on, lock and unlock the screen.",
    )


@cache
def _carbon() -> ctypes.CDLL:
    carbon = ctypes.CDLL("/System/Library/Frameworks/Carbon.framework/Carbon")
    carbon.IsSecureEventInputEnabled.restype = ctypes.c_bool
    return carbon
