"""Turns the presses and releases of keys into the events of named hotkeys, on every system."""

import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from string import ascii_lowercase

from saykey.desktop.interfaces import DesktopError, KeyAction, KeyEvent
from saykey.settings.hotkey import Hotkey

# Keys, as the system at hand numbers them.
Codes = frozenset[int]

_WRAP_MS = 1 << 32
_FRESH_S = 0.05
_CHARACTERS = dict.fromkeys(ascii_lowercase, "a") | {"space": " ", ".": ".", ",": ","}


class EventClock:
    """Puts events' timestamps, in milliseconds that may wrap at 32 bits, on the clock of time.monotonic().

    `read` tells what the events' clock shows now, if it may be another. No offset between the two is
    kept, since either may stand still while its machine is suspended.
    """

    def __init__(self, read: Callable[[], float] | None = None) -> None:
        self._read = read
        self._started = time.monotonic()

    def time_of(self, stamp: float) -> float:
        now = time.monotonic()
        age = (now * 1000 - stamp) % _WRAP_MS / 1000
        # Reading may take a round trip, which an event that is fresh by our own clock can do without.
        if self._read and age > _FRESH_S:
            age, now = (self._read() - stamp) % _WRAP_MS / 1000, time.monotonic()
        # A program that fakes keys may give no timestamp, or make one up.
        return now - age if stamp and age < min(now - self._started, _WRAP_MS / 2000) else now


@dataclass(frozen=True)
class Binding:
    """A hotkey's keys. Any one of a set will do, as either Ctrl does for "ctrl"."""

    hotkey: Hotkey
    keys: Codes
    modifiers: tuple[Codes, ...]

    @property
    def own(self) -> Codes:
        return self.keys.union(*self.modifiers)

    def is_pressed_by(self, code: int, held: Codes) -> bool:
        if self.hotkey.is_bare_modifier:
            return code in self.own and all(part & (held | {code}) for part in (self.keys, *self.modifiers))
        # With a further modifier it is some application's shortcut.
        return code in self.keys and held <= self.own and all(part & held for part in self.modifiers)


@dataclass(frozen=True)
class Layout:
    """`codes` gives the keys with a name, or none. `missing` is the error for a hotkey with no keys."""

    codes: Callable[[str], Iterable[int]]
    modifiers: Codes
    missing: str = "The keyboard has no keys for the hotkey {hotkey}. Choose another."
    # Whether chords with Super go to the desktop, such as a binding to `saykey undo`, and not the window.
    super_is_desktops: bool = True

    def bind(self, hotkey: Hotkey) -> Binding:
        keys, *modifiers = (frozenset(self.codes(name)) for name in (hotkey.key, *hotkey.modifiers))
        if not keys or not all(modifiers):
            raise DesktopError(self.missing.format(hotkey=hotkey))
        return Binding(hotkey, keys, tuple(modifiers))


@dataclass(frozen=True, eq=False)
class Hold:
    binding: Binding
    # The release of any of these ends it.
    keys: Codes


class HotkeyTracker:
    """It does no I/O and reads no clock. `press` and `release` say whether applications should miss a key."""

    def __init__(self, report: Callable[[KeyEvent], None]) -> None:
        self.report = report
        self.recording = self.holds_back_enter = False
        self.bindings: Mapping[str, Binding] = {}
        self.holds: dict[str, Hold] = {}
        self.down: set[int] = set()
        self._swallowed: set[int] = set()
        self._modifiers = self._escape = self._enter = self._super = self._shift = Codes()
        self._enter_modifiers: dict[int, str] = {}
        self._characters: dict[int, str] = {}

    def bind(self, layout: Layout, bindings: Mapping[str, Binding]) -> None:
        """A hold that is under way still ends with the keys that began it."""
        self.bindings, self._modifiers = bindings, layout.modifiers
        self._escape, self._shift = frozenset(layout.codes("escape")), frozenset(layout.codes("shift"))
        self._characters = {code: kind for name, kind in _CHARACTERS.items() for code in layout.codes(name)}
        self._super = frozenset(layout.codes("super") if layout.super_is_desktops else ())
        self._enter = frozenset(layout.codes("enter"))
        # With these, Enter sends a message or breaks a line.
        names = ("ctrl", "shift") if layout.super_is_desktops else ("ctrl", "shift", "super")
        self._enter_modifiers = {code: name for name in names for code in layout.codes(name)}

    def close(self) -> None:
        self.report, self.recording, self.bindings, self.holds = lambda event: None, False, {}, {}
        self.holds_back_enter = False

    def match(self, code: int, held: Codes | None = None) -> str | None:
        """The hotkey that this key would press while the modifiers `held` are down: the most specific."""
        held = self._modifiers & self.down if held is None else held
        matches = (
            (-len(binding.modifiers), len(binding.own), name)
            for name, binding in self.bindings.items()
            if binding.is_pressed_by(code, held)
        )
        return min(matches, default=(0, 0, None))[2]

    def enter_chord(self, code: int, held: Codes | None = None) -> Hotkey | None:
        """The chord that this key makes, if it is an Enter to hold back."""
        held = self._modifiers & self.down if held is None else held
        if code in self._enter and held <= self._enter_modifiers.keys():
            return Hotkey("enter", tuple(sorted({self._enter_modifiers[each] for each in held})))
        return None

    def press(self, code: int, when: float) -> bool:
        if code in self.down:
            return code in self._swallowed
        name = self.match(code)
        self.down.add(code)
        if code in self._escape:
            if self.recording:
                self._swallowed.add(code)
            self.report(KeyEvent(KeyAction.ESCAPE, when))
        elif name:
            self.begin_hold(name, code, when)
        elif self.holds_back_enter and not self.holds and (chord := self.enter_chord(code)):
            self._swallowed.add(code)
            self.report(KeyEvent(KeyAction.ENTER, when, chord=chord))
        elif code not in self._modifiers:
            action = KeyAction.IDLE_INPUT if self._super & self.down else KeyAction.OTHER_INPUT
            self.report(KeyEvent(action, when, typed=self._character_of(code)))
        # A hotkey's own modifier is not reported as input, or a chord could not be double-tapped.
        elif not any(code in binding.own for binding in self._in_play()):
            self.other_input(when, is_idle=True)
        return code in self._swallowed

    def begin_hold(self, name: str, code: int, when: float) -> None:
        binding = self.bindings[name]
        if not (is_bare := binding.hotkey.is_bare_modifier):
            self._swallowed.add(code)
        if name not in self.holds:
            self.holds[name] = Hold(binding, binding.own & self.down if is_bare else frozenset({code}))
            self.report(KeyEvent(KeyAction.PRESSED, when, name))

    def release(self, code: int, when: float) -> bool:
        was_swallowed = code in self._swallowed
        self._swallowed.discard(code)
        self.down.discard(code)
        for name, hold in list(self.holds.items()):
            if code in hold.keys and name in self.holds:
                del self.holds[name]
                self.report(KeyEvent(KeyAction.RELEASED, when, name))
        return was_swallowed

    def release_all(self, when: float) -> None:
        for code in list(self.down):
            self.release(code, when)

    def set_modifiers(self, held: Codes, when: float) -> None:
        """For sources that can miss keys, but can ask the system which modifiers are down."""
        for code in (self._modifiers & self.down) - held:
            self.release(code, when)
        self.down |= held

    def other_input(self, when: float, is_idle: bool) -> None:
        self.report(
            KeyEvent(
                KeyAction.IDLE_INPUT if is_idle else KeyAction.OTHER_INPUT,
                when,
                typed=None if is_idle else "",
            )
        )

    def _character_of(self, code: int) -> str:
        kind, held = self._characters.get(code, ""), self._modifiers & self.down
        return kind if not held or (kind == "a" and held <= self._shift) else ""

    def _in_play(self) -> Iterable[Binding]:
        return [hold.binding for hold in self.holds.values()] or self.bindings.values()
