"""Tells holds, taps, double taps and shortcuts apart."""

from collections.abc import Callable
from typing import Literal, Protocol

from saykey.desktop.interfaces import KeyAction, KeyEvent
from saykey.settings.schema import HotkeySettings

# Until then a press may be a tap or the start of a shortcut, so nothing wakes or shows.
CONFIRM_S = 0.2
SHORTCUT_S = 0.5
TAP_S = 0.3
DOUBLE_TAP_GAP_S = 0.4


class Timer(Protocol):
    def cancel(self) -> None: ...


class Clock(Protocol):
    def call_later(self, delay: float, callback: Callable[[], None], /) -> Timer: ...


class Recorder(Protocol):
    @property
    def state(self) -> Literal["idle", "tentative", "held", "hands-free"]: ...

    def begin(self, translate: bool) -> None:
        """Start recording, without waking or showing anything."""

    def confirm(self, hands_free: bool) -> None: ...
    def finish(self) -> None: ...
    def cancel(self) -> None: ...
    def discard(self) -> None: ...


class Gestures:
    def __init__(
        self, recorder: Recorder, clock: Clock, settings: HotkeySettings, translate: bool = False
    ) -> None:
        self.settings = settings
        self._recorder = recorder
        self._clock = clock
        self._translate = translate
        # What the press in progress would do, unless it turns out to be a shortcut.
        self._press: Literal["starts", "stops"] | None = None
        self._pressed_at = 0.0
        self._tapped_at: float | None = None
        self._confirmation: Timer | None = None

    @property
    def is_pressed(self) -> bool:
        return self._press is not None

    def on_key(self, event: KeyEvent) -> None:
        if event.action is KeyAction.PRESSED:
            self._pressed(event.time)
        elif event.action is KeyAction.RELEASED:
            self._released(event.time)
        elif event.action is KeyAction.ESCAPE:
            self._end_press()
            self._tapped_at = None
            self._recorder.cancel()
        else:
            self._other_input(event.time)

    def _pressed(self, now: float) -> None:
        self._end_press()
        self._pressed_at = now
        bare = self.settings.key.is_bare_modifier
        if self._recorder.state != "idle":
            if bare:
                self._press = "stops"
            else:
                self._recorder.finish()
            return
        self._press = "starts"
        self._recorder.begin(self._translate)
        if bare:
            self._confirmation = self._clock.call_later(CONFIRM_S, self._confirm)
        else:
            self._confirm()

    def _confirm(self) -> None:
        self._recorder.confirm(hands_free=self.settings.mode == "toggle")

    def _released(self, now: float) -> None:
        press, tapped_at, self._tapped_at = self._end_press(), self._tapped_at, None
        if press == "stops":
            self._recorder.finish()
        elif press is None:
            return
        elif self.settings.mode == "toggle":
            self._confirm()
        elif now - self._pressed_at >= TAP_S:
            self._recorder.confirm(hands_free=False)
            self._recorder.finish()
        elif tapped_at is not None and self._pressed_at - tapped_at <= DOUBLE_TAP_GAP_S:
            self._recorder.confirm(hands_free=True)
        else:
            self._tapped_at = now
            self._recorder.discard()

    def _other_input(self, now: float) -> None:
        self._tapped_at = None
        if not self.settings.key.is_bare_modifier:
            return
        if self._press == "stops":
            self._end_press()
        elif self._press == "starts" and now - self._pressed_at < SHORTCUT_S:
            self._end_press()
            self._recorder.discard()

    def _end_press(self) -> Literal["starts", "stops"] | None:
        if self._confirmation:
            self._confirmation.cancel()
        press, self._press, self._confirmation = self._press, None, None
        return press
