"""pynput's event tap."""

import asyncio
import os
import time
from typing import Any

import Quartz
from pynput import keyboard

from saykey.desktop.hooks import HookedHotkeys
from saykey.desktop.hotkeys import EventClock
from saykey.desktop.interfaces import Notifier
from saykey.desktop.macos import keys, permissions

# macOS does not say when a permission is given, so the tap is tried again for as long as it is refused.
RETRY_S = 2.0

_TICK_NS = 125 / 3
_KEYS = (Quartz.kCGEventKeyDown, Quartz.kCGEventKeyUp, Quartz.kCGEventFlagsChanged)
_POINTER = (
    *(Quartz.kCGEventLeftMouseDown, Quartz.kCGEventRightMouseDown),
    *(Quartz.kCGEventOtherMouseDown, Quartz.kCGEventScrollWheel),
)
_DISABLED = (Quartz.kCGEventTapDisabledByTimeout, Quartz.kCGEventTapDisabledByUserInput)


class _Listener(keyboard.Listener):  # type: ignore[misc]
    """pynput's own loop wakes every second and reads the layout off the main thread, which can crash.

    Its handler leaves a disabled tap off, and can't tell the two Option keys apart.
    """

    _EVENTS = sum(1 << kind for kind in (*_KEYS, *_POINTER))

    def __init__(self, hotkeys: HookedHotkeys) -> None:
        super().__init__(suppress=True)  # For a tap that may swallow. `_handler` says which events.
        self.tap: Any = None
        self._hotkeys = hotkeys
        self._clock = EventClock()

    def _run(self) -> None:
        try:
            if tap := self._create_event_tap():
                self._loop = Quartz.CFRunLoopGetCurrent()
                source = Quartz.CFMachPortCreateRunLoopSource(None, tap, 0)
                Quartz.CFRunLoopAddSource(self._loop, source, Quartz.kCFRunLoopDefaultMode)
                self.tap = tap
        finally:
            self._mark_ready()
        if self.tap:
            Quartz.CFRunLoopRun()

    def _stop_platform(self) -> None:
        if self.tap:
            Quartz.CGEventTapEnable(self.tap, False)
            # With no source left, a run loop that has yet to start returns at once.
            Quartz.CFMachPortInvalidate(self.tap)
            Quartz.CFRunLoopStop(self._loop)

    def _handler(self, _proxy: Any, kind: int, event: Any, _context: Any) -> Any:
        if kind in _DISABLED:
            if self.running:
                self._hotkeys.forget()
                Quartz.CGEventTapEnable(self.tap, True)
        elif kind in _POINTER:
            self._hotkeys.on_pointer(kind == Quartz.kCGEventScrollWheel, self._time_of(event))
        elif Quartz.CGEventGetIntegerValueField(event, Quartz.kCGEventSourceUnixProcessID) != os.getpid():
            return None if self._swallows(kind, event) else event
        return event

    def _swallows(self, kind: int, event: Any) -> bool:
        code = Quartz.CGEventGetIntegerValueField(event, Quartz.kCGKeyboardEventKeycode)
        held = keys.modifiers_in(Quartz.CGEventGetFlags(event))
        when = self._time_of(event)
        if kind != Quartz.kCGEventFlagsChanged:
            return self._hotkeys.on_key(code, kind == Quartz.kCGEventKeyDown, held, when)
        # Caps Lock and Fn come this way too.
        return code in keys.MODIFIER_CODES and self._hotkeys.on_key(code, code in held, held - {code}, when)

    def _time_of(self, event: Any) -> float:
        stamp_ms = Quartz.CGEventGetTimestamp(event) / 1e6
        # It should be in nanoseconds, but Apple silicon gives some in ticks. Others would lie far ahead.
        in_ticks = stamp_ms * _TICK_NS < (time.monotonic() + 1) * 1000
        return self._clock.time_of(stamp_ms * _TICK_NS if in_ticks else stamp_ms)


class MacHook:
    def __init__(self, notifier: Notifier) -> None:
        self._notifier = notifier
        self._listener: _Listener | None = None
        self._retry: asyncio.TimerHandle | None = None

    @property
    def sees_everything(self) -> bool:
        return permissions.may_type() and not permissions.input_is_secure()

    def start(self, hotkeys: HookedHotkeys) -> None:
        # Without the permission a tap may still be made, with the keys left out.
        if permissions.may_type():
            listener = _Listener(hotkeys)
            listener.start()
            listener.wait()
            if listener.tap:
                self._listener, self._retry = listener, None
                return
        if self._retry is None:
            pane = "Input Monitoring" if permissions.may_type() else "Accessibility"
            self._notifier.notify("Saykey can't see the hotkey yet", permissions.how_to_allow(pane))
        self._retry = asyncio.get_running_loop().call_later(RETRY_S, self.start, hotkeys)

    def stop(self) -> None:
        if self._retry:
            self._retry.cancel()
        if self._listener:
            self._listener.stop()
        self._listener = self._retry = None
