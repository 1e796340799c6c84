"""Locking, suspending and being asked to close."""

import ctypes
import signal
from collections.abc import Callable
from ctypes import byref, wintypes

from saykey.desktop.hooks import HookedHotkeys
from saykey.desktop.interfaces import SessionEvent
from saykey.desktop.windows.api import user32, wtsapi32
from saykey.desktop.windows.hidden_window import WM_CLOSE, HiddenWindow

_WM_ENDSESSION, _WM_POWERBROADCAST, _WM_WTSSESSION_CHANGE = 0x16, 0x218, 0x2B1
_SESSION_EVENTS = {0x7: SessionEvent.LOCKED, 0x8: SessionEvent.UNLOCKED}
_POWER_EVENTS = {0x4: SessionEvent.SUSPENDING, 0x12: SessionEvent.RESUMED}
_THIS_SESSION, _SESSION_INFO_EX = -1, 25


class WindowsSession:
    def __init__(self, window: HiddenWindow, hotkeys: HookedHotkeys) -> None:
        self._window = window
        self._hotkeys = hotkeys
        window.handlers[WM_CLOSE] = lambda *_: _quit()  # `taskkill`
        window.handlers[_WM_ENDSESSION] = self._on_end

    async def watch(self, on_event: Callable[[SessionEvent], None]) -> None:
        def report(event: SessionEvent | None) -> None:
            if event:
                on_event(event)
            # Windows silently removes a hook that was once slow to answer, as one is after a sleep.
            if event in (SessionEvent.UNLOCKED, SessionEvent.RESUMED):
                self._hotkeys.restart()

        def relay(events: dict[int, SessionEvent]) -> Callable[[int, int], None]:
            return lambda reason, _: self._hotkeys.post(lambda: report(events.get(reason)))

        self._window.handlers[_WM_WTSSESSION_CHANGE] = relay(_SESSION_EVENTS)
        self._window.handlers[_WM_POWERBROADCAST] = relay(_POWER_EVENTS)
        wtsapi32.WTSRegisterSessionNotification(self._window.handle, 0)
        # Modern Standby is announced only to those who ask.
        user32.RegisterSuspendResumeNotification(self._window.handle, 0)
        if _is_locked():
            on_event(SessionEvent.LOCKED)

    def _on_end(self, is_ending: int, _reason: int) -> None:
        """Windows may end the process as soon as this returns."""
        if is_ending:
            _quit()
            self._window.wait_until_closed()


def _quit() -> None:
    # The handler is called directly: raising the signal from this thread can log a wake-up socket error.
    if callable(handler := signal.getsignal(signal.SIGTERM)):
        handler(signal.SIGTERM, None)


def _is_locked() -> bool:
    answer = ctypes.POINTER(ctypes.c_int32)()
    query = wtsapi32.WTSQuerySessionInformationW
    if not query(None, _THIS_SESSION, _SESSION_INFO_EX, byref(answer), byref(wintypes.DWORD())):
        return False
    # WTSINFOEXW: the level, padding, the session's id, its state, then flags where 0 means locked.
    level, _, _, _, flags = answer[:5]
    wtsapi32.WTSFreeMemory(answer)
    return bool(level == 1 and flags == 0)
