"""Unused keycodes, borrowed for the characters that the layout lacks."""

from dataclasses import dataclass

from Xlib import X

from saykey.desktop.x11.janitor import Janitor
from saykey.desktop.x11.keymap import Keymap, Stroke, parse_keymap
from saykey.desktop.x11.keysyms import keysym_of
from saykey.desktop.x11.wire import Wire


@dataclass(frozen=True)
class Plan:
    """How to type as much of a text as there are keys for."""

    strokes: list[Stroke]
    borrowed: dict[int, str]


class SpareKeys:
    def __init__(self, wire: Wire, janitor: Janitor) -> None:
        self._wire = wire
        self._janitor = janitor
        # The characters on each key: one plain, and perhaps one with Shift.
        self.borrowed: dict[int, str] = {}

    def plan(self, text: str, keymap: Keymap) -> Plan:
        borrowed = self._still_ours(keymap)
        known = keymap.strokes | {
            character: Stroke(keycode, keymap.shift if level else ())
            for keycode, characters in borrowed.items()
            for level, character in enumerate(characters)
        }
        if missing := [character for character in dict.fromkeys(text) if character not in known]:
            for character, stroke in zip(missing, self._free_places(keymap, borrowed), strict=False):
                known[character] = stroke
                borrowed[stroke.keycode] = borrowed.get(stroke.keycode, "") + character
        reach = next((index for index, character in enumerate(text) if character not in known), len(text))
        return Plan([known[character] for character in text[:reach]], borrowed)

    def borrow(self, plan: Plan, keymap: Keymap) -> None:
        before, self.borrowed = self._still_ours(keymap), plan.borrowed
        self._note_debts()
        for keycode, characters in self.borrowed.items():
            if before.get(keycode) != characters:
                # With the second level left empty, the server would fill in both cases of a letter.
                self._wire.set_keysyms(keycode, keysym_of(characters[0]), keysym_of(characters[-1]))

    def give_back(self, keymap: Keymap) -> None:
        for keycode in self._still_ours(keymap):
            self._wire.set_keysyms(keycode, X.NoSymbol, X.NoSymbol)
        self._wire.state()  # a round trip: the janitor is needed until the server has done it
        self.borrowed = {}
        self._note_debts()

    def _still_ours(self, keymap: Keymap) -> dict[int, str]:
        """A change of layout takes the keys back."""
        return {
            keycode: characters
            for keycode, characters in self.borrowed.items()
            if keymap.keysyms(keycode)[0] == keysym_of(characters[0])
        }

    def _free_places(self, keymap: Keymap, borrowed: dict[int, str]) -> list[Stroke]:
        # The first stays blank, for the keyboard's own use.
        unused = set(keymap.unused[1:])
        # A change reaches every keyboard, and one of them may have a layout of its own.
        for reply in {self._wire.keymap(device) for device in self._wire.keyboards()}:
            unused.intersection_update(parse_keymap(reply, 0).unused)
        levels = list(dict.fromkeys([(), keymap.shift]))
        # Fill each key before the next: every changed key makes every application reread the keymap.
        return [
            Stroke(keycode, level)
            for keycode in (*borrowed, *sorted(unused))
            for level in levels[len(borrowed.get(keycode, "")) :]
        ]

    def _note_debts(self) -> None:
        self._janitor.note(borrowed=[(key, keysym_of(text[0])) for key, text in self.borrowed.items()])
