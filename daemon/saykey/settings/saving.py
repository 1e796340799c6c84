"""Changes to the config file that leave the rest of it as the user wrote it."""

import os
import re
import shutil
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from importlib.resources import files
from itertools import chain
from pathlib import Path
from typing import Any

from saykey.settings.blocks import Rule, with_rules, with_table
from saykey.settings.document import MAX_BYTES, Document, read_document
from saykey.settings.files import rename
from saykey.settings.loading import put, refuse_equal_hotkeys, spelling
from saykey.settings.problems import SettingsError
from saykey.settings.schema import Settings
from saykey.settings.values import ParseModel, read_setting, to_plain

_RULES = (("apps",), ("hotkey", "extra"))


def example_config() -> str:
    return files("saykey.settings").joinpath("config.toml").read_text(encoding="utf-8")


def ensure_config(path: Path) -> None:
    if read_document(path) is None:
        _write_atomically(path, example_config().encode())


def save_setting(path: Path, dotted_key: str, value: object, *, parse_model: ParseModel) -> None:
    """`value` is a Python value, or the text typed on a command line."""
    keys, checked = read_setting(dotted_key, value, parse_model)
    document = read_document(path) or Document(path.name, example_config())
    plain, wanted, edits = to_plain(checked), document.parse(), []
    if keys in _RULES:
        before = _rules_in(wanted, keys)
        plain = _as_written(plain, before, dotted_key)
        with suppress(ValueError):
            edits.append(with_rules(document.text, ".".join(keys), before, plain))
    elif isinstance(plain, dict):
        with suppress(ValueError):
            edits.append(with_table(document.text, ".".join(keys), plain))
    if put(wanted, keys, plain):
        if keys in (("hotkey", "key"), ("hotkey", "translate_key"), ("hotkey", "extra")):
            refuse_equal_hotkeys(wanted, document)
        for text in chain(edits, _edits(document.text, keys, plain)):
            with suppress(tomllib.TOMLDecodeError):
                if to_plain(tomllib.loads(text)) == to_plain(wanted):
                    return _write_atomically(path, document.encode(text))
    raise SettingsError(f"Can't set {dotted_key} in {path} as it is laid out. Edit it under [{keys[0]}].")


def dump_settings(settings: Settings) -> str:
    import tomlkit

    return tomlkit.dumps(to_plain(settings))


def _rules_in(data: Any, keys: tuple[str, ...]) -> list[Rule]:
    for key in keys:
        data = data.get(spelling(data, key)) if isinstance(data, dict) else None
    return data if isinstance(data, list) else []


def _as_written(rules: list[Rule], written: list[Rule], dotted_key: str) -> list[Rule]:
    """A rule that has not changed keeps the user's spelling. Any other loses its empty keys."""
    spellings = {}
    for each in written:
        with suppress(SettingsError):
            [rule] = to_plain(read_setting(dotted_key, [each])[1])
            spellings[repr(rule)] = each
    return [
        spellings.get(repr(rule)) or {key: each for key, each in rule.items() if each != ""} for rule in rules
    ]


def _edits(text: str, keys: tuple[str, ...], value: object) -> Iterator[str]:
    """Ways to make the change, the tidiest first."""
    import tomlkit

    # A commented-out default is where the user will look for the setting.
    for match in re.finditer(rf"^# ?{re.escape(keys[-1])} = .*$", text, re.MULTILINE):
        yield text[: match.end()] + "\n" + tomlkit.dumps({keys[-1]: value}).rstrip() + text[match.end() :]
    for edit in (_put_entries, put) if isinstance(value, list | dict) else (put,):
        with suppress(tomlkit.exceptions.TOMLKitError, LookupError):
            if edit(editable := tomlkit.parse(text), keys, value):
                yield editable.as_string()


def _put_entries(there: Any, keys: tuple[str, ...], wanted: Any) -> bool:
    """Changes a list or table entry by entry, so that the comments between the entries stay."""
    for key in keys:
        there = there[spelling(there, key)]
    if isinstance(there, dict) and isinstance(wanted, dict):
        for key, item in wanted.items():
            if there.get(key) != item:
                there[key] = item
        for key in set(there) - set(wanted):
            del there[key]
        return True
    if not (isinstance(there, list) and isinstance(wanted, list)):
        return False
    for index, item in enumerate(wanted):
        while index < len(there) and there[index] not in wanted[index:]:
            is_edited = len(there) == len(wanted) and there[index + 1 :] == wanted[index + 1 :]
            if is_edited or str(there[index]).casefold() == str(item).casefold():
                there[index] = item  # It keeps its comment.
            else:
                del there[index]
        if index == len(there) or there[index] != item:
            there.insert(index, item)
    while len(there) > len(wanted):
        del there[len(there) - 1]
    return True


def _write_atomically(path: Path, data: bytes) -> None:
    if len(data) > MAX_BYTES:
        raise SettingsError(f"That would take {path} over {MAX_BYTES >> 20} MiB, the limit for a config.")
    target = path.resolve()  # So that a link into a dotfiles folder stays a link.
    if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
        raise SettingsError(f"{target} is read-only. Make it writable, or change it where it comes from.")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        descriptor, name = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.write(data)
                file.flush()
                os.fsync(descriptor)
            if target.exists():
                shutil.copymode(target, name)
            rename(Path(name), target, patience_s=1)
        finally:
            Path(name).unlink(missing_ok=True)
    except OSError as error:
        raise SettingsError(f"Can't save {path}: {error.strerror}. The file is as it was.") from error
