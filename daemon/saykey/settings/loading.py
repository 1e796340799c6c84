"""Settings from the config file and from flags."""

from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any

from saykey.settings.document import Document, read_document
from saykey.settings.paths import config_file
from saykey.settings.problems import SettingsError
from saykey.settings.schema import Settings
from saykey.settings.values import Problem, convert, convert_one, plain_key, to_plain

__all__ = ["SettingsError", "load_settings"]


def load_settings(
    path: Path | None = None, overrides: Mapping[str, object] = MappingProxyType({})
) -> Settings:
    """`overrides` maps dotted keys to the values of flags, which beat the file. None is a flag not given."""
    file = path or config_file()
    document = read_document(file)
    if document is None and path is not None:
        raise SettingsError(f"{path} does not exist. `saykey config path` shows where settings usually are.")
    document = document or Document(file.name, "")
    data = document.parse()
    for dotted_key, given in overrides.items():
        if given is not None:
            try:
                keys, value = convert_one(Settings, dotted_key, given)
            except Problem as problem:
                raise SettingsError(f"On the command line: {problem}") from None
            put(data, keys, to_plain(value))
    try:
        settings: Settings = convert(data, Settings, (), Settings, file.parent)
    except Problem as problem:
        raise SettingsError(f"{document.name}, line {document.line_of(problem.path)}: {problem}") from None
    return settings


def put(data: Any, keys: tuple[str, ...], value: object) -> bool:
    """Set a key under the spelling that the file has for it. False if something there is not a table."""
    key = keys[0] if keys[0] in data else next((k for k in data if plain_key(k) == keys[0]), keys[0])
    if len(keys) == 1:
        data[key] = value
        return True
    if key not in data:
        data[key] = {}
    return isinstance(data[key], Mapping) and put(data[key], keys[1:], value)
