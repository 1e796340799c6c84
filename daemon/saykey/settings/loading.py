"""Settings from the config file and from flags."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import combinations
from pathlib import Path
from typing import Any

from saykey.settings.document import Document, KeyPath, read_document
from saykey.settings.hotkey import Hotkey
from saykey.settings.paths import config_file
from saykey.settings.problems import SettingsError
from saykey.settings.schema import HotkeySettings, Settings
from saykey.settings.values import ParseModel, Problem, SettingsReader, plain_key, read_setting, to_plain


def load_settings(
    path: Path | None = None, flags: Mapping[str, object] | None = None, *, parse_model: ParseModel
) -> Settings:
    """`flags` maps dotted keys to values that beat the file. None is a flag not given."""
    file = path or config_file()
    document = read_document(file)
    if document is None and path is not None:
        raise SettingsError(f"{path} does not exist. `saykey config path` shows where settings usually are.")
    document = document or Document(file.name, "")
    data = document.parse()
    for dotted_key, given in (flags or {}).items():
        if given is not None:
            try:
                keys, value = read_setting(dotted_key, given, parse_model)
            except Problem as problem:
                raise SettingsError(f"On the command line: {problem}") from None
            put(data, keys, to_plain(value))
    try:
        settings: Settings = SettingsReader(parse_model, file.parent).read(data, Settings)
    except Problem as problem:
        raise SettingsError(f"{document.place_of(problem.path)}: {problem}") from None
    refuse_equal_hotkeys(data, document)
    return settings


def saved_settings(path: Path, *, parse_model: ParseModel) -> Settings:
    """What the file says, or the defaults if it is yet to be made."""
    return load_settings(path, parse_model=parse_model) if path.exists() else Settings()


def refuse_equal_hotkeys(data: dict[str, Any], document: Document) -> None:
    """`data` is what `document` says, with flags or a change laid over it. It may have other mistakes."""
    table = spelling(data, "hotkey")
    with suppress(Problem):
        hotkey = SettingsReader().read(data.get(table, {}), HotkeySettings)
        keys: list[tuple[str, KeyPath, Hotkey | str]] = [
            ("hotkey.key", ("key",), hotkey.key),
            ("hotkey.translate_key", ("translate_key",), hotkey.translate_key),
            *(
                ("a key of hotkey.extra", ("extra", n, "key"), rule.key)
                for n, rule in enumerate(hotkey.extra)
            ),
        ]
        for (first, _, taken), (second, path, key) in combinations(keys, 2):
            if key == taken:
                place = document.place_of((table, spelling(data[table], str(path[0])), *path[1:]))
                other = "another" if first == second else first
                raise SettingsError(f'{place}: {second} is the same as {other}, "{key}". Choose another.')


def spelling(table: Mapping[str, object], key: str) -> str:
    """The key as the file writes it."""
    return key if key in table else next((each for each in table if plain_key(each) == key), key)


def put(data: Any, keys: tuple[str, ...], value: object) -> bool:
    """Sets a key. False if something on the way to it is not a table."""
    key = spelling(data, keys[0])
    if len(keys) == 1:
        data[key] = value
        return True
    if key not in data:
        data[key] = {}
    return isinstance(data[key], Mapping) and put(data[key], keys[1:], value)
