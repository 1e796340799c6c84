"""What was not typed can be had, even from the next daemon."""

import time

import pytest

from saykey.dictation.history import MAX_TYPED
from saykey.dictation.history_file import HistoryFile
from saykey.dictation.recovery import DAYS_ON_DISK
from saykey.errors import SaykeyError
from tests.rig.pretend import CHAT, EDITOR, recovery_files

ENDS = pytest.mark.parametrize("killed", [False, True], ids=["quit", "killed"])


def is_refused(user, text):
    user.holds_key()
    user.says(text)
    user.screen.window = CHAT
    user.releases_key()
    user.waits()
    user.screen.window = EDITOR


def audio_bytes():
    return sum(file.stat().st_size for file in recovery_files() if file.suffix == ".pcm")


@ENDS
@pytest.mark.parametrize("has_runtime_folder", [True, False])
def test_every_refused_dictation_outlives_the_daemon(user, monkeypatch, killed, has_runtime_folder):
    if not has_runtime_folder:
        monkeypatch.delenv("XDG_RUNTIME_DIR")
    is_refused(user, "First.")
    is_refused(user, "Second.")
    assert len(user.told("`saykey history`")) == 2
    for _ in range(2):
        user.restarts(killed)
        assert (user.last(), user.kept()) == ("Second.", ["First.", "Second."])
    assert len(user.told("words were not typed")) == 1
    user.asks(user.history.clear)
    assert recovery_files() == []


@pytest.mark.parametrize("has_runtime_folder", [True, False])
def test_a_dictation_that_the_lock_stopped_outlives_the_daemon(user, monkeypatch, has_runtime_folder):
    if not has_runtime_folder:
        monkeypatch.delenv("XDG_RUNTIME_DIR")
    user.holds_key()
    user.says("Locked out.")
    user.locks()
    user.waits()
    user.restarts()
    assert user.last() == "Locked out." and user.told("words were not typed")


@ENDS
def test_a_phrase_refused_in_mid_dictation_outlives_the_daemon(user, killed):
    user.holds_key()
    user.says("Refused.")
    user.screen.window = CHAT
    user.pauses(25)
    assert user.told("It is kept")
    user.restarts(killed)
    assert user.last() == "Refused."


@ENDS
def test_text_that_was_waiting_for_the_release_outlives_the_daemon(user, killed):
    user.screen.types_while_held = False
    user.holds_key()
    user.says("Waiting.")
    user.pauses(2)
    user.restarts(killed)
    assert (user.text, user.last()) == ("", "Waiting.") and user.told("words were not typed")


def test_typed_dictations_push_out_only_each_other_and_leave_no_file(user, folders):
    is_refused(user, "Refused.")
    notes = [f"Note {number}." for number in range(MAX_TYPED + 5)]
    for note in notes:
        user.dictates(note)
    assert user.kept() == ["Refused.", *notes[5:]]
    assert [file.suffix for file in folders.rglob("*") if file.is_file()] == [".json"]


def test_without_a_runtime_folder_only_refused_text_reaches_the_disk_and_not_for_ever(
    user, folders, monkeypatch
):
    monkeypatch.delenv("XDG_RUNTIME_DIR")
    user.holds_key()
    user.says("Typed.")
    user.pauses(2)
    assert recovery_files() == []
    user.says("Cancelled.")
    user.escapes()
    user.releases_key()
    is_refused(user, "Refused.")
    [file] = recovery_files()
    assert file.parent.stat().st_mode & 0o077 == 0
    later = time.time() + DAYS_ON_DISK * 86_400 + 1
    monkeypatch.setattr("time.time", lambda: later)
    user.restarts()
    assert recovery_files() == []


@pytest.mark.parametrize("restarts", [False, True])
def test_a_retry_uses_the_dictations_own_options_and_gets_its_row_in_the_history(user, restarts):
    user.configures('language = "en"\nhistory.save = true\n[[apps]]\nmatch = "gedit"\nlanguage = "fr"')
    user.workers.are_doomed = True
    user.dictates("Bonjour à tous.", language="fr")
    assert user.told("could not be decoded")
    with pytest.raises(SaykeyError, match="Gave up"):
        user.last()
    user.workers.are_doomed = False
    user.screen.window = CHAT
    if restarts:
        user.restarts()
    assert user.last() == user.last() == "Bonjour à tous."
    assert [question.languages for question in user.voice.questions] == [("fr",)]
    assert [item.text for item in HistoryFile(30).search("", 9)] == ["Bonjour à tous."]
    assert audio_bytes() == 0


def test_only_audio_that_is_not_typed_yet_is_kept_and_none_is_written_twice(user):
    user.screen.types_while_held, user.screen.batch_s = False, 0.1
    user.holds_key()
    for number in range(30):
        user.says(f"Phrase {number}.")
        user.pauses(3)
    user.releases_key()
    written = {(file, file.stat().st_ino) for file in recovery_files() if file.suffix == ".pcm"}
    whole = audio_bytes()
    user.waits_until(lambda: "24" in user.text)
    assert 0 < audio_bytes() < whole / 3
    assert {(file, file.stat().st_ino) for file in recovery_files() if file.suffix == ".pcm"} < written
    user.restarts(killed=True)
    assert user.last().startswith("Phrase 24. Phrase 25.")


def test_silence_does_not_pile_up(user):
    user.holds_key()
    user.pauses(120)
    assert audio_bytes() < 25 * 32_000


def test_a_lost_microphone_ends_the_dictation_with_what_was_heard(user):
    user.holds_key()
    user.says("Heard.")
    user.device.is_plugged_in = False
    user.device.close()
    user.waits()
    assert user.text == "Heard." and user.told("No microphone")


def test_kept_text_that_has_been_typed_since_is_not_brought_up_again(user):
    is_refused(user, "Refused.")
    user.asks(user.controller.type_last)
    user.restarts()
    assert (user.text, user.kept(), user.told("words were not typed")) == ("Refused.", [], [])


def test_a_bug_in_the_text_rules_types_the_words_as_heard_and_logs_where_it_is(user, monkeypatch, caplog):
    def broken_rule(_, heard):
        raise ValueError(heard.text)

    monkeypatch.setattr("saykey.text.interpreting.Interpreter.read", broken_rule)
    user.dictates("Hidden words.")
    assert user.text == user.last() == "Hidden words."
    assert "broken_rule" in caplog.text and "Hidden" not in caplog.text


def test_speech_that_gave_no_text_is_told_of_and_last_tries_it_again(user):
    user.voice.unclear = {"blue", "folder"}
    user.dictates("Bring the blue folder now.")
    assert user.text == "Bring the now."
    assert len(user.told("Some speech gave no text: The audio is kept")) == 1
    user.voice.unclear = set()
    assert user.last().casefold() == "blue folder"
    assert (user.text, audio_bytes()) == ("Bring the now.", 0)


@ENDS
def test_speech_that_still_gives_no_text_stays_kept_and_no_older_text_passes_for_it(user, killed):
    user.dictates("Earlier.")
    user.voice.unclear = {"blue", "folder"}
    user.dictates("blue folder")
    for _ in range(2):
        with pytest.raises(SaykeyError, match="still gives no text"):
            user.last()
    user.restarts(killed)
    user.voice.unclear = set()
    assert user.last().casefold() == "blue folder"


def test_missed_speech_that_was_tried_again_does_not_pass_for_a_later_dictation(user):
    user.voice.unclear = {"blue"}
    user.dictates("The blue one.")
    is_refused(user, "Later.")
    assert user.last() == "Later."
    user.restarts()
    user.voice.unclear = set()
    assert user.last() == "Later."


def test_speech_that_gives_no_text_after_an_escape_is_kept_too(user):
    user.voice.unclear = {"blue", "folder"}
    user.holds_key()
    user.says("blue folder")
    user.escapes()
    user.releases_key()
    user.waits()
    user.voice.unclear = set()
    assert user.last().casefold() == "blue folder" and not user.told("gave no text")


def test_an_escaped_mumble_neither_hides_the_last_dictation_nor_is_announced(user):
    user.dictates("Earlier.")
    user.voice.unclear = {"hm"}
    user.holds_key()
    user.says("hm")
    user.escapes()
    user.releases_key()
    user.waits()
    assert user.last() == "Earlier."
    user.restarts()
    assert not user.told("were not typed")


def test_kept_speech_is_tried_again_within_todays_memory_limit(user, monkeypatch):
    user.configures("[limits]\nram_mb = 500")
    user.voice.unclear = {"blue"}
    user.dictates("The blue one.")
    user.configures("[limits]\nram_mb = 2000")
    limits = []
    monkeypatch.setattr(
        "saykey.transcription.options._helper_of", lambda _, __, ram_mb: limits.append(ram_mb)
    )
    user.last()
    assert limits == [2000]


def test_a_refused_dictation_and_its_missed_speech_come_back_together(user):
    user.voice.unclear = {"blue"}
    is_refused(user, "Bring the blue folder.")
    user.voice.unclear = set()
    assert user.last().casefold() == "bring the folder. blue"
    user.asks(user.controller.type_last)
    assert recovery_files() == []


def test_without_a_runtime_folder_missed_speech_never_reaches_the_disk(user, monkeypatch):
    monkeypatch.delenv("XDG_RUNTIME_DIR")
    user.voice.unclear = {"blue", "red"}
    user.holds_key()
    for text in ("The blue one.", "The red one."):
        user.says(text)
        user.pauses(2)
    user.releases_key()
    user.waits()
    assert recovery_files() == []
    user.voice.unclear = set()
    assert user.last().casefold() == "blue red"


@ENDS
def test_missed_speech_of_a_cancelled_dictation_stays_out_of_the_saved_history(user, killed):
    user.configures("history.save = true")
    user.voice.unclear = {"blue"}
    user.holds_key()
    user.says("The blue one.")
    user.pauses(2)
    user.escapes()
    user.releases_key()
    user.waits()
    user.restarts(killed)
    user.voice.unclear = set()
    assert user.last().casefold() == "blue"
    assert user.kept() and HistoryFile(30).search("", 9) == []


def test_typing_the_last_again_asks_anew_for_a_consent_that_was_refused(user):
    user.dictates("Send the report.")
    before = user.screen.preparations
    user.asks(user.controller.type_last)
    assert user.screen.preparations == before + 1
