"""The lines of `saykey doctor` that Windows and macOS share."""

from saykey.checks import Check
from saykey.desktop.hooked_keys import NO_HOTKEY, Binding, Hook, KeyRouter, Keys, require_automatic
from saykey.desktop.interfaces import DesktopError
from saykey.settings.schema import Settings


def check_settings(settings: Settings) -> Check | None:
    try:
        require_automatic(settings.desktop)
    except DesktopError as error:
        fix = "Run `saykey config set desktop.hotkeys auto` and `saykey config set desktop.typist auto`."
        return Check("desktop", "failed", str(error), fix)
    return None


def check_hotkey(settings: Settings, keys: Keys, hook: Hook | None, how: str) -> Check:
    """`hook`, if given, is tried with no hotkey on it."""
    if settings.desktop.hotkeys == "none":
        return Check("hotkey", "ok", NO_HOTKEY)
    try:
        Binding.of(settings.hotkey.key, keys)
    except DesktopError as error:
        return Check("hotkey", "failed", str(error), "Run `saykey config set hotkey.key f9`.")
    try:
        if hook:
            hook.start(KeyRouter(keys, hook))
            hook.stop()
    except DesktopError as error:
        return Check("hotkey", "failed", str(error), "Add Saykey's pythonw.exe to its exceptions.")
    return Check("hotkey", "ok", f"{settings.hotkey.key}, through {how}")
