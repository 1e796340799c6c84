"""A hotkey as people write it, and as the desktop back ends want it."""

from dataclasses import dataclass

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


@dataclass(frozen=True)
class Hotkey:
    """`key`, pressed while all of `modifiers` are down.

    `key` is one of MODIFIER_KEYS, one of NAMED_KEYS or a lower-case character.
    `modifiers` are MODIFIER_KEYS; one with no side matches either side.
    """

    key: str
    modifiers: tuple[str, ...] = ()

    @property
    def is_bare_modifier(self) -> bool:
        """Whether it is made of modifiers alone, and so may be the start of an application's shortcut."""
        return self.key in MODIFIER_KEYS or self.key == "alt_gr"

    def __str__(self) -> str:
        return "+".join((*self.modifiers, self.key))
