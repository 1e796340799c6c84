"""The keyboard: which key has a name, and which modifiers are down."""

from collections.abc import Iterable
from typing import NamedTuple

import Quartz
from pynput._util.darwin import keycode_context, keycode_to_string

from saykey.desktop.hotkeys import Codes, Layout
from saykey.desktop.macos import main_thread


class Modifier(NamedTuple):
    flag: int
    left: int
    right: int
    left_flag: int
    right_flag: int


# Key codes are from HIToolbox's Events.h, and flags from IOLLEvent.h.
MODIFIERS = {
    "shift": Modifier(0x02_0000, 0x38, 0x3C, 0x02, 0x04),
    "ctrl": Modifier(0x04_0000, 0x3B, 0x3E, 0x01, 0x2000),
    "alt": Modifier(0x08_0000, 0x3A, 0x3D, 0x20, 0x40),
    "super": Modifier(0x10_0000, 0x37, 0x36, 0x08, 0x10),
}
MODIFIER_CODES = frozenset(code for each in MODIFIERS.values() for code in (each.left, each.right))

_FUNCTION_KEYS = (
    *(0x7A, 0x78, 0x63, 0x76, 0x60, 0x61, 0x62, 0x64, 0x65, 0x6D),
    *(0x67, 0x6F, 0x69, 0x6B, 0x71, 0x6A, 0x40, 0x4F, 0x50, 0x5A),
)
# Caps Lock is left out, as its release is never reported.
_SINGLE = {
    "enter": 0x24, "tab": 0x30, "space": 0x31, "backspace": 0x33, "escape": 0x35, "menu": 0x6E,
    "insert": 0x72, "home": 0x73, "page_up": 0x74, "delete": 0x75, "end": 0x77, "page_down": 0x79,
    "left": 0x7B, "right": 0x7C, "down": 0x7D, "up": 0x7E, "alt_gr": MODIFIERS["alt"].right,
    **{f"f{number}": code for number, code in enumerate(_FUNCTION_KEYS, 1)},
    **{f"{name}_l": each.left for name, each in MODIFIERS.items()},
    **{f"{name}_r": each.right for name, each in MODIFIERS.items()},
}  # fmt: skip
NAMED = {
    **{name: frozenset({code}) for name, code in _SINGLE.items()},
    **{name: frozenset({each.left, each.right}) for name, each in MODIFIERS.items()},
}
# Where shortcuts are under a layout with no Latin letters. A code is a place in this text.
US_KEYS = {
    key: code for code, key in enumerate("asdfhgzxcv bqweryt123465=97-80]ou[ip lj'k;\\,/nm.") if key != " "
}
NUMBER_PAD = range(0x41, 0x5D)


def modifiers_in(flags: int) -> frozenset[int]:
    """Where the flags name no side, as those of some software keyboards don't, both count as down."""
    down: list[int] = []
    for each in MODIFIERS.values():
        if flags & each.flag:
            sides = ((each.left, each.left_flag), (each.right, each.right_flag))
            down += [code for code, flag in sides if flags & flag] or [each.left, each.right]
    return frozenset(down)


def flags_of(codes: Iterable[int]) -> int:
    down = set(codes)
    return sum(
        each.flag | each.left_flag * (each.left in down) | each.right_flag * (each.right in down)
        for each in MODIFIERS.values()
        if down & {each.left, each.right}
    )


class MacKeys:
    def __init__(self) -> None:
        # Command's chords are applications': they paste, undo and move the caret.
        self.layout = Layout(self.codes, MODIFIER_CODES, super_is_desktops=False)

    def codes(self, name: str) -> Codes:
        if name in NAMED or len(name) != 1:
            return NAMED.get(name, frozenset())
        # Asking for the layout on any other thread ends the process.
        code = main_thread.call(lambda: _look_up(name))
        return frozenset() if code is None else frozenset({code})

    def held(self) -> Codes:
        flags = Quartz.CGEventSourceFlagsState(Quartz.kCGEventSourceStateHIDSystemState)
        return modifiers_in(flags)


def _look_up(character: str) -> int | None:
    with keycode_context() as layout:
        for code in range(128):
            if code not in NUMBER_PAD and keycode_to_string(layout, code) == character:
                return code
    return US_KEYS.get(character)
