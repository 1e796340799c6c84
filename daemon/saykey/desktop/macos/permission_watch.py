"""Asks for the daemon's permissions, follows them, and reports them as findings."""

import asyncio
from collections.abc import Callable

import AppKit
import AVFoundation
import HIServices
import objc
import Quartz

from saykey.checks import Check
from saykey.desktop.findings import Findings
from saykey.desktop.interfaces import Notifier
from saykey.desktop.macos import main_thread, permissions

# macOS announces no change, and a tap that has lost its permission holds up every key until it is removed.
CHECK_S = 2.0
CHECKS_PER_RETRY = 30
_SYSTEM_SETTINGS = "com.apple.systempreferences"
_NEEDED = "It needs the Accessibility permission."
# In place of the doctor's lines, while that is missing.
_DEPENDENTS = (
    Check("hotkey", "failed", _NEEDED),
    Check("typist", "failed", _NEEDED),
    Check("fields", "warning", _NEEDED),
)


class PermissionWatch:
    def __init__(self, findings: Findings, notifier: Notifier) -> None:
        self._findings = findings
        self._notifier = notifier
        self._restart_hook: Callable[[], None] = lambda: None
        self._timer: asyncio.TimerHandle | None = None
        self._checks = 0
        self._was_trusted = self._settings_were_open = False

    def start(self, restart_hook: Callable[[], None]) -> None:
        self._restart_hook = restart_hook
        # macOS can abort a bare Python that asks for the microphone, and launchd would start it again.
        if permissions.owner():
            main_thread.call(_ask_for_missing)
        self._was_trusted = bool(HIServices.AXIsProcessTrusted())
        self._check()

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()

    def on_tap_lost(self) -> None:
        """The tap may have timed out because the permission is gone, and must then stay off."""
        permissions.may_type.cache_clear()
        self._restart_hook()
        self._report()

    def _check(self) -> None:
        self._timer = asyncio.get_running_loop().call_later(CHECK_S, self._check)
        self._checks += 1
        allowed, trusted = permissions.may_type(), bool(HIServices.AXIsProcessTrusted())
        settings_are_open = _front_application() == _SYSTEM_SETTINGS
        is_due = not allowed and self._checks % CHECKS_PER_RETRY == 0
        if is_due or trusted != self._was_trusted or settings_are_open or self._settings_were_open:
            permissions.may_type.cache_clear()
        self._was_trusted, self._settings_were_open = trusted, settings_are_open
        if permissions.may_type() != allowed:
            self._restart_hook()
        self._report()

    def _report(self) -> None:
        findings, accessibility = self._findings, _accessibility()
        if accessibility.result == "failed" and findings.checks.get(accessibility.name) != accessibility:
            self._notifier.notify(accessibility.detail, accessibility.fix)
        for check in (accessibility, _input_monitoring(), _microphone()):
            findings.note(check)
        for check in _DEPENDENTS:
            if accessibility.result == "ok":
                findings.forget(check.name)
            else:
                findings.note(check)


def _ask_for_missing() -> None:
    """The system's own dialogs, which also put Saykey in the lists. They don't block."""
    if not permissions.may_type():
        HIServices.AXIsProcessTrustedWithOptions({HIServices.kAXTrustedCheckOptionPrompt: True})
    if _microphone_status() == AVFoundation.AVAuthorizationStatusNotDetermined:
        AVFoundation.AVCaptureDevice.requestAccessForMediaType_completionHandler_(
            AVFoundation.AVMediaTypeAudio, lambda _granted: None
        )


def _front_application() -> str | None:
    with objc.autorelease_pool():
        application = AppKit.NSWorkspace.sharedWorkspace().frontmostApplication()
        return application and application.bundleIdentifier()  # type: ignore[no-any-return]


def _accessibility() -> Check:
    if permissions.may_type():
        return Check("accessibility", "ok", "allowed")
    fix = f"{permissions.how_to_allow('Accessibility')} If it is on already, remove it and add it again."
    return Check(
        "accessibility", "failed", "Without Accessibility, Saykey can't see the hotkey or type.", fix
    )


def _input_monitoring() -> Check:
    # Accessibility includes it, unless it was refused on its own.
    if permissions.may_type() or Quartz.CGPreflightListenEventAccess():
        return Check("monitoring", "ok", "Input Monitoring is allowed")
    if not HIServices.AXIsProcessTrusted():
        return Check("monitoring", "ok", "Input Monitoring comes with Accessibility")
    fix = permissions.how_to_allow("Input Monitoring")
    return Check("monitoring", "failed", "Without Input Monitoring, Saykey can't see the hotkey.", fix)


def _microphone() -> Check:
    status = _microphone_status()
    if status == AVFoundation.AVAuthorizationStatusAuthorized:
        return Check("microphone", "ok", "allowed")
    if status == AVFoundation.AVAuthorizationStatusNotDetermined:
        if not permissions.owner():
            fix = permissions.how_to_allow("Microphone")
            return Check("microphone", "failed", "Saykey can't ask for the microphone.", fix)
        return Check("microphone", "warning", "macOS is asking whether Saykey may use it.", "Click Allow.")
    if status == AVFoundation.AVAuthorizationStatusRestricted:
        fix = "Ask whoever manages this Mac to lift the restriction."
        return Check("microphone", "failed", "The microphone is restricted by a profile or Screen Time.", fix)
    fix = f"{permissions.how_to_allow('Microphone')} Then start Saykey again."
    return Check("microphone", "failed", "Saykey may not use the microphone, so it hears only silence.", fix)


def _microphone_status() -> int:
    with objc.autorelease_pool():
        return int(
            AVFoundation.AVCaptureDevice.authorizationStatusForMediaType_(AVFoundation.AVMediaTypeAudio)
        )
