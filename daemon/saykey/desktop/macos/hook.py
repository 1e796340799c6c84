"""pynput's event taps."""

import asyncio
import os
import time
from collections.abc import Callable
from typing import Any

import Quartz
from pynput import keyboard

from saykey.desktop.hooks import HOLD_CHECK_S, HookedHotkeys
from saykey.desktop.hotkeys import Codes, EventClock
from saykey.desktop.macos import keys, permissions

RETRY_S = 10.0

_TICK_NS = 125 / 3
_BUTTONS = (Quartz.kCGEventOtherMouseDown, Quartz.kCGEventOtherMouseUp)
_KEYS = (Quartz.kCGEventKeyDown, Quartz.kCGEventKeyUp, Quartz.kCGEventFlagsChanged, *_BUTTONS)
_POINTER = (Quartz.kCGEventLeftMouseDown, Quartz.kCGEventRightMouseDown, Quartz.kCGEventScrollWheel)
_DISABLED = (Quartz.kCGEventTapDisabledByTimeout, Quartz.kCGEventTapDisabledByUserInput)
# A short press of Fn sends this key as well.
_GLOBE = 0xB3


class _Listener(keyboard.Listener):  # type: ignore[misc]
    """pynput's own loop wakes every second and reads the layout off the main thread, which can crash.

    Its handler leaves a disabled tap off, and can't tell the two Option keys apart.
    """

    def __init__(self, kinds: tuple[int, ...], swallows: bool, on_event: Callable[[int, Any], bool]) -> None:
        super().__init__(suppress=swallows)
        self._EVENTS = sum(1 << kind for kind in kinds)
        self.tap: Any = None
        self._on_event = on_event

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
        return None if self.running and self._on_event(kind, event) else event


class MacHook:
    """`on_lost` is called when macOS has refused or disabled a tap. It decides whether to start again."""

    def __init__(self, on_lost: Callable[[], None]) -> None:
        self._on_lost = on_lost
        self._listeners: list[_Listener] = []
        self._retry: asyncio.TimerHandle | None = None
        self._clock = EventClock()
        self._fn = self._injected = Codes()
        # The swallowed keys that are down, each with a mark of its press.
        self._presses: dict[int, object] = {}

    @property
    def sees_everything(self) -> bool:
        return bool(self._listeners) and not permissions.input_is_secure()

    def held(self) -> Codes:
        """The held modifiers that the hardware's flags leave out: Fn, and those that programs inject."""
        return self._injected | (self._fn if keys.hardware_flags() & keys.FN_FLAG else Codes())

    def start(self, hotkeys: HookedHotkeys) -> None:
        if not permissions.may_type():
            return
        # A tap that only listens holds nothing up, so the pointer works whatever becomes of the other.
        for kinds, swallows in ((_KEYS, True), (_POINTER, False)):
            listener = _Listener(kinds, swallows, lambda kind, event: self._swallows(hotkeys, kind, event))
            listener.start()
            listener.wait()
            self._listeners.append(listener)
        if not all(listener.tap for listener in self._listeners):
            self.stop()
            self._retry = asyncio.get_running_loop().call_later(RETRY_S, self._on_lost)

    def watch_buttons(self) -> None:
        """The tap for keys has them too."""

    def stop(self) -> None:
        if self._retry:
            self._retry.cancel()
        for listener in self._listeners:
            listener.stop()
        self._listeners, self._presses = [], {}
        self._fn = self._injected = Codes()

    def _swallows(self, hotkeys: HookedHotkeys, kind: int, event: Any) -> bool:
        def field(name: int) -> int:
            return int(Quartz.CGEventGetIntegerValueField(event, name))

        if kind in _DISABLED:
            hotkeys.post(self._on_lost)
        elif kind in _POINTER:
            is_wheel = kind == Quartz.kCGEventScrollWheel
            # A trackpad scrolls on after the fingers have left it.
            if not (is_wheel and field(Quartz.kCGScrollWheelEventMomentumPhase)):
                hotkeys.on_pointer(is_wheel, self._time_of(event))
        elif (pid := field(Quartz.kCGEventSourceUnixProcessID)) != os.getpid():
            if kind in _BUTTONS:
                code = keys.FIRST_BUTTON + field(Quartz.kCGMouseEventButtonNumber)
            else:
                code = field(Quartz.kCGKeyboardEventKeycode)
            return code != _GLOBE and self._on_key(hotkeys, kind, code, event, is_injected=pid != 0)
        return False

    def _on_key(self, hotkeys: HookedHotkeys, kind: int, code: int, event: Any, is_injected: bool) -> bool:
        flags, when = Quartz.CGEventGetFlags(event), self._time_of(event)
        # Arrows and function keys set its flag too, so only its own event counts.
        if kind == Quartz.kCGEventFlagsChanged and code == keys.FN:
            self._fn = Codes({code} if flags & keys.FN_FLAG else ())
        held = keys.modifiers_in(flags) | self._fn
        self._injected = held if is_injected else self._injected & held
        if kind == Quartz.kCGEventFlagsChanged:
            # Caps Lock comes this way too.
            is_known = code in keys.MODIFIER_CODES or code == keys.FN
            return is_known and hotkeys.on_key(code, code in held, held - {code}, when)
        down = kind in (Quartz.kCGEventKeyDown, Quartz.kCGEventOtherMouseDown)
        # On a laptop it takes Fn to press F9, which is then no chord.
        swallows = hotkeys.on_key(code, down, held if hotkeys.is_holding else held - self._fn, when)
        if not down:
            self._presses.pop(code, None)
        elif swallows and kind not in _BUTTONS and code not in self._presses:
            self._presses[code] = press = object()
            hotkeys.post(lambda: self._watch(hotkeys, code, press))
        return swallows

    def _watch(self, hotkeys: HookedHotkeys, code: int, press: object) -> None:
        """Secure input hides the release of a key that is no modifier, while clicks are still seen."""

        def check() -> None:
            if self._presses.get(code) is not press:
                return
            if not permissions.input_is_secure() or keys.is_down(code):
                self._watch(hotkeys, code, press)
            else:
                self._presses.pop(code, None)
                hotkeys.on_key(code, False, Codes(), time.monotonic())

        asyncio.get_running_loop().call_later(HOLD_CHECK_S, check)

    def _time_of(self, event: Any) -> float:
        stamp_ms = Quartz.CGEventGetTimestamp(event) / 1e6
        # It should be in nanoseconds, but Apple silicon gives some in ticks. Others would lie far ahead.
        in_ticks = stamp_ms * _TICK_NS < (time.monotonic() + 1) * 1000
        return self._clock.time_of(stamp_ms * _TICK_NS if in_ticks else stamp_ms)
