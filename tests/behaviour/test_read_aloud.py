"""Hearing a dictation read back."""

import asyncio

import pytest

from saykey.engines.engine import Answer
from saykey.errors import SaykeyError
from saykey.speaking.read_aloud import ECHO_S
from tests.rig.pretend import BLOCK_S

PIECE_S = 2


class Speakers:
    def __init__(self):
        self.voices, self.said, self.are_sounding = set(), [], False

    async def play(self, pieces):
        try:
            async for pcm, _ in pieces:
                voice, text = pcm.decode().split(": ")
                self.voices.add(voice)
                self.said.append(text)
                self.are_sounding = True
                await asyncio.sleep(PIECE_S)
        finally:
            self.are_sounding = False


@pytest.fixture
def speakers(monkeypatch):
    monkeypatch.setattr("saykey.speaking.read_aloud.play", (speakers := Speakers()).play)
    return speakers


def starts_reading(user, speakers):
    user.loop.create_task(user.controller.read("One. Two. Three."))
    user.waits_until(lambda: speakers.are_sounding)


def listens_to_the_end(user):
    user.pauses(BLOCK_S)
    user.waits_until(lambda: not user.controller.read_aloud.is_reading)


def test_read_that_speaks_the_last_dictation_a_sentence_at_a_time(user, speakers):
    user.dictates("Send the report. Call Anna.")
    user.dictates("Read that.")
    listens_to_the_end(user)
    assert speakers.said == ["Send the report.", "Call Anna."]
    assert user.text == user.last() == "Send the report. Call Anna."


def test_at_the_end_of_a_dictation_it_speaks_that_one_after_the_release(user, speakers):
    user.holds_key()
    user.says("Send the report. Read that.")
    user.pauses(3)
    assert not speakers.said
    user.releases_key()
    user.waits()
    listens_to_the_end(user)
    assert (user.text, speakers.said) == ("Send the report.", ["Send the report."])


def test_it_is_words_if_more_is_said(user, speakers):
    user.dictates("I sent a link.", ". Read|Read that.", ". Then|Then call me.")
    listens_to_the_end(user)
    assert (user.text, speakers.said) == ("I sent a link. Read that. Then call me.", [])


def test_hands_free_the_microphone_closes_first(user, speakers):
    user.runs_record("toggle")
    user.says("Send the report. Read that.")
    user.pauses(1.5)
    user.says("Um.")
    user.waits_until(lambda: speakers.are_sounding)
    assert not user.is_recorded


@pytest.mark.parametrize(
    ("toml", "said", "language", "voice"),
    [
        ("", "Envoie le rapport. Lis ça.", "fr", "fr_"),
        ('[translation]\nto = "de"', "Send the report. Read that.", "en", "de_"),
        ('[translation]\nto = "de"', "Undo that. Send the report. Read that.", "en", "de_"),
        ('[voices]\nEnglish = "en_GB-cori-high"', "Send the report. Read that.", "en", "en_GB-cori-high"),
    ],
)
def test_the_voice_is_for_the_language_that_was_typed(user, speakers, toml, said, language, voice):
    user.configures(toml)
    user.dictates(said, language=language)
    listens_to_the_end(user)
    assert [each[: len(voice)] for each in speakers.voices] == [voice]


@pytest.mark.parametrize(
    "stops",
    [
        lambda user: user.presses_key(),
        lambda user: user.escapes(),
        lambda user: user.runs_record("start"),
        lambda user: user.runs_record("cancel"),
        lambda user: user.locks(),
        lambda user: user.asks(user.controller.pause),
        lambda user: user.asks(user.controller.sleep),
    ],
)
def test_it_stops_at_once(user, speakers, stops):
    starts_reading(user, speakers)
    stops(user)
    assert not speakers.are_sounding
    user.pauses(3 * PIECE_S)
    assert speakers.said == ["One."]


@pytest.mark.parametrize("keep_open", ["true", "false"])
def test_it_is_never_dictated_back(user, speakers, keep_open):
    user.configures(f"[audio]\nkeep_open = {keep_open}")
    starts_reading(user, speakers)
    user.says("before the press")
    user.presses_key()
    user.says(" ".join(["echo"] * int(ECHO_S / BLOCK_S)))
    user.says("Send the report.")
    user.releases_key()
    user.waits()
    assert user.text == "Send the report."


def test_nothing_is_read_during_a_recording(user, speakers):
    user.holds_key()
    with pytest.raises(SaykeyError, match="being recorded"):
        user.asks(user.controller.read, "One.")


def test_a_dictation_does_not_wait_for_a_slow_voice(user, speakers):
    think = user.workers.think
    user.workers.think = lambda part, order: (
        (50, Answer()) if part.memory_mb and part.host == "voice" else think(part, order)
    )
    began = user.now
    user.loop.create_task(user.controller.read("One."))
    user.pauses(1)
    user.dictates("Send the report.")
    assert user.text == "Send the report." and user.now - began < 5
    user.pauses(50)


def test_deep_sleep_ends_the_voices_process(user, speakers):
    user.asks(user.controller.read, "One.")
    assert [worker.host for worker in user.workers.alive] == ["voice"]
    user.pauses(121)
    assert not user.workers.alive


def test_without_the_extra_read_that_is_words_and_the_tray_says_what_is_missing(user, speakers, monkeypatch):
    for module in ("speaking.speech", "text.commands.edits"):
        monkeypatch.setattr(f"saykey.{module}.voice_obstacle", lambda: "It needs the extra.")
    user.dictates("I sent a link. Read that.")
    assert user.text == "I sent a link. Read that."
    with pytest.raises(SaykeyError, match="needs the extra"):
        user.asks(user.controller.read)


def test_hands_free_it_is_words_if_more_is_said(user, speakers):
    user.runs_record("toggle")
    user.says("Read that.")
    user.pauses(1.5)
    user.says("Then call me.", bridge=". Then")
    user.pauses(6)
    assert (user.text, user.is_recorded, speakers.said) == ("Read that. Then call me.", True, [])


def test_a_password_is_never_read(user, speakers):
    user.clicks_into("^", "password")
    user.dictates("open sesame")
    with pytest.raises(SaykeyError, match="Nothing has been dictated"):
        user.asks(user.controller.read)
