"""Synthetic speech: Kokoro, Piper and SVOX Pico."""

import json
import re
import subprocess
import tarfile
import unicodedata
import zlib
from functools import cache, partial
from pathlib import Path

import numpy as np
import onnxruntime
import soxr
from huggingface_hub import hf_hub_download

from benchmarks.writing.cache import FOLDER, kept
from tests.rig.speech import RATE, pcm, silence

# Each sentence is spoken by one voice of each group. Kokoro is slow, so it is used sparingly.
_VOICES = {
    "en": (
        ("piper en_US-john-medium", "piper en_US-ljspeech-medium"),
        ("kokoro af_heart", "pico en-US", "pico en-GB"),
    ),
    "fr": (("pico fr-FR",), ("kokoro ff_siwis",)),
    "es": (("pico es-ES",), ("kokoro ef_dora", "kokoro em_alex")),
    # Kokoro has no German, so the one voice speaks again, lower and slower.
    "de": (("pico de-DE",), ("low-pico de-DE",)),
}
_PAUSES_S = {"~": 0.4, "|": 1.2}
_KOKORO, _KOKORO_RATE = "onnx-community/Kokoro-82M-v1.0-ONNX", 24_000
# Kokoro writes these as one symbol.
_KOKORO_SOUNDS = {"eɪ": "A", "aɪ": "I", "oʊ": "O", "aʊ": "W", "ɔɪ": "Y", "dʒ": "ʤ", "tʃ": "ʧ"}


def voices_for(sentence):
    """By the sentence's words, so that adding one changes no other's voice."""
    return [group[zlib.crc32(sentence.spoken.encode()) % len(group)] for group in _VOICES[sentence.language]]


def speak(sentence, voice):
    """As PCM. Kept, because Piper never says a thing the same way twice."""
    family, name = voice.split()
    low_pico = partial(_pico, pitch=0.7, speed=0.85)
    say = {"kokoro": _kokoro, "piper": _piper, "pico": _pico, "low-pico": low_pico}[family]

    def make():
        parts = [
            silence(_PAUSES_S[part])
            if part in _PAUSES_S
            else _trimmed(say(name, part.strip(), sentence.language))
            for part in re.split("([~|])", sentence.spoken)
        ]
        return pcm(np.concatenate([silence(0.3), *parts, silence(0.3)]))

    return kept("speech", f"{voice} {sentence.language} {sentence.spoken}".encode(), make)


def _trimmed(audio):
    audio = audio * (0.6 / np.abs(audio).max())
    audible = np.flatnonzero(np.abs(audio) > 0.003)
    return audio[audible[0] : audible[-1]]


def _pico(name, text, _language, **manner):
    from py_nanotts import NanoTTS

    return np.frombuffer(NanoTTS().speak(text, voice=name, volume=0.5, **manner), "<i2") / 32768


def _piper(name, text, _language):
    from piper import SynthesisConfig

    voice = _piper_voice(name)
    chunks = voice.synthesize(text, SynthesisConfig(noise_scale=0.3, noise_w_scale=0.3))
    # Piper leaves no gap between sentences.
    audio = np.concatenate([np.pad(chunk.audio_float_array, (0, chunk.sample_rate // 4)) for chunk in chunks])
    return soxr.resample(audio, voice.config.sample_rate, RATE)


@cache
def _piper_voice(name):
    from piper import PiperVoice

    path = f"{name[:2]}/{name.replace('-', '/')}/{name}.onnx"
    return PiperVoice.load(*(hf_hub_download("rhasspy/piper-voices", path + end) for end in ("", ".json")))


def _kokoro(name, text, language):
    session, symbols, phonemizer = _kokoro_model()
    sentences = phonemizer.phonemize({"en": "en-us"}.get(language, language), text)
    sounds = unicodedata.normalize("NFC", " ".join(map("".join, sentences)))
    for sound, symbol in _KOKORO_SOUNDS.items():
        sounds = sounds.replace(sound, symbol)
    ids = [0, *(symbols[sound] for sound in sounds if sound in symbols), 0]
    # A voice has a style for each length of text.
    style = _kokoro_styles(name)[len(ids) - 2]
    (audio,) = session.run(None, {"input_ids": [ids], "style": style, "speed": np.ones(1, np.float32)})
    return soxr.resample(audio[0], _KOKORO_RATE, RATE)


@cache
def _kokoro_model():
    from piper.phonemize_espeak import EspeakPhonemizer

    session = onnxruntime.InferenceSession(hf_hub_download(_KOKORO, "onnx/model.onnx"))
    tokenizer = json.loads(Path(hf_hub_download(_KOKORO, "tokenizer.json")).read_bytes())
    return session, tokenizer["model"]["vocab"], EspeakPhonemizer()


@cache
def _kokoro_styles(name):
    """From its makers' npm package, which can be had where the hub's voice files can't."""
    package = Path(FOLDER, "kokoro-js-1.2.1.tgz")
    if not package.exists():
        subprocess.run(["npm", "pack", "--silent", "kokoro-js@1.2.1"], cwd=FOLDER, check=True)
    with tarfile.open(package) as files:
        return np.frombuffer(files.extractfile(f"package/voices/{name}.bin").read(), "<f4").reshape(
            -1, 1, 256
        )
