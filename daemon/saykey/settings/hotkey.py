"""A hotkey as people write it, and as the desktop back ends want it."""

import re
import sys
import unicodedata
from dataclasses import dataclass

from saykey.settings.problems import BadValue, nearest

MODIFIERS = ("ctrl", "alt", "shift", "super")
MODIFIER_KEYS = frozenset(f"{name}{side}" for name in MODIFIERS for side in ("", "_l", "_r"))
NAMED_KEYS = frozenset(
    {
        *("space", "tab", "enter", "backspace", "delete", "insert", "home", "end", "page_up", "page_down"),
        *("up", "down", "left", "right", "caps_lock", "num_lock", "scroll_lock", "pause", "print_screen"),
        *("menu", "alt_gr"),
        *(f"f{number}" for number in range(1, 25)),
    }
)
_TYPING_KEYS = ("space", "tab", "enter", "backspace", "delete", "up", "down", "left", "right")
# Cmd is "super".
_EDITING_SHORTCUTS = {"alt+tab", *(f"{held}+{key}" for held in ("ctrl", "super") for key in "acsvxz")}
BUTTONS = ("mouse_middle", "mouse_back", "mouse_forward")
# Fn, or Globe. Only Apple's keyboards tell the system about it.
FN = "fn"


@dataclass(frozen=True)
class Hotkey:
    """`key`, pressed while all of `modifiers` are down.

    `key` is one of MODIFIER_KEYS, NAMED_KEYS or BUTTONS, FN, or a lower-case character.
    `modifiers` are MODIFIER_KEYS; one with no side matches either side.
    """

    key: str
    modifiers: tuple[str, ...] = ()

    @property
    def is_bare_modifier(self) -> bool:
        """Whether it is made of modifiers alone, and so may be the start of an application's shortcut."""
        return self.key in MODIFIER_KEYS or self.key in ("alt_gr", FN)

    @property
    def is_for_typing(self) -> bool:
        """Whether writing needs it, as it does "a", Space, Shift+Left or Ctrl+C."""
        if all(name.startswith("shift") for name in self.modifiers):
            return len(self.key) == 1 or self.key in _TYPING_KEYS
        return re.sub(r"_[lr]\b", "", str(self)) in _EDITING_SHORTCUTS

    @property
    def label(self) -> str:
        """For people: "Right Ctrl", "Ctrl+Alt+Space"."""
        sides = {"_l": "left ", "_r": "right "}
        names = (sides[n[-2:]] + n[:-2] if n[-2:] in sides else n for n in (*self.modifiers, self.key))
        return "+".join(name.replace("_", " ").title() if len(name) > 1 else name.upper() for name in names)

    def __str__(self) -> str:
        return "+".join((*self.modifiers, self.key))


# Apple's laptops have no right Ctrl.
DEFAULT_HOTKEY = Hotkey("alt_r" if sys.platform == "darwin" else "ctrl_r")

_MODIFIER_NAMES = {
    "ctrl": ("ctrl", "control", "ctl", "strg", "⌃"),
    "alt": ("alt", "option", "opt", "⌥"),
    "shift": ("shift", "maj", "⇧"),
    "super": ("super", "win", "windows", "cmd", "command", "meta", "logo", "mod4", "⌘"),
}
_OTHER_NAMES = {
    "enter": "return", "space": "spacebar", "delete": "del", "insert": "ins", "pause": "break",
    "page_up": "pgup prior", "page_down": "pgdn next", "caps_lock": "caps", "print_screen": "print prtsc",
    "mouse_middle": "mouse3 middlemouse middlebutton middleclick",
    "mouse_back": "mouse4 xbutton1 button8 backbutton",
    "mouse_forward": "mouse5 xbutton2 button9 forwardbutton",
    "menu": "apps", "alt_gr": "isolevel3shift", "escape": "escape esc", FN: "fn function globe 🌐",
    "+": "plus", "-": "minus", ",": "comma", ".": "period", "/": "slash", "\\": "backslash",
    "`": "grave backtick", ";": "semicolon", "=": "equal", "'": "apostrophe",
}  # fmt: skip
_SIDES = {"": "", "l": "_l", "left": "_l", "r": "_r", "right": "_r"}
# Spellings are compared in lower case, with no spaces, hyphens or underscores.
_SPELLINGS = {
    **{name.replace("_", ""): name for name in (*NAMED_KEYS, *BUTTONS)},
    **{f"{name}arrow": name for name in ("up", "down", "left", "right")},
    **{
        spelling: modifier + suffix
        for modifier, names in _MODIFIER_NAMES.items()
        for name in names
        for side, suffix in _SIDES.items()
        for spelling in (side + name, name + side)
    },
    **{spelling: key for key, spellings in _OTHER_NAMES.items() for spelling in spellings.split()},
}


def parse_hotkey(text: str) -> Hotkey:
    """Reads "Right Ctrl", "Control_R", "Ctrl + Alt + Space", "ctrl-alt-space", "<Super>d" and the like."""
    if re.search("[！-～]", text):  # Typed with a CJK input method on.
        text = unicodedata.normalize("NFKC", text)
    chord = re.sub(r"<(\w+)>\s*\+?", r"\1+", text.strip().lower())
    chord = chord.removesuffix("+") if text.rstrip().endswith(">") else chord
    chord = re.sub(r"(^|\+)\s*\+$", r"\1plus", chord)
    keys = list(dict.fromkeys(key for part in chord.split("+") for key in _keys_in(part.strip())))
    if "escape" in keys:
        raise BadValue('can\'t be the hotkey: Escape cancels a dictation. Choose another, such as "f9".')
    others = [key for key in keys if key not in MODIFIER_KEYS]
    if len(others) > 1:
        raise BadValue(f"has both {others[0]} and {others[1]}. Use one key, with ctrl, alt, shift or super.")
    key = others[0] if others else keys[-1]
    keys.remove(key)
    return Hotkey(key, tuple(sorted(keys, key=lambda name: (MODIFIERS.index(name.partition("_")[0]), name))))


def parse_chord(text: str) -> Hotkey:
    """Keys for Saykey to press."""
    if (chord := parse_hotkey(text)).key in BUTTONS:
        raise BadValue('is a mouse button, and Saykey presses only keys. Use keys, such as "ctrl+v".')
    if chord.key == FN:
        raise BadValue('has Fn, which Saykey can\'t press. Use other keys, such as "ctrl+v".')
    return chord


def _keys_in(part: str) -> list[str]:
    if key := _key_named(part):
        return [key]
    words = [word for word in re.split(r"[\s-]+", part) if word]
    keys: list[str] = []
    while words:
        pair = _key_named("".join(words[:2]))
        if not (key := pair or _key_named(words[0])):
            break
        keys.append(key)
        del words[: 2 if pair else 1]
    if keys and not words:
        return keys
    name = re.sub(r"[\s_-]", "", part)
    if re.fullmatch("(mouse|button)(left|right|1|2)|(left|right)(mouse|button|click)", name):
        raise BadValue(f"is left to the pointer. The buttons for a hotkey are {', '.join(BUTTONS)}.")
    match = nearest(name, _SPELLINGS)
    advice = f'Did you mean "{_SPELLINGS[match]}"?' if match else 'Use one such as "f9" or "ctrl+alt+space".'
    raise BadValue(f'has no key named "{part[:40]}". {advice}' if part else f"lacks a key. {advice}")


def _key_named(name: str) -> str | None:
    if len(name) == 1 and name.isprintable():
        return _SPELLINGS.get(name, name)
    return _SPELLINGS.get(re.sub(r"[\s_()-]", "", re.sub(r"^key[_.]| key$", "", name)))
