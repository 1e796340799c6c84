"""One long recording through `saykey transcribe --format srt`: its speed, its memory and its cues."""

import os
import subprocess
import tempfile
import time
from contextlib import suppress
from itertools import cycle
from pathlib import Path

import av
import numpy as np
import psutil
import soundfile

from benchmarks import corpus, scoring
from benchmarks.peers import peak_mb
from benchmarks.report import table
from tests.rig.speech import RATE, SAYKEY, STORE

# Speech after this much silence has a beginning that a viewer notices.
_SILENCE_MS = 700


def hour(setup):
    whole, sixth = (_joined(setup.corpus, setup.minutes / share) for share in (1, 6))
    rows, stock = [], setup.stock.run(whole.audio, "en")
    for clip in (sixth, whole):
        cues, seconds, peaks = _subtitles(clip, setup.model)
        wrong = scoring.word_error_rate([clip], [" ".join(text for _, _, text in cues)])
        ratio = f"{stock.wait_s / seconds:.2f}" if clip is whole else ""
        memory = f"{sum(peaks):.0f} ({peaks[0]:.0f})"
        rows.append(("Saykey", f"{clip.seconds / 60:.1f}", f"{seconds:.1f}", ratio, f"{wrong:.1f}", memory))
    wrong = scoring.word_error_rate([whole], [stock.text])
    rows.append(("stock", rows[-1][1], f"{stock.wait_s:.1f}", "", f"{wrong:.1f}", f"{stock.peak_mb:.0f}"))
    header = ("", "minutes", "seconds", "times as fast as stock", "% wrong", "peak MB (less the worker)")
    table("A long recording; only Saykey is charged for starting, loading and reading", header, rows)


def subtitles(setup):
    """Stock Silero says where the speech is."""
    from faster_whisper.vad import get_speech_timestamps

    clip = _joined(setup.corpus, setup.minutes / 6)
    cues = _subtitles(clip, setup.model)[0]
    spans = np.array([cue[:2] for cue in cues])
    stretches = get_speech_timestamps(clip.audio, speech_pad_ms=0, min_silence_duration_ms=_SILENCE_MS)
    late = [min(spans[:, 0] - each["start"] / RATE, key=abs) for each in stretches]
    speech = get_speech_timestamps(clip.audio, speech_pad_ms=0, min_silence_duration_ms=0)
    moments = np.concatenate([np.arange(each["start"], each["end"], RATE // 100) for each in speech]) / RATE
    shown = np.mean(np.searchsorted(spans.ravel(), moments, "right") % 2)
    row = {
        "cues": len(cues),
        "beginnings": len(late),
        "cue late by, median s": f"{np.median(late):+.2f}",
        "off by, 90th s": f"{np.percentile(np.abs(late), 90):.2f}",
        "% of speech under a cue": f"{100 * shown:.1f}",
        "cues under 1 s": int(np.sum(np.diff(spans).round(3) < 1)),
    }
    table(f"Cues of {clip.seconds / 60:.1f} minutes", list(row), [row.values()])


def _joined(folder, minutes):
    """Read and spontaneous English in a mixed order, at one level. It repeats if the corpus is too short."""
    clips = corpus.load(folder, "en", "long", "talks", *corpus.HARD)
    chosen, order = [], cycle(np.random.default_rng(0).permutation(len(clips)))
    while sum(each.seconds for each in chosen) < minutes * 60:
        chosen.append(clips[next(order)].at_level(-26))
    audio = np.concatenate([each.audio for each in chosen]).clip(-1, 1)
    return corpus.Clip("joined", "en", "en", " ".join(each.text for each in chosen), audio)


def _subtitles(clip, model):
    """The cues as FFmpeg reads them, the seconds that the command took, and the peak of each process."""
    with tempfile.TemporaryDirectory() as folder:
        file, peaks = Path(folder, "talk.flac"), {}
        soundfile.write(file, clip.audio, RATE, "PCM_16")
        options = ("--model", model, "--language", "en", "--format", "srt", "--output-dir", folder)
        environment = os.environ | STORE | {"XDG_CONFIG_HOME": folder}
        started = time.perf_counter()
        process = psutil.Popen((SAYKEY, "transcribe", *options, file), env=environment)
        while process.poll() is None:
            # A process that has just ended has no figures.
            with suppress(OSError, IndexError, psutil.Error):
                for each in (process, *process.children()):
                    peaks[each.pid] = peak_mb(each.pid)
            time.sleep(0.2)
        seconds = time.perf_counter() - started
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, SAYKEY)
        with av.open(file.with_suffix(".srt")) as container:
            packets = [each for each in container.demux() if each.size]
            cues = [(p.pts / 1000, (p.pts + p.duration) / 1000, bytes(p).decode()) for p in packets]
    return cues, seconds, list(peaks.values())
