"""Locking, suspending and being asked to close."""

import ctypes
import signal
from collections.abc import Callable
from ctypes import byref, wintypes

from saykey.desktop.hooks import HookedHotkeys
from saykey.desktop.interfaces import SessionEvent
from saykey.desktop.windows.api import user32, wtsapi32
from saykey.desktop.windows.hidden_window import HiddenWindow

_WM_CLOSE, _WM_ENDSESSION, _WM_POWERBROADCAST, _WM_WTSSESSION_CHANGE = 0x10, 0x16, 0x218, 0x2B1
_SESSION_EVENTS = {0x7: SessionEvent.LOCKED, 0x8: SessionEvent.UNLOCKED}
_POWER_EVENTS = {0x4: SessionEvent.SUSPENDING, 0x12: SessionEvent.RESUMED}
_THIS_SESSION, _SESSION_INFO_EX = -1, 25


class WindowsSession:
    def __init__(self, window: HiddenWindow, hotkeys: HookedHotkeys) -> None:
        self._window = window
        self._hotkeys = hotkeys
        # `taskkill` and signing out.
        window.handlers[_WM_CLOSE] = lambda _: _quit()
        window.handlers[_WM_ENDSESSION] = lambda ending: _quit() if ending else None

    async def watch(self, on_event: Callable[[SessionEvent], None]) -> None:
        def report(event: SessionEvent | None) -> None:
            if event:
                on_event(event)
            # Windows silently removes a hook that was once slow to answer, as one is after a sleep.
            if event in (SessionEvent.UNLOCKED, SessionEvent.RESUMED):
                self._hotkeys.restart()

        def relay(events: dict[int, SessionEvent]) -> Callable[[int], None]:
            return lambda reason: self._hotkeys.post(lambda: report(events.get(reason)))

        self._window.handlers[_WM_WTSSESSION_CHANGE] = relay(_SESSION_EVENTS)
        self._window.handlers[_WM_POWERBROADCAST] = relay(_POWER_EVENTS)
        wtsapi32.WTSRegisterSessionNotification(self._window.handle, 0)
        # Modern Standby is announced only to those who ask.
        user32.RegisterSuspendResumeNotification(self._window.handle, 0)
        if _is_locked():
            on_event(SessionEvent.LOCKED)


def _quit() -> None:
    signal.raise_signal(signal.SIGTERM)


def _is_locked() -> bool:
    answer = ctypes.POINTER(ctypes.c_int32)()
    query = wtsapi32.WTSQuerySessionInformationW
    if not query(None, _THIS_SESSION, _SESSION_INFO_EX, byref(answer), byref(wintypes.DWORD())):
        return False
    # WTSINFOEXW: the level, padding, the session's id, its state, then flags where 0 means locked.
    level, _, _, _, flags = answer[:5]
    wtsapi32.WTSFreeMemory(answer)
    return bool(level == 1 and flags == 0)
