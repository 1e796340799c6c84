"""The voice: how much of it a recogniser gets back, what a sentence costs, and how soon it falls silent."""

import asyncio
import os
import statistics
import time
from unittest.mock import patch

import numpy as np

from benchmarks import corpus, files, scoring
from benchmarks.peers import peak_mb
from benchmarks.report import table
from saykey.audio.speakers import play
from saykey.engines.engine import Speak
from saykey.events import Events
from saykey.resources.hardware import detect_hardware
from saykey.resources.scheduler import own_resources
from saykey.settings.schema import Settings
from tests.rig.daemon import Saykey
from tests.rig.desktop import Desktop, wait_until
from tests.rig.listening import Recording
from tests.rig.pipewire import PipeWireDesktop
from tests.rig.speech import RATE, SAYKEY, STORE, pcm
from tests.rig.voice import VOICE, audio_of, voice_part

_RIVAL, _SLOW_RIVAL = "en_US-john-medium", "en_GB-cori-high"
_LENGTHS = (20, 40, 80, 120, 160, 240)
_REPEATS = 5


def voice(setup):
    with patch.dict(os.environ, STORE):
        words_back(setup)


def voice_times(setup):
    with patch.dict(os.environ, STORE):
        sentence_times(setup)
    first_sound(setup)
    stopping()


def _texts(setup):
    """Sentences that were written for other ends."""
    news = (setup.corpus.parent / "translation/en-fr.tsv").read_text(encoding="utf-8").splitlines()
    # The default voice was trained on LJ Speech. Some transcripts are in capitals, as nobody dictates.
    read = [each.text for each in corpus.load(setup.corpus, "en") if "/lj-" not in each.name]
    return {
        "news": [line.partition("\t")[0] for line in news],
        "the corpus's English": [f"{text.capitalize()}." if text.isupper() else text for text in read],
    }


def _resources():
    return own_resources(Settings(), detect_hardware(), Events())


def words_back(setup):
    async def speak(name, texts):
        async with _resources() as resources:
            said = [await resources.run(voice_part(name, setup.threads), Speak(text)) for text in texts]
        return [
            corpus.Clip("", "", "en", text, audio_of(each)) for text, each in zip(texts, said, strict=True)
        ]

    rows = []
    for name in (VOICE, _RIVAL):
        for source, texts in _texts(setup).items():
            clips = asyncio.run(speak(name, corpus.spread(texts, setup.clips)))
            for model, some in {setup.whisper.name: clips[:: setup.others_every], setup.model: clips}.items():
                heard = files.texts(some, model)
                right = sum(scoring.alignment(*pair).hits for pair in zip(some, heard, strict=True))
                wrong, total = scoring.errors(some, heard).sum(axis=0)
                rates = (f"{100 * count / total:.1f}" for count in (right, wrong))
                rows.append([name, source, model, len(some), total, *rates])
    header = ["voice", "text", "recogniser", "sentences", "words", "% back", "% wrong"]
    table("The voice's words, heard back", header, rows)


def sentence_times(setup):
    """Medians over the beginnings of news sentences, run together where they are too short."""
    news = [text.rstrip(".") for text in _texts(setup)["news"]]
    long_texts = [" and ".join(news[at::_REPEATS]) for at in range(_REPEATS)]

    async def measure(name, lengths):
        part = voice_part(name, setup.threads)
        async with _resources() as resources:
            await resources.wake([part])
            for length in lengths:
                texts = [text[: length + 1].rpartition(" ")[0] for text in long_texts]
                said = [await resources.run(part, Speak(text)) for text in texts]
                seconds = [(len(each.pcm) / 2 / each.rate, each.elapsed_s, each.cpu_s) for each in said]
                medians = (f"{each:.2f}" for each in np.median(seconds, axis=0))
                rows.append([name, length, *medians, f"{peak_mb(*resources.worker_pids):.0f}"])

    rows = []
    asyncio.run(measure(VOICE, _LENGTHS))
    for name in (_RIVAL, _SLOW_RIVAL):
        asyncio.run(measure(name, _LENGTHS[2:3]))
    table("Making a sentence", ["voice", "characters", "speech, s", "wait, s", "CPU, s", "peak, MB"], rows)


def first_sound(setup):
    """From starting `saykey read TEXT` to its sound, through the daemon."""

    def measure(text):
        before, started = len(recording.sound_times), time.monotonic()
        reading = desktop.spawn(SAYKEY, "read", text, env=saykey.env)
        wait_until(lambda: len(recording.sound_times) > before, "sound")
        saykey.ask("read", action="stop")
        reading.wait(10)
        recording.sound()
        return recording.sound_times[before] - started

    voice_part()
    texts = corpus.spread(_texts(setup)["news"], setup.clips or 20)
    with Desktop() as desktop:
        desktop.start_bus()
        desktop.start_sound()
        saykey, recording = Saykey(desktop).start("--no-desktop", model="tiny"), Recording(desktop)
        measure(texts[0])
        warm = [measure(text) for text in texts]
        asleep = [saykey.ask("sleep") and measure(text) for text in texts[:_REPEATS]]
    rows = [
        [name, len(times), f"{statistics.median(times):.2f}", f"{max(times):.2f}"]
        for name, times in (("warm", warm), ("asleep", asleep))
    ]
    table("From the command to its first sound", ["the voice is", "texts", "median, s", "at worst, s"], rows)


def stopping():
    """By when the sound reaches a recorder of the server's output, which adds some 10 ms of its own."""

    async def pieces():
        yield pcm(np.full(10 * RATE, 0.1)), RATE

    async def measure(recording):
        before, started = len(recording.sound_times), time.monotonic()
        playing = asyncio.create_task(play(pieces()))
        await asyncio.to_thread(wait_until, lambda: len(recording.sound_times) > before + 100, "sound")
        cancelled = time.monotonic()
        playing.cancel()
        await asyncio.wait([playing])
        recording.sound()
        return recording.sound_times[before] - started, recording.sound_times[-1] - cancelled

    rows = []
    for name, kind in (("PulseAudio", Desktop), ("PipeWire", PipeWireDesktop)):
        with kind() as desktop, patch.dict(os.environ, desktop.env):
            desktop.start_bus()
            desktop.start_sound()
            recording = Recording(desktop)
            starts, ends = zip(*(asyncio.run(measure(recording)) for _ in range(2 * _REPEATS)), strict=True)
        times = (statistics.median(starts), statistics.median(ends), max(ends))
        rows.append([name, *(f"{1000 * each:.0f}" for each in times)])
    table("Playing", ["", "first sound, ms", "sound after a stop, ms", "at worst, ms"], rows)
