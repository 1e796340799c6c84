"""Hotkeys. Raw events tell what the user does; a grab keeps an ordinary key from applications."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress

from Xlib import X

from saykey.desktop.hotkeys import Binding, Codes, EventClock, HotkeyTracker, Layout
from saykey.desktop.interfaces import DesktopError, HotkeySource, KeyAction, KeyEvent, TypingError
from saykey.desktop.linux.x11.connection import ConnectionLost, Event
from saykey.desktop.linux.x11.grabs import Grab, subsets
from saykey.desktop.linux.x11.keymap import BUTTON_BASE, WHEEL, Keymap, Stroke, parse_keymap
from saykey.desktop.linux.x11.keysyms import LOCKS
from saykey.desktop.linux.x11.wire import CORE_KEYBOARD, RawEvent
from saykey.desktop.linux.x11.xtest import XTest
from saykey.settings.hotkey import MODIFIERS, Hotkey

log = logging.getLogger(__name__)

MISSING = "The keyboard layout has no keys for the hotkey {hotkey}. Choose another."
# A key that was grabbed in error is passed on only within this time. Later it would surprise the user.
LATE_S = 1.0
# Timestamps are rounded down by as much.
STAMP_S = 0.001


class X11Hotkeys(HotkeySource):
    sees_other_input = True

    def __init__(self, xtest: XTest) -> None:
        self._xtest = xtest
        self._connection = connection = xtest.connection
        self._wire = wire = xtest.wire
        self._tracker = HotkeyTracker(lambda event: None)
        self._clock = EventClock(connection.server_time)
        self._layout_changed = False
        self._enter_changed_at = 0.0
        # By key. A grab's event can come after later raw events.
        self._awaiting_grab: dict[int, str] = {}
        self._released_at: dict[int, float] = {}
        # The timestamps of real presses of Enter, which a repeat is not.
        self._enter_stamps: deque[int] = deque(maxlen=32)
        xtest.on_user_input = self._on_raw_event
        connection.on(X.KeyPress, self._on_grabbed_key)
        connection.on(X.ButtonPress, self._on_grabbed_key)
        connection.on(wire.xkb_event, self._on_layout_event)
        wire.watch_layout()
        self._keymap = self._read_keymap()

    def listen(self, hotkeys: Mapping[str, Hotkey], on_event: Callable[[KeyEvent], None]) -> None:
        with self._connection.talking():
            keymap = self._read_keymap()
            bindings = {name: _bind(hotkey, keymap) for name, hotkey in hotkeys.items()}
            own = {each.hotkey: _own_grabs(each, keymap) for each in bindings.values()}
            refused = self._xtest.grabs.replace(self._wanted_grabs().union(*own.values()))
            if taken := [hotkey for hotkey, grabs in own.items() if grabs & refused]:
                self._update_grabs()
                raise DesktopError(
                    f"Another program has taken the hotkey {taken[0]}. Free it there, or choose another."
                )
            self._tracker.report = on_event
            self._use(keymap, bindings)

    def set_recording(self, recording: bool) -> None:
        self._tracker.recording = recording
        with suppress(ConnectionLost), self._connection.talking():
            self._update_grabs()

    def hold_back_enter(self, holding: bool) -> None:
        if holding == self._tracker.holds_back_enter:
            return
        self._tracker.holds_back_enter, self._enter_changed_at = holding, time.monotonic()
        with suppress(ConnectionLost), self._connection.talking():
            self._update_grabs()

    def close(self) -> None:
        self._tracker.close()
        self._awaiting_grab.clear()
        self.set_recording(False)

    def _read_keymap(self) -> Keymap:
        return parse_keymap(self._wire.keymap(CORE_KEYBOARD), self._wire.state().group)

    def _use(self, keymap: Keymap, bindings: dict[str, Binding]) -> set[Grab]:
        self._keymap, self._awaiting_grab = keymap, {}
        self._tracker.bind(_layout_of(keymap), bindings)
        return self._update_grabs()

    def _wanted_grabs(self) -> set[Grab]:
        keymap, bindings, holds = self._keymap, self._tracker.bindings.values(), self._tracker.holds.values()
        wanted = {grab for binding in bindings for grab in _own_grabs(binding, keymap)}
        for binding in (hold.binding for hold in holds if not hold.binding.hotkey.is_bare_modifier):
            # A remote keyboard sends its own repeats, and goes on after the modifiers have come up.
            wanted |= _grabs(binding.keys, subsets(_mask(binding, keymap)), keymap)
        for binding in (*bindings, *(hold.binding for hold in holds)) if self._tracker.recording else ():
            own = keymap.mask_of(binding.keys) & ~(X.LockMask | keymap.num_lock)
            if binding.hotkey.key in ("alt_gr", "alt_r"):
                own |= X.Mod5Mask  # AltGr sets it without being in the modifier map
            wanted |= _grabs(keymap.keycodes("escape"), subsets(_mask(binding, keymap) | own), keymap)
        if self._tracker.holds_back_enter:
            wanted |= _grabs(keymap.keycodes("enter"), subsets(X.ShiftMask | X.ControlMask), keymap)
        return wanted

    def _update_grabs(self) -> set[Grab]:
        return self._xtest.grabs.replace(self._wanted_grabs())

    def _on_raw_event(self, event: RawEvent) -> None:
        tracker, key, when = self._tracker, event.detail, self._clock.time_of(event.time)
        if not event.down:
            self._released_at[key] = when
            self._release(key, when)
        elif key not in tracker.down:
            self._follow_layout()
            self._awaiting_grab.pop(key, None)
            if (name := tracker.match(key)) and not tracker.bindings[name].hotkey.is_bare_modifier:
                # It counts only if our grab gets it, and not a screen locker or a virtual machine.
                tracker.down.add(key)
                self._awaiting_grab[key] = name
            elif key > BUTTON_BASE:
                tracker.other_input(when, is_idle=key in WHEEL)
            elif not tracker.enter_chord(key):
                tracker.press(key, when)
            else:
                self._enter_stamps.append(event.time)
                was_grabbed = tracker.holds_back_enter != (when < self._enter_changed_at - STAMP_S)
                if not was_grabbed:
                    tracker.other_input(when, is_idle=False)

    def _on_grabbed_key(self, event: Event) -> None:
        tracker, key = self._tracker, event.detail + BUTTON_BASE * (event.type == X.ButtonPress)
        held, when = self._modifiers_in(event.state), self._clock.time_of(event.time)
        # This ends the grab, which would swallow our typing, and stops the key's autorepeat.
        self._xtest.lift(key)
        if any(key in hold.keys for hold in tracker.holds.values()):
            return
        if name := self._awaiting_grab.get(key) or tracker.match(key, held):
            if self._keymap.keysyms(key)[0] in LOCKS:
                self._wire.lock(self._keymap.mask_of([key]), event.state)
            tracker.begin_hold(name, key, when)
            self._update_grabs()
            if key not in tracker.down:
                self._release(key, max(when, self._released_at.get(key, when)))
        elif (chord := tracker.enter_chord(key, held)) and event.time in self._enter_stamps:
            tracker.report(KeyEvent(KeyAction.ENTER, when, chord=chord))
        elif any(key in each.keys and _is_sided(each) for each in tracker.bindings.values()):
            self._pass_on(key, held, when)

    def _pass_on(self, key: int, held: Codes, when: float) -> None:
        """A grab can't tell left Ctrl from right, so it also takes a chord that is the application's."""
        if time.monotonic() - when < LATE_S:
            with suppress(TypingError), self._xtest.cleared():
                self._xtest.strike([Stroke(key, tuple(held))])

    def _release(self, key: int, when: float) -> None:
        was_holding = bool(self._tracker.holds)
        self._tracker.release(key, when)
        if was_holding:
            self._update_grabs()

    def _modifiers_in(self, state: int) -> Codes:
        """One that is set with no key down, as by sticky keys, counts as down on both sides."""
        sides = (set(self._keymap.keycodes(name)) for name in MODIFIERS)
        in_state = (keys for keys in sides if state & self._keymap.mask_of(keys))
        return frozenset(key for keys in in_state for key in keys & self._tracker.down or keys)

    def _on_layout_event(self, _event: Event) -> None:
        # They come in bursts.
        if not self._layout_changed:
            self._layout_changed = True
            asyncio.get_running_loop().call_soon(self._follow_layout)

    def _follow_layout(self) -> None:
        changed, self._layout_changed = self._layout_changed, False
        if not changed or not (bindings := dict(self._tracker.bindings)):
            return
        with suppress(ConnectionLost), self._connection.talking():
            if (keymap := self._read_keymap()) is self._keymap:
                return
            for name, binding in bindings.items():
                # A layout that lacks the key leaves the hotkey where it was.
                with suppress(DesktopError):
                    bindings[name] = _bind(binding.hotkey, keymap)
            refused = self._use(keymap, bindings)
            for binding in bindings.values():
                if refused & _own_grabs(binding, keymap):
                    log.warning("Under this layout another program has the hotkey %s", binding.hotkey)


def _layout_of(keymap: Keymap) -> Layout:
    return Layout(keymap.keycodes, keymap.modifiers, MISSING)


def _bind(hotkey: Hotkey, keymap: Keymap) -> Binding:
    binding = _layout_of(keymap).bind(hotkey)
    if not hotkey.is_bare_modifier and not all(map(keymap.mask_of, binding.modifiers)):
        raise DesktopError(MISSING.format(hotkey=hotkey))
    return binding


def _mask(binding: Binding, keymap: Keymap) -> int:
    return sum({keymap.mask_of(keys) for keys in binding.modifiers})


def _is_sided(binding: Binding) -> bool:
    return any(name.endswith(("_l", "_r")) for name in binding.hotkey.modifiers)


def _own_grabs(binding: Binding, keymap: Keymap) -> set[Grab]:
    masks = [] if binding.hotkey.is_bare_modifier else [_mask(binding, keymap)]
    return _grabs(binding.keys, masks, keymap)


def _grabs(keys: Iterable[int], masks: list[int], keymap: Keymap) -> set[Grab]:
    locks = subsets(X.LockMask | keymap.num_lock)
    return {Grab(key, mask | lock) for key in keys for mask in masks for lock in locks}
