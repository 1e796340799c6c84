"""Piper's heavy half, with a real voice."""

import ctypes
import json
import logging
import re
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import numpy as np
import pytest
import soundfile
from msgspec.structs import replace

from saykey.engines.engine import Abandoned, Interrupt, Speak
from saykey.engines.interfaces import ModelError
from saykey.engines.piper.speaker import MAX_CHARACTERS, Speaker, runs_of
from saykey.events import Events
from saykey.resources.hardware import detect_hardware
from saykey.resources.scheduler import own_resources
from saykey.settings.schema import Settings
from tests.rig.speech import RATE, SAYKEY, install_model
from tests.rig.voice import audio_of, share_heard, voice_part

pytestmark = pytest.mark.usefixtures("working_directory")


@pytest.fixture(scope="module")
def working_directory():
    """A voice changes it, since it has a process to itself."""
    with chdir(Path.cwd()):
        yield


@pytest.fixture(scope="module")
def speaker(working_directory):
    return Speaker(voice_part(), verify=True)


def phonemes(speaker, text):
    return ["".join(sentence).split() for sentence in speaker.phonemes_of(text)]


def altered_voice(folder, graph=None, **changes):
    part = voice_part()
    config = json.loads(Path(part.path, "voice.onnx.json").read_bytes())
    (folder / "voice.onnx.json").write_text(json.dumps(config | changes))
    (folder / "voice.onnx").symlink_to(graph or Path(part.path, "voice.onnx"))
    return replace(part, path=str(folder))


async def test_the_recogniser_gets_back_what_the_voices_worker_says(tmp_path):
    text = "Please call me when you are ready to leave. We can talk about the new house on the way home."
    async with own_resources(Settings(), detect_hardware(), Events()) as resources:
        speech = await resources.run(voice_part(), Speak(text))
    soundfile.write(file := tmp_path / "said.wav", audio_of(speech), RATE)
    command = [SAYKEY, "transcribe", "--model", install_model("tiny").name, "--language", "en", file]
    heard = subprocess.check_output(command, text=True)
    assert share_heard(text, heard) >= 0.8, heard


def test_a_piece_is_loud_enough_and_neither_clips_nor_clicks(speaker):
    samples = np.frombuffer(speaker.answer(Speak("And then"), Interrupt()).pcm, "<i2").astype(int)
    assert 25_000 < abs(samples).max() < 32_000 and samples[0] == samples[-1] == 0


@pytest.mark.parametrize("text", ["", " \n", "?!", "… — *", "😀 👍🏽", "\0", "[[]]"])
def test_text_with_nothing_to_say_is_no_audio(speaker, text):
    speech = speaker.answer(Speak(text), Interrupt())
    assert (speech.pcm, speech.rate) == (b"", 22_050)


@pytest.mark.parametrize(
    ("text", "same_as"),
    [
        ("see [[ main page ]] now", "see main page now"),
        ("[[unclosed link", "unclosed link"),
        ("[\x02main page]] now", "main page now"),
        ("go \x0150S now", "go 50S now"),
        ("one\0two", "one two"),
        ("<break/> now", "break slash now"),
        ("now or... never… again", "now or, never, again"),
    ],
)
def test_markup_is_read_as_the_text_that_it_is(speaker, text, same_as):
    def unstressed(text):
        return str(phonemes(speaker, text)).replace("ˈ", "").replace("ˌ", "")

    assert phonemes(speaker, text) and unstressed(text) == unstressed(same_as)


def test_a_voice_that_reads_letters_skips_no_capital_and_logs_nothing_that_it_lacks(tmp_path, caplog, capfd):
    caplog.set_level(logging.DEBUG)
    speaker = Speaker(altered_voice(tmp_path, phoneme_type="text"), verify=False)
    assert phonemes(speaker, "Hi ж") == [["hi", "ж"]]
    assert speaker.answer(Speak("Hi ж"), Interrupt()).pcm
    assert (caplog.text, *capfd.readouterr()) == ("", "", "")


@pytest.mark.parametrize(
    ("changes", "text", "said"),
    [({"phoneme_type": "hebrew"}, "שלום", "ʃ.+l.+m"), ({"espeak": {"voice": "ar"}}, "كتاب", "k.+t.+b")],
)
def test_scripts_without_vowels_get_them_from_what_the_extra_brings(tmp_path, changes, text, said):
    [[word]] = phonemes(Speaker(altered_voice(tmp_path, **changes), verify=False), text)
    assert re.match(said, word)


def test_espeak_is_given_a_short_path_wherever_it_is_installed(speaker):
    """A long one works on Linux, so only the path itself can show this."""
    path = ctypes.c_char_p()
    ctypes.CDLL(sys.modules["piper.espeakbridge"].__file__).espeak_Info(ctypes.byref(path))
    assert path.value == b"."


def test_a_long_sentence_is_cut_at_a_comma_or_a_space_and_loses_nothing():
    clauses = ["abc " * 25 + "abc,", " abc" * 50]
    assert ["".join(run) for run in runs_of([*"".join(clauses)])] == clauses
    for sentence in ("abcd " * 300, "x" * 1000):
        runs = ["".join(run) for run in runs_of([*sentence])]
        assert "".join(runs) == sentence and max(map(len, runs)) <= 250
        assert {word for run in runs for word in run.split()} in ({"abcd"}, {"x" * 250})


def test_too_much_text_is_refused(speaker):
    with pytest.raises(ModelError, match="at most 2,000 characters"):
        speaker.answer(Speak("a" * (MAX_CHARACTERS + 1)), Interrupt())


def test_an_interrupt_stops_the_graph_in_the_middle_of_its_run(speaker):
    class WhenTheRunBegins(Interrupt):
        def check(self, stop=None):
            super().check(stop)
            if stop:
                self.set()

    with pytest.raises(Abandoned) as raised:
        speaker.answer(Speak("Nobody wants to hear this any more."), WhenTheRunBegins())
    assert "terminate" in str(raised.value.__context__)
    assert speaker.answer(Speak("Yes."), Interrupt()).pcm


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"graph": Path(__file__)}, "Piper can't run the voice"),
        ({"espeak": {"voice": "zz-none"}}, "zz-none"),
        ({"phoneme_type": "pinyin"}, "does not install"),
    ],
)
def test_a_voice_that_cannot_run_says_so_as_it_loads(tmp_path, changes, message):
    with pytest.raises(ModelError, match=message):
        Speaker(altered_voice(tmp_path, **changes), verify=False)


def test_a_recogniser_is_not_taken_for_a_voice():
    with pytest.raises(ModelError, match="is a recogniser, not a voice"):
        Speaker(replace(voice_part(), path=str(install_model("tiny"))), verify=False)
