# /// script
# requires-python = ">=3.11"
# dependencies = ["piper-tts", "huggingface-hub", "numpy", "soundfile", "soxr"]
# ///
"""Synthesises the test clips, and the phrase that `saykey bench` times: `uv run tests/clips/make_clips.py`.

The voice is Piper's en_US-ljspeech-medium, trained on the public-domain LJ Speech data set.
The one French clip is spoken by espeak-ng, which must be installed.
"""

import json
import os
import subprocess
import tempfile
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import soundfile
import soxr
from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig

HERE = Path(__file__).parent
SAMPLE = HERE.parents[1] / "daemon/saykey/audio/sample.wav"
SAMPLE_TEXT = "The meeting has moved to Thursday morning, so please bring the new figures with you."
VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
FRENCH = "Bonjour, la maison de ma famille est très petite."
# The name is misspelt without a vocabulary.
NAMES = "Please ask about Grafana before the meeting."
RATE = 16_000


def speak(voice, text):
    """With no silence at either end, so that tests know when the speech starts and stops."""
    chunks = voice.synthesize(text, SynthesisConfig(noise_scale=0.3, noise_w_scale=0.3, volume=0.6))
    audio = np.concatenate([chunk.audio_float_array for chunk in chunks])
    audible = np.flatnonzero(np.abs(audio) > 0.005)
    return soxr.resample(audio[audible[0] : audible[-1]], voice.config.sample_rate, RATE)


def make_french():
    with tempfile.NamedTemporaryFile(suffix=".wav") as file:
        subprocess.run(["espeak-ng", "-v", "fr", "-s", "140", "-w", file.name, FRENCH], check=True)
        audio, rate = soundfile.read(file.name)
    soundfile.write(HERE / "french.flac", soxr.resample(audio * 0.6, rate, RATE), RATE, "PCM_16")


def main():
    make_french()
    model, config = (hf_hub_download("rhasspy/piper-voices", VOICE + ending) for ending in ("", ".json"))
    voice = PiperVoice.load(model, config)
    for name, text in (json.loads((HERE / "texts.json").read_text()) | {"names": NAMES}).items():
        soundfile.write(HERE / f"{name}.flac", speak(voice, text), RATE, "PCM_16")
    sample = speak(voice, SAMPLE_TEXT)
    soundfile.write(SAMPLE, np.pad(sample, (0, max(0, 5 * RATE - len(sample))))[: 5 * RATE], RATE, "PCM_16")


if __name__ == "__main__":
    main()
