"""Characters and key names as X keysyms."""

from Xlib import XK

from saykey.desktop.linux.freedesktop.keys import US_CODES

UNICODE = 0x01000000
LEVEL3_SHIFT = 0xFE03
LOCKS = frozenset({XK.XK_Caps_Lock, XK.XK_Shift_Lock, XK.XK_Num_Lock})

# Older keysyms are a page number, then a byte of a legacy character set.
LEGACY_PAGES = (
    (range(0x1A1, 0x200), "iso8859_2"),
    (range(0x2A1, 0x300), "iso8859_3"),
    (range(0x3A2, 0x400), "iso8859_4"),
    (range(0x5AC, 0x5F3), "iso8859_6"),
    ((0x6A3, 0x6A4, 0x6A6, 0x6A7, 0x6AD, 0x6B3, 0x6B4, 0x6B6, 0x6B7, 0x6BD, *range(0x6C0, 0x700)), "koi8_u"),
    ((*range(0x7C1, 0x7D2), *range(0x7D4, 0x7DA), *range(0x7E1, 0x7F2), *range(0x7F4, 0x7FA)), "iso8859_7"),
    (range(0xCE0, 0xCFB), "iso8859_8"),
    (range(0xDA1, 0xDFA), "tis_620"),
)
LEGACY_SINGLES = {0x7D2: "Σ", 0x7F2: "σ", 0x7F3: "ς", 0x20AC: "€"}

NAMED = {
    "ctrl_l": XK.XK_Control_L, "ctrl_r": XK.XK_Control_R, "alt_l": XK.XK_Alt_L, "alt_r": XK.XK_Alt_R,
    "shift_l": XK.XK_Shift_L, "shift_r": XK.XK_Shift_R, "alt_gr": LEVEL3_SHIFT,
    "super_l": XK.XK_Super_L, "super_r": XK.XK_Super_R, "menu": XK.XK_Menu, "escape": XK.XK_Escape,
    "space": XK.XK_space, "tab": XK.XK_Tab, "enter": XK.XK_Return, "backspace": XK.XK_BackSpace,
    "delete": XK.XK_Delete, "insert": XK.XK_Insert, "home": XK.XK_Home, "end": XK.XK_End,
    "page_up": XK.XK_Prior, "page_down": XK.XK_Next, "pause": XK.XK_Pause, "print_screen": XK.XK_Print,
    "up": XK.XK_Up, "down": XK.XK_Down, "left": XK.XK_Left, "right": XK.XK_Right,
    "caps_lock": XK.XK_Caps_Lock, "num_lock": XK.XK_Num_Lock, "scroll_lock": XK.XK_Scroll_Lock,
    **{f"f{number}": XK.XK_F1 + number - 1 for number in range(1, 25)},
}  # fmt: skip

# Where a key sits on a US keyboard, for layouts that give it another symbol: right Alt in German,
# Latin letters in Russian, F13 nearly everywhere.
USUAL_KEYCODES = {
    **{key: code + 8 for key, code in US_CODES.items()},
    **{f"f{number}": 178 + number for number in range(13, 25)},
    "ctrl_r": 105, "alt_r": 108, "alt_gr": 108, "super_r": 134, "caps_lock": 66, "menu": 135,
}  # fmt: skip


def keysym_of(character: str) -> int:
    code = ord(character)
    return code if code < 0x100 else UNICODE + code


def character_of(keysym: int) -> str | None:
    if 0x20 <= keysym < 0x7F or 0xA0 <= keysym < 0x100:
        return chr(keysym)
    if UNICODE + 0x100 <= keysym <= UNICODE + 0x10FFFF:
        return chr(keysym - UNICODE)
    for page, encoding in LEGACY_PAGES:
        if keysym in page:
            return bytes([keysym & 0xFF]).decode(encoding, "ignore") or None
    return LEGACY_SINGLES.get(keysym)


def is_held_modifier(keysym: int) -> bool:
    """Whether a key with this symbol changes other keys only for as long as it is down."""
    in_range = XK.XK_Shift_L <= keysym <= XK.XK_Hyper_R
    return (in_range and keysym not in LOCKS) or keysym in (LEVEL3_SHIFT, 0xFE11, XK.XK_Mode_switch)
