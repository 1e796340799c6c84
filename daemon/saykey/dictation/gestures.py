"""Tells holds, taps, double taps and shortcuts apart, by the times at which the keys really moved."""

from dataclasses import dataclass
from enum import Enum, auto

from saykey.desktop.interfaces import KeyAction, KeyEvent
from saykey.settings.schema import HotkeySettings

# Until then a bare modifier may be a tap or the start of a shortcut, so nothing wakes or shows.
CONFIRM_S = 0.2
SHORTCUT_S = 0.5
TAP_S = 0.3
DOUBLE_TAP_GAP_S = 0.4


class Gesture(Enum):
    """What the user wants of the dictation."""

    BEGIN = auto()
    HOLD = auto()
    HANDS_FREE = auto()
    FINISH = auto()
    CANCEL = auto()
    DISCARD = auto()


@dataclass(frozen=True)
class _Press:
    time: float
    # Whether it began the dictation. If not, it will end it, unless it turns out to be a shortcut.
    begins: bool
    is_bare_modifier: bool


class Gestures:
    def __init__(self, settings: HotkeySettings) -> None:
        self.settings = settings
        self._presses: dict[str, _Press] = {}
        self._tap: KeyEvent | None = None

    def of(self, event: KeyEvent, is_recording: bool) -> list[Gesture]:
        if event.action is KeyAction.PRESSED:
            return self._pressed(event, is_recording)
        if event.action is KeyAction.RELEASED:
            return self._released(event)
        if event.action is KeyAction.ESCAPE:
            return [Gesture.CANCEL]
        self._tap = None
        return self._end_shortcut(event.time)

    def of_staying_down(self, press: KeyEvent) -> list[Gesture]:
        """To be asked CONFIRM_S after each press."""
        held = self._presses.get(press.hotkey)
        return [self._confirmation] if held and held.begins and held.time == press.time else []

    def reset(self) -> None:
        """The keys that are down have no more say."""
        self._presses, self._tap = {}, None

    @property
    def _confirmation(self) -> Gesture:
        return Gesture.HANDS_FREE if self.settings.mode == "toggle" else Gesture.HOLD

    def _pressed(self, event: KeyEvent, is_recording: bool) -> list[Gesture]:
        # One hotkey may be the start of another, as right Ctrl is of Ctrl+T.
        gestures = self._end_shortcut(event.time)
        begins = bool(gestures) or not is_recording
        is_bare = self.settings.named_keys.get(event.hotkey, self.settings.key).is_bare_modifier
        if not (begins or is_bare):
            return [Gesture.FINISH]
        if begins:
            self._presses = {}
            gestures += [Gesture.BEGIN] if is_bare else [Gesture.BEGIN, self._confirmation]
        self._presses[event.hotkey] = _Press(event.time, begins, is_bare)
        return gestures

    def _released(self, event: KeyEvent) -> list[Gesture]:
        press, tap, self._tap = self._presses.pop(event.hotkey, None), self._tap, None
        if press is None:
            return []
        if not press.begins:
            return [Gesture.FINISH]
        if self.settings.mode == "toggle":
            return [Gesture.HANDS_FREE]
        if event.time - press.time >= TAP_S:
            return [Gesture.HOLD, Gesture.FINISH]
        if tap and tap.hotkey == event.hotkey and press.time - tap.time <= DOUBLE_TAP_GAP_S:
            return [Gesture.HANDS_FREE]
        self._tap = event
        return [Gesture.DISCARD]

    def _end_shortcut(self, time: float) -> list[Gesture]:
        """Other input came, so a bare modifier that is down may only be part of a shortcut."""
        gestures = []
        for name, press in list(self._presses.items()):
            if press.is_bare_modifier and not (press.begins and time - press.time >= SHORTCUT_S):
                del self._presses[name]
                gestures += [Gesture.DISCARD] if press.begins else []
        return gestures
