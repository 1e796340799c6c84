"""Adds entries to `text.vocabulary` in the config file, and removes them.

A spoken word comes through here, so no error of adding may quote it.
"""

import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from saykey.errors import SaykeyError
from saykey.settings.loading import saved_settings
from saykey.settings.paths import data_dir
from saykey.settings.problems import nearest
from saykey.settings.saving import save_setting
from saykey.settings.values import ParseModel

MAX_ENTRIES = 5000
LONGEST_ENTRY = 100

# Persian and the Indic scripts spell with these. Other format characters only hide or reorder text.
_JOINERS = "\u200c\u200d"


def entry_key(entry: str) -> str:
    """The same for all spellings of one entry."""
    return _tidy(entry).casefold()


def read_words(path: Path, *, parse_model: ParseModel) -> tuple[str, ...]:
    return saved_settings(path, parse_model=parse_model).text.vocabulary


def add_words(path: Path, words: Sequence[str], *, parse_model: ParseModel) -> dict[str, str | None]:
    """All or none. Returns each entry with the spelling that it had, or None if it is new."""
    given = {entry_key(entry): entry for entry in map(checked_entry, words)}
    with one_at_a_time():
        before = read_words(path, parse_model=parse_model)
        known = {entry_key(entry): entry for entry in before}
        after = [given.get(entry_key(entry), entry) for entry in before]
        after += [entry for key, entry in given.items() if key not in known]
        if len(after) > max(MAX_ENTRIES, len(before)):
            raise SaykeyError(
                f"The vocabulary holds {MAX_ENTRIES:,} entries, and that would make {len(after):,}. "
                "Make room with `saykey words remove`."
            )
        if tuple(after) != before:
            save_setting(path, "text.vocabulary", list(dict.fromkeys(after)), parse_model=parse_model)
    return {entry: known.get(key) for key, entry in given.items()}


def remove_words(path: Path, words: Sequence[str], *, parse_model: ParseModel) -> list[str]:
    """All or none. Returns the entries as they were spelled."""
    given = {entry_key(word): word for word in words}
    with one_at_a_time():
        before = read_words(path, parse_model=parse_model)
        known = {entry_key(entry): entry for entry in before}
        for key, word in given.items():
            if key not in known:
                match = nearest(key[:LONGEST_ENTRY], known)
                advice = f"Did you mean {known[match]!r}?" if match else "`saykey words list` shows what is."
                raise SaykeyError(
                    f"{word[:LONGEST_ENTRY]!r} is not in the vocabulary, so nothing was removed. {advice}"
                )
        after = [entry for entry in before if entry_key(entry) not in given]
        save_setting(path, "text.vocabulary", after, parse_model=parse_model)
    return [known[key] for key in given]


def _tidy(word: str) -> str:
    # The commas are those of `saykey words add one, two`.
    return " ".join(unicodedata.normalize("NFC", word).split()).strip(", ")


def checked_entry(word: str) -> str:
    if len(entry := _tidy(word)) > LONGEST_ENTRY:
        raise SaykeyError(f"An entry can have {LONGEST_ENTRY} characters, and one has {len(entry):,}.")
    for character in word.strip():
        if (kind := unicodedata.category(character)) == "Cs":
            raise SaykeyError("An entry has bytes that are not text. Set the terminal and LANG to UTF-8.")
        if kind in ("Cc", "Cf", "Zl", "Zp") and character not in _JOINERS:
            raise SaykeyError(
                f"An entry can't hold a control or invisible character, and one has U+{ord(character):04X}."
            )
    if not any(map(str.isalnum, entry)):
        raise SaykeyError("An entry needs a letter or a digit.")
    return entry


@contextmanager
def one_at_a_time() -> Iterator[None]:
    """Two processes that each read the list and save it would lose one's words."""
    from filelock import FileLock  # Late, as it is large and seldom needed.

    lock = data_dir() / "words.lock"
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(lock, timeout=60))
        except OSError as error:
            raise SaykeyError(f"Can't lock {lock}: {error.strerror or 'it is in use'}.") from error
        yield
