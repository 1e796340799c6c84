"""What `saykey config set` drops from a list or a table, and the command that brings it back."""

import shlex
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomlkit

from saykey.models.names import parse_model
from saykey.settings.document import read_document
from saykey.settings.loading import spelling
from saykey.settings.problems import SettingsError
from saykey.settings.values import read_setting, to_plain


def warning_of_loss(file: Path, key: str, value: str, flags: list[str]) -> str:
    """To be asked before the change is saved. Empty if it loses nothing."""
    keys, checked = read_setting(key, value, parse_model)
    key, new, old = ".".join(keys), to_plain(checked), _saved(file, keys)
    lost: Any = None
    if isinstance(old, dict):
        lost = {
            name: entry for name, entry in old.items() if not isinstance(new, dict) or new.get(name) != entry
        }
    elif isinstance(old, list):
        lost = [entry for entry in old if entry not in (new if isinstance(new, list) else [new])]
    if not lost:
        return ""
    if key == "text.vocabulary":
        entries = list(map(str, lost))
        dashes = ["--"] if any(entry.startswith("-") for entry in entries) else []
        arguments = shlex.join([*flags, *dashes, *entries])
        return (
            f"{key} was replaced as a whole. `saykey words add` adds to it instead. "
            f"This brings back what was dropped:\n  saykey words add {arguments}"
        )
    return (
        f"{key} was replaced as a whole, which dropped {_toml(lost)}. This brings the old value back:\n"
        f"  saykey config set {shlex.join([*flags, key, _toml(old)])}"
    )


def _saved(file: Path, keys: tuple[str, ...]) -> Any:
    """Only this setting is read, as another in the file may be wrong."""
    value: Any = document.parse() if (document := read_document(file)) else None
    for key in keys:
        value = value.get(spelling(value, key)) if isinstance(value, dict) else None
    if value is not None:
        with suppress(SettingsError):
            return to_plain(read_setting(".".join(keys), value, parse_model)[1])
    return value


def _toml(value: object) -> str:
    """On one line."""
    (holder := tomlkit.array()).append(value)
    return holder.as_string()[1:-1]
