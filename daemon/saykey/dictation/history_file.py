"""Dictations kept on disk, for those who ask for it."""

import re
import time
import unicodedata
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from saykey.errors import SaykeyError
from saykey.settings.paths import data_dir

if TYPE_CHECKING:
    from sqlite3 import Connection

# The statements that lead from each version to the next. A new file is at version 0.
_MIGRATIONS = (
    (
        "CREATE TABLE IF NOT EXISTS dictations (time REAL NOT NULL, app TEXT NOT NULL, text TEXT NOT NULL)",
        "CREATE INDEX IF NOT EXISTS by_time ON dictations (time)",
    ),
    ("ALTER TABLE dictations ADD COLUMN said TEXT NOT NULL DEFAULT ''",),
)
SCHEMA_VERSION = len(_MIGRATIONS)

_APOSTROPHES = str.maketrans(dict.fromkeys("’‘ʼ´`′", "'"))
# Those of Latin, Greek and Cyrillic, and the optional vowels of Hebrew and Arabic.
_ACCENTS = re.compile("[\u0300-\u036f\u05b0-\u05bd\u064b-\u0652]")
# Unicode does not take these apart.
_STROKES = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe"})


class HistoryItem(NamedTuple):
    time: float
    app: str
    text: str
    # The recogniser's own words. Empty in what was saved under schema 1.
    said: str = ""

    def matches(self, words: str) -> bool:
        text = _folded(f"{self.text} {self.said}")
        return all(word in text for word in _folded(words).split())


def _folded(text: str) -> str:
    """Without case, accents or the kind of apostrophe. Going through capitals joins Turkish ı to i."""
    letters = unicodedata.normalize("NFKD", text.translate(_APOSTROPHES).upper().casefold())
    # Put together again, or part of a Korean syllable would match.
    return unicodedata.normalize("NFC", _ACCENTS.sub("", letters)).translate(_STROKES)


class HistoryFile:
    def __init__(self, keep_days: float, path: Path | None = None) -> None:
        self._keep_s = keep_days * 86_400
        self._path = path or data_dir() / "history.sqlite"

    def add(self, item: HistoryItem) -> None:
        with self._opened() as database:
            database.execute("INSERT INTO dictations VALUES (?, ?, ?, ?)", item)

    def search(self, words: str, limit: int) -> list[HistoryItem]:
        """The newest first."""
        if not self._path.exists():
            return []
        with self._opened() as database:
            # SQLite's own LIKE knows the case of ASCII only, and has wildcards.
            database.create_function("matches", 2, lambda *texts: HistoryItem(0, "", *texts).matches(words))
            query = "SELECT * FROM dictations WHERE matches(text, said) ORDER BY time DESC LIMIT ?"
            return [HistoryItem(*row) for row in database.execute(query, (limit,))]

    def extent(self) -> tuple[int, float | None]:
        """How many there are, and the time of the oldest."""
        if not self._path.exists():
            return 0, None
        with self._opened() as database:
            count, oldest = database.execute("SELECT count(*), min(time) FROM dictations").fetchone()
        return count, oldest

    def clear(self) -> None:
        try:
            for ending in ("", "-journal"):
                Path(f"{self._path}{ending}").unlink(missing_ok=True)
        except OSError as error:
            raise SaykeyError(f"Can't delete {self._path}: {error.strerror}.") from error

    @contextmanager
    def _opened(self) -> Iterator["Connection"]:
        import sqlite3  # Late, so that a daemon that saves no history does without it.

        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.touch(mode=0o600)
            self._path.chmod(0o600)
            with closing(sqlite3.connect(self._path)) as database, database:
                # One transaction, so a migration is whole or not begun, and two processes take turns.
                database.execute("BEGIN IMMEDIATE")
                [version] = database.execute("PRAGMA user_version").fetchone()
                if version > SCHEMA_VERSION:
                    raise SaykeyError(
                        f"{self._path} is from a newer Saykey, and was left alone. Upgrade Saykey."
                    )
                if version < SCHEMA_VERSION:
                    for statement in chain(*_MIGRATIONS[version:]):
                        database.execute(statement)
                    database.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")
                database.execute("PRAGMA secure_delete = ON")
                database.execute("DELETE FROM dictations WHERE time < ?", (time.time() - self._keep_s,))
                yield database
        except (OSError, sqlite3.Error) as error:
            raise SaykeyError(
                f"Can't use the history in {self._path}: {error}. Free some space, or if it is damaged, "
                "run `saykey history --clear`."
            ) from error
