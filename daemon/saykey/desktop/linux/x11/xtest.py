"""Fake key presses that the user's own keys can't alter, and that can be told from theirs."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from Xlib import X

from saykey.desktop.interfaces import TypingError
from saykey.desktop.linux.crash_restore import CrashRestore
from saykey.desktop.linux.x11 import crash_restore
from saykey.desktop.linux.x11.connection import Connection
from saykey.desktop.linux.x11.grabs import Grabs
from saykey.desktop.linux.x11.keymap import BUTTON_BASE, WHEEL, Keymap, Stroke, parse_keymap
from saykey.desktop.linux.x11.wire import RawEvent, Wire


class XTest:
    def __init__(self, connection: Connection) -> None:
        self.on_user_input: Callable[[RawEvent], None] = lambda event: None
        self.on_user_press: Callable[[int], None] = lambda code: None
        self.connection = connection
        self.wire = wire = Wire(connection.display)
        self.grabs = Grabs(connection)
        self.crash_restore = CrashRestore(crash_restore.__name__)
        self._device = wire.xtest_keyboard()
        self._probe = connection.hidden_window()
        # Our fake events that have yet to come back as raw events: serial number, keycode, down.
        self._echoes: deque[tuple[int, int, bool]] = deque()
        # The user's modifiers that we lifted and pressed again.
        self._held: set[int] = set()
        # The device that last pressed each button.
        self._mice: dict[int, int] = {}
        connection.on(RawEvent.type, self._on_raw_event)
        wire.watch_raw_input()

    def keymap(self) -> Keymap:
        return parse_keymap(self.wire.keymap(self._device), self.wire.state().group)

    def lift(self, keycode: int) -> None:
        """Make the server take a key for released. The real release still comes as a raw event."""
        if keycode <= BUTTON_BASE:
            self._fake(keycode, down=False)
        elif mouse := self._mice.pop(keycode, None):
            self._echoes.append((self.wire.release_button(keycode, mouse), keycode, False))
        # Until another request follows, other clients' events would carry the same serial number.
        self.connection.display.no_operation()

    def break_lone_tap(self) -> None:
        keymap = self.keymap()
        if {*keymap.keycodes("alt"), *keymap.keycodes("super")} & {*self.wire.keys_down()}:
            self._break_lone_tap(keymap)
            self.connection.display.no_operation()

    @contextmanager
    def cleared(self) -> Iterator[Keymap]:
        """Inside, no key is down, nothing is locked but Num Lock, and no other client runs."""
        with self.connection.server_grabbed():
            self._require_free_keyboard()
            with self._without_user_keys() as keymap:
                yield keymap
        self._note_borrowed(locks=[])

    def strike(self, strokes: list[Stroke]) -> None:
        """Types the strokes. Call it inside `cleared`."""
        held: tuple[int, ...] = ()
        with self.grabs.letting_through({stroke.keycode for stroke in strokes}):
            for stroke in strokes:
                if stroke.modifiers != held:
                    self._switch(held, stroke.modifiers)
                    held = stroke.modifiers
                self._tap(stroke.keycode)
            self._switch(held, ())

    def release_all(self) -> None:
        for keycode in self._held:
            self.lift(keycode)
        self._held.clear()
        self._note_borrowed(locks=[])

    def is_keyboard_taken(self) -> bool:
        # A grab on an unmapped window always fails, so no application notices. Its status says why.
        status = self._probe.grab_keyboard(False, X.GrabModeAsync, X.GrabModeAsync, X.CurrentTime)
        return bool(status == X.AlreadyGrabbed)

    def _require_free_keyboard(self) -> None:
        if self.is_keyboard_taken():
            raise TypingError(
                "Another program holds the keyboard, such as a screen locker or an open menu. Close it first."
            )

    @contextmanager
    def _without_user_keys(self) -> Iterator[Keymap]:
        keymap, down = self.keymap(), self.wire.keys_down()
        modifiers = [keycode for keycode in down if keycode in keymap.modifiers]
        for keycode in {*down} - {*modifiers}:
            self._fake(keycode, down=False)
        if modifiers:
            self._break_lone_tap(keymap)
            self._switch(tuple(modifiers), ())
        if down:
            keymap = self.keymap()  # a held key may have been selecting the group
        state = self.wire.state()
        in_the_way = (state.locked | state.latched) & ~keymap.num_lock
        self._held.update(modifiers)
        self._note_borrowed(locks=[(state.locked, state.locked_group)])
        if in_the_way:
            self.wire.lock(in_the_way, 0)
        try:
            yield keymap
        finally:
            if modifiers:
                self._switch((), tuple(modifiers))
                self._break_lone_tap(keymap)
            if in_the_way or modifiers:
                # The group too: pressing Alt and Shift again may have switched it.
                self.wire.lock(in_the_way, state.locked, state.locked_group)

    def _break_lone_tap(self, keymap: Keymap) -> None:
        if keymap.unused:
            self._tap(keymap.unused[0])

    def _switch(self, held: tuple[int, ...], wanted: tuple[int, ...]) -> None:
        for keycode in reversed(held):
            self._fake(keycode, down=False)
        for keycode in wanted:
            self._fake(keycode, down=True)

    def _tap(self, keycode: int) -> None:
        self._fake(keycode, down=True)
        self._fake(keycode, down=False)

    def _fake(self, keycode: int, down: bool) -> None:
        self._echoes.append((self.wire.fake_key(keycode, down), keycode, down))

    def _note_borrowed(self, locks: list[tuple[int, int]]) -> None:
        self.crash_restore.note(locks=locks, held=[(keycode,) for keycode in self._held])

    def _on_raw_event(self, event: RawEvent) -> None:
        device, detail = event.device, event.detail
        # Each event comes twice. The master device's copy is withheld during our own grabs.
        if device != event.source:
            return
        if (device == self._device or detail > BUTTON_BASE) and self._is_echo(
            event.serial, detail, event.down
        ):
            return
        if event.down and detail > BUTTON_BASE:
            self._mice[detail] = device
        if event.down and detail not in WHEEL:
            self.on_user_press(detail)
        elif not event.down and detail in self._held:
            # The XTEST device still has it down; so does the server, if the release came as we typed.
            self.lift(detail)
            self._held.remove(detail)
            self._note_borrowed(locks=[])
        self.on_user_input(event)

    def _is_echo(self, serial: int, keycode: int, down: bool) -> bool:
        if (serial, keycode, down) not in self._echoes:
            return False
        # Any before it were dropped by the server, as a second press of a modifier is.
        while self._echoes.popleft() != (serial, keycode, down):
            pass
        return True
