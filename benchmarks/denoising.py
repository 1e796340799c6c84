"""Whether denoising helps recognition, and what it costs.

The recognisers' answers are kept on disk by their questions, so a run can be stopped and taken up again.
Delete `heard` and `denoised` in the cache's FOLDER after changing an engine.
"""

import asyncio
import os
import time
from contextlib import AsyncExitStack, contextmanager
from dataclasses import replace
from unittest.mock import patch

import msgspec
import numpy as np
import psutil

from benchmarks import corpus, scoring
from benchmarks.peers import peak_mb
from benchmarks.report import table
from benchmarks.session import dictate, user_at_desktop
from benchmarks.writing.cache import FOLDER, kept
from saykey.audio.pcm import FRAME, SAMPLE_BYTES
from saykey.engines.engine import Denoise, DetectVoice, Transcribe, Transcript
from saykey.engines.registry import VOICE_DETECTOR
from saykey.engines.runtime import floats_of
from saykey.events import Events, Notice
from saykey.models.choice import ModelPlan
from saykey.resources.hardware import detect_hardware
from saykey.resources.scheduler import own_resources
from saykey.settings.schema import AudioSettings, LimitSettings, Settings
from saykey.transcription.events import Final
from saykey.transcription.options import StreamOptions
from saykey.transcription.stream import Stream
from tests.rig.denoiser import install_denoiser
from tests.rig.speech import RATE, STORE, hiss, install_model, pcm

_OFF, _SHIPPED = "no denoising", "`audio.denoise`"
# The share of the original in what the voice detector hears, and in what the recogniser hears.
_WAYS = {
    _OFF: (1, 1),
    "denoised, for both": (0, 0),
    "denoised, for the detector": (0, 1),
    "a quarter of the original, for both": (0.25, 0.25),
    "half of the original, for both": (0.5, 0.5),
    "a quarter of the original, for the detector": (0.25, 1),
}
# How many clips to choose with, and to confirm with.
_CLIPS = {"parakeet": (52, 80), "small": (26, 32)}
_SNRS_DB = (0, 5, 10)
_LONGEST_S = 6.5
# Noise goes on for this long before and after the speech.
_MARGIN = round(1.5 * RATE)
_TALKERS = 6


def noises(folder):
    """The corpus's lasting noises, and babble in other languages than the speech's."""
    lasting = [clip.audio for clip in corpus.load(folder, "noise") if clip.seconds > 5]
    talkers = [clip.at_level(-30).audio for clip in corpus.load(folder, "ru", "pt", "it", "pl", "nl")]
    random = np.random.default_rng(0)

    def babble():
        chosen = random.choice(len(talkers), _TALKERS, replace=False)
        return sum(np.roll(np.resize(talkers[n], 10 * RATE), random.integers(10 * RATE)) for n in chosen)

    return lasting + [babble() for _ in range(2)]


def halves(folder):
    clips = [clip for clip in corpus.load(folder, *corpus.POOLED) if clip.seconds < _LONGEST_S]
    return clips[0::2], clips[1::2]


def in_noise(clip, noise, snr_db):
    """The ratio is of the clip itself, without the margins."""
    start, end = clip.speech_span()
    audio = np.pad(clip.audio, _MARGIN)[start : end + 2 * _MARGIN]
    noise = np.resize(noise, len(audio))
    mixed = audio + noise * np.float32(clip.audio.std() / noise.std() / 10 ** (snr_db / 20))
    return replace(clip, audio=mixed / max(1, np.abs(mixed).max()))


def conditions(clips, sounds):
    """Each clip meets another noise at each ratio."""
    noisy = {
        f"{snr} dB": [in_noise(clip, sounds[(n + 4 * k) % len(sounds)], snr) for n, clip in enumerate(clips)]
        for k, snr in enumerate(_SNRS_DB)
    }
    return noisy | {"clean": clips}


class _Hearing:
    """Stands in for Resources. The real stream asks it, and it asks the real workers."""

    def __init__(self, resources, loop, recogniser):
        self._resources, self._loop = resources, loop
        self._recogniser, self._denoiser = recogniser, install_denoiser()
        self._for_detector = None

    def __getattr__(self, name):
        return getattr(self._resources, name)

    async def run(self, part, question, *priority):
        if isinstance(question, DetectVoice) and self._for_detector is not None:
            size, track = len(question.pcm), self._for_detector
            question.pcm, self._for_detector = track[:size].ljust(size, b"\0"), track[size:]
        if not isinstance(question, Transcribe):
            return await self._resources.run(part, question, *priority)
        loop = asyncio.get_running_loop()

        def ask():
            asking = self._resources.run(part, question, *priority)
            return msgspec.json.encode(asyncio.run_coroutine_threadsafe(asking, loop).result())

        answer = await asyncio.to_thread(kept, f"heard/{part.name}", msgspec.json.encode(question), ask)
        return msgspec.json.decode(answer, type=Transcript)

    def text(self, clip, way):
        audio, self._for_detector = pcm(clip.audio), None
        if way != _SHIPPED:
            self._for_detector, audio = (self._mix(audio, share) for share in _WAYS[way])
        settings = Settings(language=clip.language, audio=AudioSettings(denoise=way == _SHIPPED))

        async def finals():
            stream = Stream(self, replace(StreamOptions.of(self._recogniser, settings), bridges=False))
            stream.feed(audio)
            stream.finish()
            return [event.text async for event in stream if isinstance(event, Final)]

        return " ".join(self._loop.run(finals()))

    def _mix(self, audio, share):
        def denoise():
            return self._loop.run(self._resources.run(self._denoiser, Denoise(audio, is_last=True))).pcm

        if share == 1:
            return audio
        return pcm(share * floats_of(audio) + (1 - share) * floats_of(kept("denoised", audio, denoise)))


@contextmanager
def _resources(model):
    """In a store of its own, so that the tests' store gains no denoiser."""
    stack, events, notices, hardware = AsyncExitStack(), Events(), [], detect_hardware()
    install_model(model)
    with patch.dict(os.environ, STORE):
        plan = ModelPlan(Settings(model=model, limits=LimitSettings(threads=1)), hardware)
        recogniser = plan.part(plan.choice()[0])
    events.subscribe(Notice, notices.append)
    with patch.dict(os.environ, STORE | {"XDG_DATA_HOME": str(FOLDER / "data")}), asyncio.Runner() as loop:
        owned = own_resources(Settings(), hardware, events)
        try:
            yield loop.run(stack.enter_async_context(owned)), loop, recogniser
        finally:
            loop.run(stack.aclose())
    assert not notices, notices


def _rows(hearing, ways, clips, sounds, silent):
    heard = conditions(clips, sounds)
    # A clip's three noisy versions are drawn together in the bootstrap.
    tripled = [replace(clip, text=" ".join([clip.text] * len(_SNRS_DB))) for clip in clips]
    without = None
    for way in ways:
        texts = [[hearing.text(clip, way) for clip in each] for each in heard.values()]
        pooled = [" ".join(each) for each in zip(*texts[: len(_SNRS_DB)], strict=True)]
        without = without or pooled
        low, high = scoring.difference_interval(tripled, pooled, without)
        yield [
            way,
            *(f"{scoring.word_error_rate(clips, each):.1f}" for each in texts),
            f"{scoring.word_error_rate(tripled, pooled):.1f}",
            "" if way == _OFF else f"{low:+.1f} to {high:+.1f}",
            sum(len(hearing.text(clip, way).split()) for clip in silent),
        ]


def denoising(setup):
    sounds, silent = noises(setup.corpus), corpus.load(setup.corpus, "noise")
    silent += [replace(silent[0], audio=babble) for babble in sounds[-2:]]
    header = ["", *(f"{snr} dB" for snr in _SNRS_DB), "clean", "in noise", "difference", "words of noise"]
    rounds = {"to choose": list(_WAYS), "to confirm": [_OFF, _SHIPPED]}
    for model, counts in _CLIPS.items():
        with _resources(model) as running:
            hearing = _Hearing(*running)
            for (title, ways), half, count in zip(rounds.items(), halves(setup.corpus), counts, strict=True):
                clips = corpus.spread(half, setup.clips or count)
                rows = list(_rows(hearing, ways, clips, sounds, silent))
                table(f"Denoising, {model}, % wrong on {len(clips)} clips {title}", header, rows)


def denoising_cost(setup):
    _cores(setup.clips or 20)
    clips, runs = corpus.spread(corpus.load(setup.corpus, "en"), setup.clips or 40), {"false": [], "true": []}
    with user_at_desktop() as user:
        user.saykey.with_own_store(setup.model)
        with patch.dict(os.environ, user.saykey.env):
            install_denoiser()
        user.saykey.start(model=setup.model).ask("wake")
        for number, clip in enumerate([clips[0], *clips]):
            for value in np.roll(list(runs), number):
                user.saykey.configure(f'language = "en"\n[audio]\ndenoise = {value}\n')
                user.saykey.ask("use", model=setup.model)  # It rereads the file before it answers.
                runs[value].append(dictate(user, clip, setup.release_after).wait_s)
    # The first of each woke the models.
    rows = [[name, *(f"{s:.3f}" for s in np.percentile(waits[1:], [50, 95]))] for name, waits in runs.items()]
    table(f"The wait with a denoiser, {setup.model}", ["audio.denoise", "median, s", "95th, s"], rows)


def _cores(seconds):
    """Of the daemon's side and the workers together. It hears only hiss, so no recogniser runs."""
    audio, size = pcm(hiss(seconds, -30)), FRAME * SAMPLE_BYTES

    def cpu_s():
        workers = (psutil.Process(pid).cpu_times() for pid in resources.worker_pids)
        return time.process_time() + sum(each.user + each.system for each in workers)

    async def microphone():
        started = time.monotonic()
        for start in range(0, len(audio), size):
            await asyncio.sleep(started + start / SAMPLE_BYTES / RATE - time.monotonic())
            yield audio[start : start + size]

    async def measure(denoise):
        options = StreamOptions.of(recogniser, Settings(audio=AudioSettings(denoise=denoise)))
        await resources.wake([VOICE_DETECTOR, recogniser, denoiser])
        before = cpu_s()
        async for _ in Stream(resources, replace(options, live=True)).transcribe(microphone()):
            pass
        return (cpu_s() - before) / seconds

    with _resources("tiny") as (resources, loop, recogniser):
        denoiser = install_denoiser()
        off, on = (loop.run(measure(denoise)) for denoise in (False, True))
        megabytes = peak_mb(resources.worker_pids[-1])
    print(
        f"\nA stream takes {off:.3f} cores, and {on:.3f} with the denoiser, which needs {megabytes:.0f} MB."
    )
