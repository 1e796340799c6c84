"""Virtual-key codes, from winuser.h."""

SHIFT_L, SHIFT_R, CTRL_L, CTRL_R, ALT_L, ALT_R = range(0xA0, 0xA6)
SUPER_L, SUPER_R = 0x5B, 0x5C
MODIFIERS = frozenset({SHIFT_L, SHIFT_R, CTRL_L, CTRL_R, ALT_L, ALT_R, SUPER_L, SUPER_R})
# Windows shows AltGr as left Ctrl and right Alt. This code of Saykey's own stands for the pair.
ALT_GR = 0x100
UNASSIGNED = 0xE8

_SINGLE = {
    "backspace": 0x08, "tab": 0x09, "enter": 0x0D, "pause": 0x13, "caps_lock": 0x14, "escape": 0x1B,
    "space": 0x20, "page_up": 0x21, "page_down": 0x22, "end": 0x23, "home": 0x24, "left": 0x25, "up": 0x26,
    "right": 0x27, "down": 0x28, "print_screen": 0x2C, "insert": 0x2D, "delete": 0x2E, "menu": 0x5D,
    "num_lock": 0x90, "scroll_lock": 0x91,
    "shift_l": SHIFT_L, "shift_r": SHIFT_R, "ctrl_l": CTRL_L, "ctrl_r": CTRL_R, "alt_l": ALT_L,
    "super_l": SUPER_L, "super_r": SUPER_R,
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
