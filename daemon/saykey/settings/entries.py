"""Changes one entry of a setting that is a list or a table, and leaves the other entries alone.

Everything here is plain, as in TOML. An entry of a table is the pair [key, value].
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from saykey.errors import SaykeyError
from saykey.settings.values import ParseModel, read_setting, to_plain
from saykey.settings.vocabulary import MAX_ENTRIES, checked_entry, entry_key

# For each of those settings: what an entry is about. No two entries may be about the same.
SUBJECTS: dict[str, Callable[[Any], str]] = {
    "text.vocabulary": entry_key,
    "text.replacements": lambda pair: entry_key(pair[0]).replace("’", "'"),
    "voices": lambda pair: pair[0],
    "hotkey.extra": lambda rule: rule["key"],
    "apps": repr,
}
_TABLES = ("text.replacements", "voices")


@dataclass(frozen=True)
class Edit:
    # The whole setting afterwards.
    value: Any
    # The entry as it is saved, and the one whose place it took.
    entry: Any
    replaced: Any


def read_entry(key: str, entry: Any, parse_model: ParseModel) -> Any:
    """Checks it, and gives it as it would be saved."""
    if key in _TABLES:
        if not (
            isinstance(entry, list) and len(entry) == 2 and isinstance(entry[0], str) and entry[0].strip()
        ):
            raise SaykeyError(f"An entry of {key} is a pair: a text that is not empty, and its value.")
        [pair] = read_setting(key, {entry[0].strip(): entry[1]}, parse_model)[1].items()
        return list(pair)
    [checked] = to_plain(read_setting(key, [entry])[1])
    return checked_entry(checked) if key == "text.vocabulary" else checked


def edit_entries(key: str, saved: Any, was: Any, entry: Any, at: int | None) -> Edit:
    """Adds `entry`, removes `was`, or puts one in place of the other. `at` is a new position for `entry`.

    An entry that is simply added replaces one about the same thing.
    """
    entries = list(map(list, saved.items())) if key in _TABLES else saved
    if was is not None and was not in entries:
        raise SaykeyError("That entry was changed elsewhere in the meantime, and that change was kept.")
    subject = entry and SUBJECTS[key](entry)
    rivals = [each for each in entries if each != was and SUBJECTS[key](each) == subject]
    if rivals and was is None and at is None:
        was = rivals.pop(0)
    if any(each != was for each in rivals):
        raise SaykeyError("There is an entry for that already. Edit or remove that one.")
    kept = [each for each in entries if each != was]
    if entry is not None:
        kept.insert(at if at is not None else len(kept) if was is None else entries.index(was), entry)
    if key == "text.vocabulary" and len(kept) > max(MAX_ENTRIES, len(entries)):
        raise SaykeyError(f"The vocabulary holds {MAX_ENTRIES:,} entries at most. Remove one first.")
    return Edit(dict(kept) if key in _TABLES else kept, entry, was)
