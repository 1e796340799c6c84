"""The hotkey. Raw events tell what the user does; a grab keeps an ordinary key from applications."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from Xlib import X

from saykey.desktop.interfaces import DesktopError, KeyEvent
from saykey.desktop.linux.x11.connection import Connection, ConnectionLost, Event
from saykey.desktop.linux.x11.grabs import Grab, Grabs, subsets
from saykey.desktop.linux.x11.keyboard import Keyboard
from saykey.desktop.linux.x11.keymap import Keymap, parse_keymap
from saykey.desktop.linux.x11.keysyms import LOCKS, is_held_modifier
from saykey.desktop.linux.x11.wire import CORE_KEYBOARD, Wire
from saykey.settings.hotkey import Hotkey

log = logging.getLogger(__name__)

WHEEL_BUTTONS = range(4, 8)


@dataclass(frozen=True)
class Binding:
    """A hotkey under one keymap."""

    hotkey: Hotkey
    keymap: Keymap
    keys: list[int]
    modifiers: list[list[int]]
    mask: int
    escape: list[int]

    @classmethod
    def of(cls, hotkey: Hotkey, keymap: Keymap) -> "Binding":
        keys, *modifiers = (keymap.keycodes(name) for name in (hotkey.key, *hotkey.modifiers))
        masks = {keymap.mask_of(keycodes) for keycodes in modifiers}
        if not keys or not all(modifiers) or (0 in masks and not hotkey.is_bare_modifier):
            raise DesktopError(f"The keyboard layout has no keys for the hotkey {hotkey}. Choose another.")
        return cls(hotkey, keymap, keys, modifiers, sum(masks), keymap.keycodes("escape"))

    @property
    def is_sided(self) -> bool:
        """A grab can't tell left Ctrl from right."""
        return any(name.endswith(("_l", "_r")) for name in self.hotkey.modifiers)

    def modifiers_are_in(self, down: set[int]) -> bool:
        return all(down.intersection(keycodes) for keycodes in self.modifiers)

    def grabs(self, keycodes: list[int], masks: list[int], freezes: bool = False) -> set[Grab]:
        locks = subsets(X.LockMask | self.keymap.num_lock)
        return {Grab(key, mask | lock, freezes) for key in keycodes for mask in masks for lock in locks}

    def own_grabs(self) -> set[Grab]:
        return set() if self.hotkey.is_bare_modifier else self.grabs(self.keys, [self.mask], self.is_sided)


class X11Hotkeys:
    sees_other_input = True

    def __init__(self, connection: Connection, wire: Wire, keyboard: Keyboard, grabs: Grabs) -> None:
        self._connection = connection
        self._wire = wire
        self._grabs = grabs
        self._binding: Binding | None = None
        self._report: Callable[[KeyEvent], None] = lambda event: None
        self._down: set[int] = set()
        # The keys whose release ends the hold; empty between holds.
        self._hold: set[int] = set()
        self._recording = False
        self._layout_changed = False
        keyboard.on_user_key.append(self._on_key)
        keyboard.on_user_button.append(self._on_button)
        connection.on(wire.xkb_event, self._on_layout_event)
        wire.watch_layout()

    def listen(self, hotkey: Hotkey, on_event: Callable[[KeyEvent], None]) -> None:
        with self._connection.talking():
            binding = Binding.of(hotkey, self._keymap())
            previous = self._binding
            if self._grabs.replace(self, self._wanted_grabs() | binding.own_grabs()) & binding.own_grabs():
                self._update_grabs()
                raise DesktopError(
                    f"Another program has taken the hotkey {hotkey}. Free it there, or choose another."
                )
            self._binding, self._report = binding, on_event
            if previous != binding:
                self._update_grabs()

    def set_recording(self, recording: bool) -> None:
        self._recording = recording
        with suppress(ConnectionLost), self._connection.talking():
            self._update_grabs()

    def close(self) -> None:
        self._binding, self._report, self._hold = None, lambda event: None, set()
        self.set_recording(False)

    def _keymap(self) -> Keymap:
        return parse_keymap(self._wire.keymap(CORE_KEYBOARD), self._wire.state().group)

    def _wanted_grabs(self) -> set[Grab]:
        if not (binding := self._binding):
            return set()
        wanted = binding.own_grabs()
        if self._hold and not binding.hotkey.is_bare_modifier:
            # A remote keyboard sends its own repeats, and goes on after the modifiers have come up.
            wanted |= binding.grabs(list(self._hold), subsets(binding.mask), binding.is_sided)
        if self._recording:
            own = binding.keymap.mask_of(binding.keys) & ~(X.LockMask | binding.keymap.num_lock)
            if binding.hotkey.key in ("alt_gr", "alt_r"):
                own |= X.Mod5Mask  # AltGr sets it without being in the modifier map
            wanted |= binding.grabs(binding.escape, subsets(binding.mask | own))
        return wanted

    def _update_grabs(self) -> set[Grab]:
        return self._grabs.replace(self, self._wanted_grabs())

    def _on_button(self, button: int) -> None:
        self._report(KeyEvent.IDLE_INPUT if button in WHEEL_BUTTONS else KeyEvent.OTHER_INPUT)

    def _on_key(self, keycode: int, down: bool) -> None:
        if not down:
            self._down.discard(keycode)
            if keycode in self._hold:
                self._end_hold()
        elif keycode not in self._down:
            self._down.add(keycode)
            self._on_press(keycode)

    def _on_press(self, keycode: int) -> None:
        self._follow_layout()
        if not (binding := self._binding):
            return
        parts = [binding.keys, *binding.modifiers]
        is_own = any(keycode in part for part in parts)
        is_complete = all(self._down.intersection(part) for part in parts)
        if keycode in binding.escape:
            self._report(KeyEvent.ESCAPE)
        elif not is_own:
            is_modifier = is_held_modifier(binding.keymap.keysyms(keycode)[0])
            # Chords with Super are the desktop's, such as a binding to `saykey undo`.
            is_desktops = bool(self._down.intersection(binding.keymap.keycodes("super")))
            self._report(KeyEvent.IDLE_INPUT if is_modifier or is_desktops else KeyEvent.OTHER_INPUT)
        elif binding.hotkey.is_bare_modifier:
            if is_complete and not self._hold:
                self._hold = self._down & {keycode for part in parts for keycode in part}
                self._report(KeyEvent.PRESSED)
        elif keycode in binding.keys and not is_complete:
            self._report(KeyEvent.OTHER_INPUT)

    def holds(self, keycode: int) -> bool:
        return keycode in self._hold

    def has_grabbed(self, event: Event) -> bool:
        return self._binding is not None and any(
            (grab.keycode, grab.modifiers) == (event.detail, event.state & 0xFF)
            for grab in self._binding.own_grabs()
        )

    def sides_match(self) -> bool:
        binding = self._binding
        return binding is not None and (not binding.is_sided or binding.modifiers_are_in(self._down))

    def begin_hold(self, event: Event) -> None:
        binding, keycode = self._binding, event.detail
        if not binding or self._hold:
            return
        if binding.keymap.keysyms(keycode)[0] in LOCKS:
            self._wire.lock(binding.keymap.mask_of([keycode]), event.state)
        self._hold = {keycode}
        self._update_grabs()
        self._report(KeyEvent.PRESSED)
        if keycode not in self._down:
            self._end_hold()

    def _end_hold(self) -> None:
        self._hold = set()
        self._report(KeyEvent.RELEASED)
        self._update_grabs()

    def _on_layout_event(self, _event: Event) -> None:
        # They come in bursts.
        if not self._layout_changed:
            self._layout_changed = True
            asyncio.get_running_loop().call_soon(self._follow_layout)

    def _follow_layout(self) -> None:
        changed, self._layout_changed = self._layout_changed, False
        if not changed or not self._binding:
            return
        # A layout that lacks the key leaves the hotkey where it was.
        with suppress(DesktopError), self._connection.talking():
            if (keymap := self._keymap()) is not self._binding.keymap:
                self._binding = Binding.of(self._binding.hotkey, keymap)
                if self._update_grabs() & self._binding.own_grabs():
                    log.warning("Under this layout another program has the hotkey %s", self._binding.hotkey)


def share_grabbed_keys(connection: Connection, keyboard: Keyboard, sources: list[X11Hotkeys]) -> None:
    """The server wants one answer for each grabbed key, however many hotkeys are on it."""

    def on_grabbed_key(event: Event) -> None:
        is_repeat = any(source.holds(event.detail) for source in sources)
        grabbers = [] if is_repeat else [source for source in sources if source.has_grabbed(event)]
        takers = [source for source in grabbers if source.sides_match()]
        if grabbers and not takers:
            connection.display.allow_events(X.ReplayKeyboard, event.time)
            return
        connection.display.allow_events(X.AsyncKeyboard, X.CurrentTime)
        # This ends the grab, which would swallow our typing, and stops the key's autorepeat.
        keyboard.lift(event.detail)
        for source in takers:
            source.begin_hold(event)

    connection.on(X.KeyPress, on_grabbed_key)
