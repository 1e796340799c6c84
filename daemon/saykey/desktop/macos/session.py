"""Locking, switching users and sleeping."""

from collections.abc import Callable
from typing import Any

import AppKit
import Quartz

from saykey.desktop.hooks import HookedHotkeys
from saykey.desktop.interfaces import SessionEvent
from saykey.desktop.macos import main_thread

# Apple does not document these two, nor the key in `_is_locked`.
_SCREEN_EVENTS = {
    "com.apple.screenIsLocked": SessionEvent.LOCKED,
    "com.apple.screenIsUnlocked": SessionEvent.UNLOCKED,
}
_WORKSPACE_EVENTS = {
    AppKit.NSWorkspaceSessionDidResignActiveNotification: SessionEvent.LOCKED,
    AppKit.NSWorkspaceSessionDidBecomeActiveNotification: SessionEvent.UNLOCKED,
    AppKit.NSWorkspaceWillSleepNotification: SessionEvent.SUSPENDING,
    AppKit.NSWorkspaceDidWakeNotification: SessionEvent.RESUMED,
}


class SaykeySessionObserver(AppKit.NSObject):  # type: ignore[misc]
    def notice_(self, notification: Any) -> None:
        self.on_event((_SCREEN_EVENTS | _WORKSPACE_EVENTS)[notification.name()])


class MacSession:
    def __init__(self, hotkeys: HookedHotkeys) -> None:
        self._hotkeys = hotkeys
        self._observer = SaykeySessionObserver.alloc().init()
        self._screen = AppKit.NSDistributedNotificationCenter.defaultCenter()
        self._workspace = AppKit.NSWorkspace.sharedWorkspace().notificationCenter()

    async def watch(self, on_event: Callable[[SessionEvent], None]) -> None:
        def report(event: SessionEvent) -> None:
            on_event(event)
            self._hotkeys.forget()

        self._observer.on_event = lambda event: self._hotkeys.post(lambda: report(event))
        main_thread.call(self._subscribe)
        if _is_locked():
            on_event(SessionEvent.LOCKED)

    def close(self) -> None:
        self._screen.removeObserver_(self._observer)
        self._workspace.removeObserver_(self._observer)

    def _subscribe(self) -> None:
        # By default they are held back while the application is not in front, which Saykey never is.
        at_once = AppKit.NSNotificationSuspensionBehaviorDeliverImmediately
        for name in _SCREEN_EVENTS:
            self._screen.addObserver_selector_name_object_suspensionBehavior_(
                self._observer, "notice:", name, None, at_once
            )
        for name in _WORKSPACE_EVENTS:
            self._workspace.addObserver_selector_name_object_(self._observer, "notice:", name, None)


def _is_locked() -> bool:
    return bool((Quartz.CGSessionCopyCurrentDictionary() or {}).get("CGSSessionScreenIsLocked"))
