"""pynput's event tap."""

import asyncio
import os
from typing import Any

import Quartz
from pynput import keyboard

from saykey.desktop.hooked_keys import KeyRouter
from saykey.desktop.interfaces import Notifier
from saykey.desktop.macos import key_codes, permissions

# macOS does not say when a permission is given, so the tap is tried again for as long as it is refused.
RETRY_S = 2.0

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

    def __init__(self, router: KeyRouter) -> None:
        super().__init__(suppress=True)  # For a tap that may swallow. `_handler` says which events.
        self.tap: Any = None
        self._router = router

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
                self._router.forget()
                Quartz.CGEventTapEnable(self.tap, True)
        elif kind in _POINTER:
            self._router.on_pointer()
        elif Quartz.CGEventGetIntegerValueField(event, Quartz.kCGEventSourceUnixProcessID) != os.getpid():
            return None if self._swallows(kind, event) else event
        return event

    def _swallows(self, kind: int, event: Any) -> bool:
        code = Quartz.CGEventGetIntegerValueField(event, Quartz.kCGKeyboardEventKeycode)
        held = key_codes.modifiers_in(Quartz.CGEventGetFlags(event))
        if kind != Quartz.kCGEventFlagsChanged:
            return self._router.on_key(code, kind == Quartz.kCGEventKeyDown, held)
        # Caps Lock and Fn come this way too.
        return code in key_codes.MODIFIER_CODES and self._router.on_key(code, code in held, held - {code})


class MacHook:
    def __init__(self, notifier: Notifier) -> None:
        self._notifier = notifier
        self._listener: _Listener | None = None
        self._retry: asyncio.TimerHandle | None = None

    @property
    def sees_everything(self) -> bool:
        return permissions.may_type() and not permissions.input_is_secure()

    def start(self, router: KeyRouter) -> None:
        # Without the permission a tap may still be made, with the keys left out.
        if permissions.may_type():
            listener = _Listener(router)
            listener.start()
            listener.wait()
            if listener.tap:
                self._listener, self._retry = listener, None
                return
        if self._retry is None:
            pane = "Input Monitoring" if permissions.may_type() else "Accessibility"
            self._notifier.notify("Saykey can't see the hotkey yet", permissions.how_to_allow(pane))
        self._retry = router.loop.call_later(RETRY_S, self.start, router)

    def stop(self) -> None:
        if self._retry:
            self._retry.cancel()
        if self._listener:
            self._listener.stop()
        self._listener = self._retry = None
