"""Characters and key names as X keysyms."""

from Xlib import XK

from saykey.desktop.linux import keys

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

NAMED = {name: XK.string_to_keysym(keysym) for name, (_, keysym) in keys.NAMED.items()}
NAMED["alt_gr"] = LEVEL3_SHIFT  # which python-xlib does not load

# Where a key sits on a US keyboard, for layouts that give it another symbol: right Alt in German,
# Latin letters in Russian, F13 nearly everywhere.
_MOVED = ("ctrl_r", "alt_r", "alt_gr", "super_r", "caps_lock", "menu", *(f"f{n}" for n in range(13, 25)))
USUAL_KEYCODES = {name: min(keys.codes_of(name)) + keys.XKB_OFFSET for name in (*keys.US_CODES, *_MOVED)}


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
