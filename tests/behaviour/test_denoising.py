"""`audio.denoise`, with a pretend denoiser that trails the audio as the real one does."""

import asyncio
from array import array
from dataclasses import replace

import pytest

from saykey.audio.pcm import FRAME, samples
from saykey.engines.engine import Answer, Denoise, Denoised, DetectVoice
from saykey.engines.registry import DENOISER_MODEL
from saykey.events import Events
from saykey.models.store import store_path
from saykey.resources.scheduler import Resources
from saykey.resources.worker import Load
from saykey.settings.schema import AudioSettings, Settings
from saykey.transcription.events import Final, Missed
from saykey.transcription.options import StreamOptions
from saykey.transcription.stream import Stream
from tests.rig.clock import in_no_time
from tests.rig.pretend import MODEL, Voicebox
from tests.rig.workers import HARDWARE, Workers

ON = "[audio]\ndenoise = true"
HELD_BYTES = 1400


class Denoiser:
    """It turns the odd samples to silence. The pretend voice detector reads only even ones."""

    def __init__(self, workers):
        store_path(DENOISER_MODEL).mkdir(parents=True)
        self.fault, self.faulty_order, self.answer_s = None, Denoise, 0.004
        self.detected = b""
        self._workers, self._think = workers, workers.think
        workers.think = self.think

    def think(self, part, order):
        if isinstance(order, DetectVoice):
            self.detected += order.pcm
        if part.name != DENOISER_MODEL:
            return self._think(part, order)
        if self.fault and isinstance(order, self.faulty_order):
            if self.fault == "crash":
                [worker] = (each for each in self._workers.alive if each.host == part.host)
                asyncio.get_running_loop().call_soon(worker.crash)
            return 1000, Answer()
        if isinstance(order, Load):
            return 0.3, Answer()
        audio = order.state + order.pcm
        ready = len(audio) if order.is_last else max(0, len(audio) - HELD_BYTES) // 4 * 4
        values = array("h", audio[:ready])
        values[1::2] = array("h", [0]) * (len(values) // 2)
        return self.answer_s, Denoised(values.tobytes(), audio[ready:])


@pytest.fixture
def denoiser(user):
    user.configures(ON)
    return Denoiser(user.workers)


def hosts(user):
    return sorted(worker.host for worker in user.workers.alive)


def is_denoised(pcm):
    values = array("h", pcm)
    return all(odd == round(even / 4) for even, odd in zip(values[::2], values[1::2], strict=True))


def test_the_detector_hears_a_quarter_of_the_noise_and_the_recogniser_all(user, denoiser):
    user.dictates("Send the report.", "Thank you.")
    assert user.text.strip() == "Send the report. Thank you." and not user.notices
    assert denoiser.detected and is_denoised(denoiser.detected)
    heard = array("h", b"".join(question.pcm for question in user.voice.questions))
    assert heard and heard[::2] == heard[1::2]


def test_it_wakes_at_the_press_and_sleeps_with_the_rest(user, denoiser):
    user.holds_key()
    assert hosts(user) == ["denoiser", "speech"]
    user.releases_key()
    user.waits_until(lambda: len(hosts(user)) < 2, user.settings.sleep.deep_s + 5)
    assert hosts(user) == []


def test_while_it_is_off_nothing_is_started(user, denoiser):
    user.configures("")
    user.dictates("Send the report.")
    assert hosts(user) == ["speech"] and not is_denoised(denoiser.detected)


def test_without_its_model_the_user_is_told_once_and_dictates_on(user):
    user.configures(ON)
    user.dictates("One.")
    user.dictates("Two.")
    assert user.text.strip() == "One. Two."
    assert len(user.notices) == len(user.told(f"saykey models download {DENOISER_MODEL}")) == 1


@pytest.mark.parametrize("fault", ["crash", "hang"])
@pytest.mark.parametrize("moment", ["loading", "mid-phrase", "the release"])
def test_a_failure_loses_no_word_and_is_told_once(user, denoiser, fault, moment):
    if moment == "loading":
        denoiser.fault, denoiser.faulty_order = fault, Load
    for _ in range(2):
        user.holds_key()
        user.says("Send the")
        denoiser.fault = fault if moment == "mid-phrase" else denoiser.fault
        user.says("report now.")
        denoiser.fault = fault
        user.releases_key()
        user.waits_until(lambda: not user.controller.busy, 10)
    assert user.text.strip() == "Send the report now. Send the report now."
    assert len(user.notices) == len(user.told("The denoiser failed")) == 1
    assert [worker.host for worker in user.workers.started].count("speech") == 1


def test_the_next_dictation_tries_it_again(user, denoiser):
    denoiser.fault = "crash"
    user.dictates("One.")
    assert not is_denoised(denoiser.detected)
    denoiser.fault, denoiser.detected = None, b""
    user.dictates("Two.")
    assert denoiser.detected and is_denoised(denoiser.detected)


def test_a_slow_denoiser_does_not_cut_off_the_word_under_way(user, denoiser):
    user.dictates("Warm.")
    denoiser.answer_s = 0.3
    user.holds_key()
    user.pauses(1)
    user.says("Send")
    user.releases_key()
    user.says("it now.")
    user.waits()
    assert user.text.strip() == "Warm. Send it now."


def new_stream():
    voice = Voicebox()
    denoiser = Denoiser(workers := Workers(voice.think))
    settings = Settings(language="auto", audio=AudioSettings(denoise=True))
    options = replace(StreamOptions.of(MODEL, settings), bridges=False)
    return Stream(Resources(settings, HARDWARE, Events(), workers), options), voice, denoiser


def spoken(voice, text, silent_frames=0):
    """Every sample of a frame but the first is different, so that any shift shows."""
    numbers = [voice.add(word, "en", "") for word in text.split() for _ in range(3)] + [0] * silent_frames
    return b"".join(array("h", [number, *range(1, FRAME)]).tobytes() for number in numbers)


@in_no_time
async def test_what_is_kept_is_the_original(folders):
    stream, voice, _ = new_stream()
    voice.unclear = {"mumble"}
    stream.feed(audio := spoken(voice, "Send mumble now", 40) + spoken(voice, "Thank you"))
    events = []

    async def listen():
        async for event in stream:
            events.append(event)

    listening = asyncio.create_task(listen())
    await asyncio.sleep(5)
    [missed] = (event for event in events if isinstance(event, Missed))
    assert missed.pcm == audio[2 * missed.start : 2 * missed.end] != b""
    assert (stream.position, stream.undecoded) == (len(audio) // 2, audio[2 * stream.decoded_until :])
    assert stream.decoded_until and stream.has_speech_left
    stream.finish()
    await listening
    assert [event.end for event in events if isinstance(event, Final)][-1] == stream.position
    assert not stream.undecoded and not stream.has_speech_left


@in_no_time
async def test_a_file_waits_for_a_slow_denoiser_and_goes_on_in_step_after_its_crash(folders):
    stream, voice, denoiser = new_stream()
    denoiser.answer_s, audio, backlogs = 10, spoken(voice, "Once more", 2800), []

    async def source():
        for start in range(0, len(audio), 50_000):
            denoiser.fault = "crash" if start > len(audio) * 0.8 else None
            backlogs.append(stream.position - len(denoiser.detected) // 2)
            yield audio[start : start + 50_000]

    assert [event.text async for event in stream.transcribe(source()) if isinstance(event, Final)]
    heard, original = array("h", denoiser.detected), array("h", audio)
    assert heard[::2] == original[::2] and max(backlogs) < samples(45)
    assert heard[samples(20) + 3] != original[samples(20) + 3] and heard[-FRAME:] == original[-FRAME:]
