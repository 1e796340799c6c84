"""The real English voice."""

import jiwer
import numpy as np
import soxr
from msgspec.structs import replace

from saykey.engines.registry import FAMILIES, default_voice
from saykey.settings.schema import EngineSettings
from tests.rig.speech import RATE, install_model, words

VOICE = default_voice("en")


def voice_part(name=VOICE, threads=1):
    folder = install_model(name)
    return replace(FAMILIES["piper"].part(name, folder, EngineSettings()), path=str(folder), threads=threads)


def audio_of(speech):
    """At the recognisers' rate."""
    return soxr.resample(np.frombuffer(speech.pcm, "<i2").astype(np.float32) / 32768, speech.rate, RATE)


def share_heard(text, heard):
    """The share of the words that came back in order. It varies, as the voice is random."""
    return jiwer.process_words(" ".join(words(text)), " ".join(words(heard))).hits / len(words(text))
