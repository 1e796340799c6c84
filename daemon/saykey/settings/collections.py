"""Saves a list or a table entry by entry, so that the comments between its entries stay."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from saykey.settings.document import Document, read_document
from saykey.settings.loading import put
from saykey.settings.problems import SettingsError
from saykey.settings.saving import reads_as, save_setting, write_atomically
from saykey.settings.schema import Settings
from saykey.settings.values import Problem, convert_one, plain_key, to_plain


def save_collection(path: Path, dotted_key: str, value: object) -> None:
    try:
        keys, checked = convert_one(Settings, dotted_key, value)
    except Problem as problem:
        raise SettingsError(str(problem)) from None
    document = read_document(path)
    if document and (text := _edited(document, keys, to_plain(checked))):
        write_atomically(path, document.encode(text))
    else:
        save_setting(path, dotted_key, checked)


def _edited(document: Document, keys: tuple[str, ...], value: Any) -> str | None:
    """None if the file has no such collection yet."""
    import tomlkit

    with suppress(tomlkit.exceptions.TOMLKitError, LookupError):
        there: Any = (editable := tomlkit.parse(document.text))
        for key in keys:
            there = there[{plain_key(spelling): spelling for spelling in there}[key]]
        if isinstance(there, list):
            _match_list(there, value)
        elif isinstance(there, dict):
            _match_table(there, value)
        put(wanted := document.parse(), keys, value)
        if reads_as(text := editable.as_string(), wanted):
            return text
    return None


def _match_list(there: list[str], wanted: list[str]) -> None:
    for index, item in enumerate(wanted):
        while index < len(there) and there[index] not in wanted[index:]:
            del there[index]
        if index == len(there) or there[index] != item:
            there.insert(index, item)
    while len(there) > len(wanted):
        del there[len(there) - 1]


def _match_table(there: dict[str, str], wanted: dict[str, str]) -> None:
    for key, item in wanted.items():
        if there.get(key) != item:
            there[key] = item
    for key in set(there) - set(wanted):
        del there[key]
