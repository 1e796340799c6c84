"""The keyboard: which key has a name, and which modifiers are down."""

from ctypes.wintypes import HKL, HWND

from saykey.desktop.hotkeys import Codes, Layout
from saykey.desktop.windows.api import user32
from saykey.desktop.windows.focus import focused_control

# Virtual-key codes, from winuser.h.
SHIFT_L, SHIFT_R, CTRL_L, CTRL_R, ALT_L, ALT_R = range(0xA0, 0xA6)
SUPER_L, SUPER_R = 0x5B, 0x5C
MODIFIERS = frozenset({SHIFT_L, SHIFT_R, CTRL_L, CTRL_R, ALT_L, ALT_R, SUPER_L, SUPER_R})
# Windows shows AltGr as left Ctrl and right Alt. This code of Saykey's own stands for the pair.
ALT_GR = 0x100
UNASSIGNED = 0xE8
MOUSE_MIDDLE, MOUSE_BACK, MOUSE_FORWARD = 0x4, 0x5, 0x6
BUTTONS = frozenset({MOUSE_MIDDLE, MOUSE_BACK, MOUSE_FORWARD})

_SINGLE = {
    "backspace": 0x08, "tab": 0x09, "enter": 0x0D, "pause": 0x13, "caps_lock": 0x14, "escape": 0x1B,
    "space": 0x20, "page_up": 0x21, "page_down": 0x22, "end": 0x23, "home": 0x24, "left": 0x25, "up": 0x26,
    "right": 0x27, "down": 0x28, "print_screen": 0x2C, "insert": 0x2D, "delete": 0x2E, "menu": 0x5D,
    "num_lock": 0x90, "scroll_lock": 0x91,
    "shift_l": SHIFT_L, "shift_r": SHIFT_R, "ctrl_l": CTRL_L, "ctrl_r": CTRL_R, "alt_l": ALT_L,
    "super_l": SUPER_L, "super_r": SUPER_R,
    "mouse_middle": MOUSE_MIDDLE, "mouse_back": MOUSE_BACK, "mouse_forward": MOUSE_FORWARD,
    **{f"f{number}": 0x6F + number for number in range(1, 25)},
    # These keep their codes under a layout with other letters, as in applications' shortcuts.
    **{key: ord(key.upper()) for key in "0123456789abcdefghijklmnopqrstuvwxyz"},
}  # fmt: skip
NAMED = {
    **{name: frozenset({code}) for name, code in _SINGLE.items()},
    "shift": frozenset({SHIFT_L, SHIFT_R}),
    "ctrl": frozenset({CTRL_L, CTRL_R}),
    "alt": frozenset({ALT_L, ALT_R}),
    "super": frozenset({SUPER_L, SUPER_R}),
    "alt_r": frozenset({ALT_R, ALT_GR}),
    "alt_gr": frozenset({ALT_R, ALT_GR}),
}
# Sent without the extended flag, these would be their twins on the number pad or the left.
EXTENDED = frozenset({*range(0x21, 0x29), 0x2C, 0x2D, 0x2E, 0x5D, 0x90, CTRL_R, ALT_R, SUPER_L, SUPER_R})


class WindowsKeys:
    def __init__(self) -> None:
        self.layout = Layout(self.codes, MODIFIERS | {ALT_GR})
        # Only the hook can tell AltGr from Ctrl and Alt.
        self.right_alt_is_alt_gr = False
        # The modifiers that Saykey has down for a chord, and whether the user holds them too.
        self.own: dict[int, bool] = {}

    def codes(self, name: str) -> Codes:
        if name in NAMED:
            return NAMED[name]
        found = _look_up(name)
        return frozenset() if found == -1 else frozenset({found & 0xFF})

    def levels(self, name: str) -> list[int]:
        """The modifiers that the layout needs for this character."""
        state = 0 if name in NAMED else _look_up(name) >> 8
        return [code for bit, code in ((1, SHIFT_L), (2, CTRL_L), (4, ALT_L)) if state & bit]

    def held(self) -> Codes:
        """The modifiers that the user is holding."""
        held = frozenset(
            code for code in MODIFIERS if user32.GetAsyncKeyState(code) < 0 and self.own.get(code, True)
        )
        if self.right_alt_is_alt_gr:
            return held - {CTRL_L, ALT_R} | ({ALT_GR} if ALT_R in held else set())
        return held


def _look_up(character: str) -> int:
    if len(character) != 1 or ord(character) > 0xFFFF:
        return -1
    return int(user32.VkKeyScanExW(ord(character), HKL(focused_layout())))


def focused_layout() -> int:
    """Each thread has a layout of its own. Its low 10 bits are its language."""
    return int(user32.GetKeyboardLayout(user32.GetWindowThreadProcessId(HWND(focused_control()), None)) or 0)
