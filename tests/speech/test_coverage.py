"""No speech is lost in silence: not by the voice detector, and not by a recogniser that skips."""

from functools import cache

import numpy as np
import pytest

from saykey.audio.pcm import FRAME
from saykey.engines.coverage import Coverage
from saykey.engines.engine import Interrupt, Transcribe, Transcript, Word
from saykey.engines.interfaces import Part
from saykey.engines.parakeet import recogniser as parakeet
from saykey.engines.silero import SPEECH, Silero
from saykey.engines.splicing import spliced
from saykey.engines.whisper import recogniser as whisper
from tests.rig.speech import RATE, clip, hiss, install_model, pcm, said, sound, words

MODELS = pytest.mark.parametrize("model", ["tiny", "base", "small", "parakeet", "base on CTranslate2"])
RUN = ("window", 0.2, "garden", 0.2, "morning")


@cache
def recogniser(model):
    name, options = model.split()[0], "full" if "CTranslate2" in model else "auto"
    part = Part(name=name, engine="", path=str(install_model(name)), options=options)
    return (parakeet if name == "parakeet" else whisper).Recogniser(part, verify=False)


@pytest.fixture(scope="module", autouse=True)
def _free_the_models():
    yield
    recogniser.cache_clear()


def hears(model, *parts):
    return recogniser(model).answer(Transcribe(pcm(sound(*parts)), ("en",)), Interrupt())


def whole_frames(audio):
    return audio[: len(audio) // FRAME * FRAME]


@MODELS
def test_a_phrase_that_is_whole_is_decoded_once_and_its_words_have_their_times(model):
    heard = hears(model, 0.3, *RUN, hiss(1.5, -45))
    assert (words(heard.text), heard.decoded_twice, heard.missed) == (said(*RUN[::2]), False, [])
    second = heard.words[len(said("window"))]
    assert second.start == pytest.approx(0.5 + len(clip("window")) / RATE, abs=0.35)


@MODELS
@pytest.mark.parametrize("skipped", ["window", "garden"])
def test_a_sentence_that_the_first_pass_skips_is_put_back_once(monkeypatch, model, skipped):
    completed, first = Coverage.completed, 0 if skipped == "window" else len(said("window"))

    def with_a_gap(coverage, heard, found):
        return completed(coverage, heard, found[:first] + found[first + len(said(skipped)) :])

    monkeypatch.setattr(Coverage, "completed", with_a_gap)
    heard = hears(model, 0.3, *RUN, 0.1)
    assert (words(heard.text), heard.decoded_twice, heard.missed) == (said(*RUN[::2]), True, [])


def test_clear_speech_that_never_gets_words_is_reported_and_noise_is_not_even_tried():
    def completed(*parts):
        coverage = Coverage(sound(*parts), lambda _: [], Silero())
        return coverage.completed(Transcript("", "en"), [Word("Well", 0, 0.3)])

    [(start, end)] = completed(2.0, "window", 2.0).missed
    assert (start, end) == pytest.approx((2, 2 + len(clip("window")) / RATE), abs=0.5)
    assert not completed(hiss(5, -30)).decoded_twice


def test_a_word_at_the_edge_of_a_gap_is_not_doubled_but_one_that_is_said_again_later_stays():
    before = [Word(" the", 0, 0.2), Word(" end.", 0.2, 0.5)]
    echo, later = Word(" End", 0.4, 0.6), [Word(" End", 1.5, 1.8), Word(" it", 1.8, 2)]
    assert spliced(before, [echo, later[1]], []) == later[1:]
    assert spliced(before, later, []) == later


@pytest.mark.parametrize("text", ["five five five", "one two one two"])
def test_digits_that_really_repeat_across_the_edge_of_a_gap_all_stay(text):
    before, found, after = (
        [Word(f" {word}", start + at / 4, start + at / 4 + 0.2) for at, word in enumerate(text.split())]
        for start in (0, 1, 2)
    )
    assert spliced(before, found, after) == found


def test_the_voice_detector_hears_a_faint_voice_after_a_loud_one():
    faint = clip("garden") / 100 + hiss(len(clip("garden")) / RATE, -62)
    heard = np.array(Silero().judge(whole_frames(sound(1.6 * clip("garden"), faint))).probabilities)
    # Silero by itself hears a hundredth of it.
    assert np.mean(heard[len(heard) // 2 :] >= SPEECH) > 0.5


def test_the_voice_detector_gives_the_same_however_the_audio_is_cut():
    silero, audio = Silero(), whole_frames(sound("report", hiss(4), "window"))
    state, pieces = b"", []
    for start in range(0, len(audio), 7 * FRAME):
        voice = silero.judge(audio[start : start + 7 * FRAME], state)
        state, pieces = voice.state, pieces + voice.probabilities
    assert pieces == pytest.approx(silero.judge(audio).probabilities, abs=1e-3)
