import json
import shutil
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

from saykey.app.config import save_setting
from saykey.dictation.history_file import HistoryFile, HistoryItem
from saykey.dictation.recovery import Recovery
from saykey.errors import SaykeyError
from saykey.settings.paths import config_file
from saykey.settings.schema import Settings
from tests.rig.speech import SAYKEY

STORED = Path(__file__).parents[1] / "release/stored"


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
        assert database.execute("PRAGMA user_version").fetchone() == (2,)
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
        database.execute("PRAGMA user_version = 3")
    for content, message in ((path.read_bytes(), "newer Saykey"), (b"junk" * 100, "history --clear")):
        path.write_bytes(content)
        with pytest.raises(SaykeyError, match=message):
            HistoryFile(30, path).add(HistoryItem(time.time(), "", "text"))
        assert path.read_bytes() == content


def test_either_text_is_searched_and_one_that_was_all_scratched_is_kept(path):
    history = HistoryFile(30, path)
    dose = HistoryItem(time.time() - 1, "", "0.5 mg", "point five milligrams")
    scratched = HistoryItem(time.time(), "", "", "Hello Zoë. Scratch that.")
    history.add(dose)
    history.add(scratched)
    found = [history.search(words, 9) for words in ("0.5", "FIVE", "zoË", "")]
    assert found == [[dose], [dose], [scratched], [scratched, dose]]


def test_the_releases_file_is_migrated_with_its_rows_whole(path):
    shutil.copy(STORED / "history.sqlite", path)
    printed = json.loads((STORED / "printed.json").read_bytes())["history"]
    HistoryFile(36_500, path).add(new := HistoryItem(2e9, "app", "Two.", "um two"))
    old = [HistoryItem(**row, said="") for row in reversed(printed)]
    assert HistoryFile(36_500, path).search("", 9) == [new, *old]


def test_a_migration_that_fails_half_way_leaves_the_file_as_it_was(path, monkeypatch):
    shutil.copy(STORED / "history.sqlite", path)

    class Failing(sqlite3.Connection):
        def execute(self, statement, *values):
            if statement.startswith("PRAGMA user_version ="):
                raise sqlite3.OperationalError("disk is full")
            return super().execute(statement, *values)

    with monkeypatch.context() as patch, pytest.raises(SaykeyError, match="disk is full"):
        patch.setattr(sqlite3, "connect", partial(sqlite3.connect, factory=Failing))
        HistoryFile(36_500, path).search("", 9)
    assert path.read_bytes() == (STORED / "history.sqlite").read_bytes()
    assert len(HistoryFile(36_500, path).search("", 9)) == 2


def test_several_that_open_an_old_file_at_once_all_succeed(path):
    shutil.copy(STORED / "history.sqlite", path)
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda _: len(HistoryFile(36_500, path).search("", 9)), range(8))) == [2] * 8


def test_what_was_said_outlives_the_daemon(empty_store):
    Recovery(Settings()).keep(HistoryItem(0, "app", "Two.", "um two"), b"")
    [left] = Recovery.left_behind(Settings())
    assert left.item[1:] == ("app", "Two.", "um two")


def test_the_command_prints_what_was_typed_or_what_was_said(empty_store):
    def printed(*flags):
        return subprocess.check_output([SAYKEY, "history", *flags], text=True).splitlines()

    save_setting(config_file(), "history.save", True)
    for texts in (("Old.", ""), ("A\nB", "A new line B"), ("", "No. Scratch that.")):
        HistoryFile(30).add(HistoryItem(time.time(), "", *texts))
    assert [line[18:] for line in printed()] == ["Old.", "A ⏎ B", "(nothing typed; see --said)"]
    assert [line[18:] for line in printed("--said")] == ["Old.", "A new line B", "No. Scratch that."]
    assert [json.loads(line)["said"] for line in printed("--json")] == [
        "",
        "A new line B",
        "No. Scratch that.",
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("l’église", "L'EGLISE"),
        ("s'est", "s’est"),
        ("İstanbul", "istanbul"),
        ("ILIK", "ılık"),
        ("Straße", "strasse"),
        ("Łódź, cœur", "lodz coeur"),
        ("e\u0301te\u0301", "été"),
    ],
)
def test_a_search_overlooks_case_accents_and_the_kind_of_apostrophe(text, words):
    assert HistoryItem(0, "", text).matches(words)


@pytest.mark.parametrize(("text", "words"), [("한", "하"), ("が", "か"), ("église", "eglises")])
def test_a_search_finds_no_other_letters(text, words):
    assert not HistoryItem(0, "", text).matches(words)
