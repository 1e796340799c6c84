"""A custom GNOME shortcut to `saykey record toggle`, beside the user's own."""

import ast
import shlex
from typing import Any

from saykey.desktop.interfaces import DesktopError
from saykey.desktop.linux.keys import FALLBACK_HOTKEY, keysym_name, modifiers_of
from saykey.desktop.login import run_tool
from saykey.desktop.operating_system import Offer
from saykey.desktop.unix import saykey_command
from saykey.errors import SaykeyError
from saykey.settings.hotkey import Hotkey

MEDIA_KEYS = "org.gnome.settings-daemon.plugins.media-keys"
LIST = "custom-keybindings"
OURS = "/org/gnome/settings-daemon/plugins/media-keys/custom-keybindings/saykey/"
MODIFIERS = {"ctrl": "<Control>", "alt": "<Alt>", "shift": "<Shift>", "super": "<Super>"}
SPARE_HOTKEYS = (FALLBACK_HOTKEY, Hotkey("f8"), Hotkey("f7"), Hotkey("f9", ("super",)))


def make_offer(hotkey: Hotkey) -> Offer | None:
    """An existing shortcut keeps its keys. None if no keys are free, or GNOME's settings can't be read."""
    try:
        taken = {
            _get(_schema(path), "binding").replace("<Primary>", "<Control>").lower()
            for path in _paths()
            if path != OURS
        }
    except SaykeyError:
        return None
    wanted = [_accelerator(each) for each in (hotkey, *SPARE_HOTKEYS) if not each.is_bare_modifier]
    keys = bound_keys() or next((each for each in wanted if each.lower() not in taken), None)
    if keys is None:
        return None
    description = (
        "This GNOME lets no program see a held key. Saykey can add a keyboard shortcut instead: "
        f"press {keys.replace('<', '').replace('>', '+')} to start dictating, and again to stop."
    )
    return Offer(description, lambda: _add_shortcut(keys))


def bound_keys() -> str:
    """The keys of Saykey's shortcut, or "" if there is none."""
    try:
        return str(_get(_schema(OURS), "binding")) if OURS in _paths() else ""
    except SaykeyError:
        return ""


def _add_shortcut(keys: str) -> None:
    """`keys` are as GNOME writes them, such as "<Control>F9"."""
    command = shlex.join(saykey_command("record", "toggle"))
    for name, value in (("name", "Saykey dictation"), ("command", command), ("binding", keys)):
        run_tool("gsettings", "set", _schema(OURS), name, _as_variant(value))
    if OURS not in (paths := _paths()):
        _set_paths([*paths, OURS])
    # gsettings reports success even when it could not save.
    if bound_keys() != keys:
        raise DesktopError(
            "GNOME did not keep the shortcut. Run `saykey setup` from a terminal on the desktop."
        )


def remove_shortcut() -> None:
    """It does nothing where there is none, or no GNOME."""
    try:
        paths = _paths()
    except SaykeyError:
        return
    if OURS in paths:
        _set_paths([path for path in paths if path != OURS])
        run_tool("gsettings", "reset-recursively", _schema(OURS))


def _accelerator(hotkey: Hotkey) -> str:
    return "".join(MODIFIERS[name] for name in modifiers_of(hotkey)) + keysym_name(hotkey.key)


def _schema(path: str) -> str:
    return f"{MEDIA_KEYS}.custom-keybinding:{path}"


def _paths() -> list[str]:
    return list(_get(MEDIA_KEYS, LIST))


def _set_paths(paths: list[str]) -> None:
    run_tool("gsettings", "set", MEDIA_KEYS, LIST, f"[{', '.join(map(_as_variant, paths))}]")


def _get(schema: str, name: str) -> Any:
    # GLib prints texts and lists as Python does, but marks an empty list with its type.
    return ast.literal_eval(run_tool("gsettings", "get", schema, name).removeprefix("@as "))


def _as_variant(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"
