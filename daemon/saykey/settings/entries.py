"""Changes one entry of a setting that is a list or a table, and leaves the other entries alone.

Everything here is plain, as in TOML. An entry of a table is the pair [key, value].
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from saykey.errors import SaykeyError
from saykey.settings.loading import saved_settings
from saykey.settings.saving import save_setting
from saykey.settings.values import ParseModel, read_setting, to_plain, value_of
from saykey.settings.vocabulary import MAX_ENTRIES, checked_entry, entry_key, one_at_a_time

# For each of those settings: what an entry is about. No two entries may be about the same.
SUBJECTS: dict[str, Callable[[Any], str]] = {
    "text.vocabulary": entry_key,
    "text.replacements": lambda pair: entry_key(pair[0]).replace("’", "'"),
    "voices": lambda pair: pair[0],
    "hotkey.extra": lambda rule: rule["key"],
    "apps": lambda rule: " ".join(sorted(map(str.casefold, rule["match"]))),
}
_TABLES = ("text.replacements", "voices")


@dataclass(frozen=True)
class Edit:
    # The whole setting.
    before: Any
    after: Any
    # The entry as it is saved, and the one whose place it took.
    entry: Any
    replaced: Any


def read_entry(key: str, entry: Any, parse_model: ParseModel) -> Any:
    """Checks it, and gives it as it would be saved."""
    if key in _TABLES:
        match entry:
            case [str(name), str(value)] if name.strip():
                [pair] = read_setting(key, {name.strip(): value}, parse_model)[1].items()
                return list(pair)
        raise SaykeyError(f"An entry of {key} is a pair of texts, the first of them not empty.")
    [checked] = to_plain(read_setting(key, [entry])[1])
    if key == "apps" and not checked["match"]:
        raise SaykeyError("A rule needs the name of an application.")
    return checked_entry(checked) if key == "text.vocabulary" else checked


def save_entry(
    path: Path, key: str, entry: Any, was: Any, at: int | None, *, parse_model: ParseModel
) -> Edit:
    """`entry` is one that `read_entry` gave."""
    with one_at_a_time():
        settings = saved_settings(path, parse_model=parse_model)
        edit = _edited(key, value_of(settings, key), was, entry, at)
        save_setting(path, key, edit.after, parse_model=parse_model)
    return edit


def _edited(key: str, saved: Any, was: Any, entry: Any, at: int | None) -> Edit:
    """Adds `entry`, removes `was`, or puts one in place of the other. `at` is a new position for `entry`.

    An entry that is simply added replaces one about the same thing, unless it is an application's rule.
    """
    entries = list(map(list, saved.items())) if key in _TABLES else saved
    if was is not None and was not in entries:
        raise SaykeyError("That entry was changed elsewhere in the meantime, and that change was kept.")
    subject = entry and SUBJECTS[key](entry)
    rivals = [each for each in entries if each != was and SUBJECTS[key](each) == subject]
    is_added = was is None and at is None
    if key == "apps":
        # The file may well have two rules for one application, but a new one would lose to the old.
        rivals = rivals if is_added else []
    elif rivals and is_added:
        was = rivals.pop(0)
    if any(each != was for each in rivals):
        raise SaykeyError("There is an entry for that already. Edit or remove that one.")
    kept = [each for each in entries if each != was]
    if entry is not None:
        kept.insert(at if at is not None else len(kept) if was is None else entries.index(was), entry)
    if key == "text.vocabulary" and len(kept) > max(MAX_ENTRIES, len(entries)):
        raise SaykeyError(f"The vocabulary holds {MAX_ENTRIES:,} entries at most. Remove one first.")
    return Edit(saved, dict(kept) if key in _TABLES else kept, entry, was)
