"""Recorded speech: a folder with `audio/` and a `manifest.jsonl` of path, set, lang and text."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import soundfile

from tests.rig.speech import RATE

POOLED = ("en", "fr", "es", "de")
HARD = ("spont", "phone", "accent")


@dataclass(frozen=True, eq=False)
class Clip:
    name: str
    set: str
    language: str
    text: str
    audio: np.ndarray

    @property
    def seconds(self):
        return len(self.audio) / RATE

    def speech_span(self):
        """Where speech starts and ends, in samples, by stock Silero with no padding."""
        from faster_whisper.vad import get_speech_timestamps

        spans = get_speech_timestamps(self.audio, speech_pad_ms=0, min_silence_duration_ms=0)
        return (spans[0]["start"], spans[-1]["end"]) if spans else (0, len(self.audio))

    def at_level(self, dbfs):
        return replace(self, audio=self.audio * np.float32(10 ** (dbfs / 20) / _rms(self.audio)))

    def with_noise(self, noise, snr_db):
        noise = np.resize(noise, len(self.audio))
        mixed = self.audio + noise * np.float32(_rms(self.audio) / _rms(noise) / 10 ** (snr_db / 20))
        return replace(self, audio=mixed / max(1, np.abs(mixed).max()))


def load(folder: Path, *sets):
    entries = map(json.loads, (folder / "manifest.jsonl").read_text(encoding="utf-8").splitlines())
    return [
        Clip(
            e["path"],
            e["set"],
            e["lang"] or "en",
            e["text"],
            soundfile.read(folder / "audio" / e["path"], dtype="float32")[0],
        )
        for e in entries
        if e["set"] in sets
    ]


def spread(clips, count):
    """`count` of them, evenly spaced; all of them for None."""
    count = min(count or len(clips), len(clips))
    return [clips[index * len(clips) // count] for index in range(count)]


def _rms(audio):
    return float(np.sqrt(np.mean(audio**2)))
