"""The keys of a Hotkey, as the kernel numbers them and as XKB names them."""

from saykey.settings.hotkey import Hotkey

# Name: code in linux/input-event-codes.h, XKB keysym.
NAMED = {
    "ctrl_l": (29, "Control_L"), "ctrl_r": (97, "Control_R"), "alt_l": (56, "Alt_L"), "alt_r": (100, "Alt_R"),
    "shift_l": (42, "Shift_L"), "shift_r": (54, "Shift_R"), "alt_gr": (100, "ISO_Level3_Shift"),
    "super_l": (125, "Super_L"), "super_r": (126, "Super_R"), "menu": (127, "Menu"), "escape": (1, "Escape"),
    "space": (57, "space"), "tab": (15, "Tab"), "enter": (28, "Return"), "backspace": (14, "BackSpace"),
    "delete": (111, "Delete"), "insert": (110, "Insert"), "home": (102, "Home"), "end": (107, "End"),
    "page_up": (104, "Prior"), "page_down": (109, "Next"), "pause": (119, "Pause"),
    "up": (103, "Up"), "down": (108, "Down"), "left": (105, "Left"), "right": (106, "Right"),
    "caps_lock": (58, "Caps_Lock"), "num_lock": (69, "Num_Lock"), "scroll_lock": (70, "Scroll_Lock"),
    "print_screen": (99, "Print"), "f11": (87, "F11"), "f12": (88, "F12"),
    **{f"f{number}": (58 + number, f"F{number}") for number in range(1, 11)},
    **{f"f{number}": (170 + number, f"F{number}") for number in range(13, 25)},
}  # fmt: skip
# A key of Sun's keyboards, which nothing uses. On Wayland, GTK drops a key that has no symbol at all.
BLANK_CODE, BLANK_KEYSYM = 132, "SunFront"
# What XKB adds to the kernel's codes.
XKB_OFFSET = 8

_ROWS = {2: "1234567890-=", 16: "qwertyuiop[]", 30: "asdfghjkl;'`", 43: "\\zxcvbnm,./"}
# Where each character sits on a US keyboard.
US_CODES = {key: first + offset for first, row in _ROWS.items() for offset, key in enumerate(row)}

_PUNCTUATION = {
    "-": "minus", "=": "equal", "[": "bracketleft", "]": "bracketright", ";": "semicolon", "'": "apostrophe",
    "`": "grave", "\\": "backslash", ",": "comma", ".": "period", "/": "slash", "+": "plus",
}  # fmt: skip

# For desktops whose shortcuts need a key that is not a modifier. It has no modifiers either:
# one still held as the text arrives would spoil the paste.
FALLBACK_HOTKEY = Hotkey("f9")


def codes_of(name: str) -> set[int]:
    """Both sides for a modifier with none; empty for a character that a US keyboard lacks."""
    codes = {NAMED[each][0] for each in (name, f"{name}_l", f"{name}_r") if each in NAMED}
    return {US_CODES[name]} if name in US_CODES else codes


def keysym_name(key: str) -> str:
    if len(key) > 1:
        return NAMED[key if key in NAMED else f"{key}_l"][1]
    return key if key.isascii() and key.isalnum() else _PUNCTUATION.get(key, f"U{ord(key):04X}")


def modifiers_of(hotkey: Hotkey) -> list[str]:
    """Its modifiers, without their sides."""
    return list(dict.fromkeys(name.partition("_")[0] for name in hotkey.modifiers))
