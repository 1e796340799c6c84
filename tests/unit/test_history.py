import sqlite3
import time
from contextlib import closing

import pytest

from saykey.dictation.history_file import HistoryFile, HistoryItem
from saykey.errors import SaykeyError


@pytest.fixture
def path(tmp_path):
    return tmp_path / "history.sqlite"


def test_it_is_private_versioned_and_searched_literally_in_any_case(path):
    history = HistoryFile(30, path)
    texts = ["Été à 100%", "O'Brien; DROP TABLE dictations", "summer"]
    for text in texts:
        history.add(HistoryItem(time.time(), "app", text))
    assert path.stat().st_mode & 0o777 == 0o600
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (1,)
    found = {
        words: [item.text for item in history.search(words, 2)] for words in ("", "éTÉ", "%", "drop o'b")
    }
    assert found == {"": texts[:0:-1], "éTÉ": texts[:1], "%": texts[:1], "drop o'b": texts[1:2]}
    history.clear()
    assert (history.search("", 9), list(path.parent.iterdir())) == ([], [])


def test_what_is_past_the_retention_period_is_gone_from_the_file(path):
    HistoryFile(30, path).add(HistoryItem(time.time() - 2 * 86_400, "", "old secret"))
    assert HistoryFile(1, path).search("", 9) == []
    assert b"old secret" not in path.read_bytes()


def test_a_newer_or_damaged_file_is_named_and_left_alone(path):
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 2")
    for content, message in ((path.read_bytes(), "newer Saykey"), (b"junk" * 100, "history --clear")):
        path.write_bytes(content)
        with pytest.raises(SaykeyError, match=message):
            HistoryFile(30, path).add(HistoryItem(time.time(), "", "text"))
        assert path.read_bytes() == content
