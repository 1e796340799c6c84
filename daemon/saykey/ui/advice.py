"""How to dictate on this desktop, in words, and the first notification that says so."""

from contextlib import suppress

from saykey.desktop.interfaces import Desktop
from saykey.events import Events
from saykey.settings.hotkey import Hotkey
from saykey.settings.paths import data_dir
from saykey.settings.schema import HotkeySettings

DOUBLE_TAP = "Tap it twice to go hands-free"
_GREETED = "greeted"


def how_to_dictate(hotkey: HotkeySettings, desktop: Desktop) -> str:
    """Its first sentence is short enough for a menu."""
    if key := _seen_key(hotkey, desktop):
        return f"{'Hold' if hotkey.mode == 'hold' else 'Press'} {key.label} to dictate"
    return desktop.hotkey_advice


def can_double_tap(hotkey: HotkeySettings, desktop: Desktop) -> bool:
    return hotkey.mode == "hold" and _seen_key(hotkey, desktop) is not None


def how_to_finish(hotkey: HotkeySettings, desktop: Desktop) -> str:
    """A hands-free recording."""
    key = _seen_key(hotkey, desktop)
    return f"Tap {key.label if key else 'your Saykey shortcut'} to finish"


def has_greeted() -> bool:
    return (data_dir() / _GREETED).exists()


async def greet_once(hotkey: HotkeySettings, desktop: Desktop, events: Events, wants_tray: bool) -> None:
    greeted = data_dir() / _GREETED
    with suppress(OSError):
        greeted.parent.mkdir(parents=True, exist_ok=True)
        greeted.touch(exist_ok=False)
        has_menu = wants_tray and await desktop.tray.has_menu()
        sentences = [
            how_to_dictate(hotkey, desktop).removesuffix("."),
            *([DOUBLE_TAP] if can_double_tap(hotkey, desktop) else []),
            "New here? "
            + ("Choose Getting started in the tray's menu." if has_menu else "Run `saykey web`."),
        ]
        events.notify("Saykey is running", ". ".join(sentences))


def _seen_key(hotkey: HotkeySettings, desktop: Desktop) -> Hotkey | None:
    """None where a binding runs `saykey record`, so that Saykey sees neither the key nor its taps."""
    if bound := (desktop.findings.keys or {}).get("dictate"):
        return bound
    return None if desktop.hotkey_advice else hotkey.key
