"""Piper's heavy half. Piper turns the text into phonemes, and the voice's graph turns those into sound."""

import json
import logging
import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

import numpy as np
from piper import PiperConfig, PiperVoice
from piper.phonemize_espeak import ESPEAK_DATA_DIR

from saykey.engines.engine import Engine, Interrupt, Speak, Speech
from saykey.engines.interfaces import ModelError, Part
from saykey.engines.manifest import verify_model
from saykey.engines.piper.family import CONFIG, GRAPH, checked_config
from saykey.engines.runtime import Graph, Tensors

MAX_CHARACTERS = 2000
# The most for one run of the graph, whose memory grows with its input. They take some 15 s to say.
_MAX_PHONEMES = 250
# Below full scale, so that a sound server's resampling does not clip.
_PEAK = 0.9 * 32767
# A voice may start in the middle of a wave, which clicks, and it hardly pauses after a sentence.
_FADE_S, _PAUSE_S = 0.005, 0.2
# Piper drops these marks together with the space after them, which runs two words into one.
_DROPPED_PAUSES = re.compile(r"\s*(\.{2,}|[…、，])\s*")

# It logs the text, and each phoneme that a voice lacks.
logging.getLogger("piper").setLevel(logging.CRITICAL + 1)


def plain(text: str) -> str:
    """Piper takes what is in [[ ]] for phonemes, and eSpeak takes control characters for commands."""
    kept = (" " if each in "[]¿¡" or unicodedata.category(each) == "Cc" else each for each in text)
    return _DROPPED_PAUSES.sub(", ", "".join(kept))


def runs_of(phonemes: list[str]) -> Iterator[list[str]]:
    """A sentence that is too long for one run is cut in two, near its middle, at a comma if it has one."""
    if len(phonemes) <= _MAX_PHONEMES:
        yield phonemes
        return
    middle = len(phonemes) // 2
    spaces = (at for at in range(middle // 2, middle * 3 // 2) if phonemes[at] == " ")
    cut = min(spaces, key=lambda at: (phonemes[at - 1] not in ",;:", abs(at - middle)), default=middle)
    yield from runs_of(phonemes[:cut])
    yield from runs_of(phonemes[cut:])


class Speaker(Engine):
    def __init__(self, part: Part, verify: bool) -> None:
        self._name, folder = part.name, Path(part.path)
        verify_model(folder, quick=not verify, kind="voice")
        checked_config(folder / CONFIG, part.name)
        # eSpeak ends the process if its data's path is long (160 bytes on macOS) or, on Windows, not ASCII.
        os.chdir(ESPEAK_DATA_DIR)
        try:
            self._config = PiperConfig.from_dict(json.loads((folder / CONFIG).read_bytes()))
            # Piper gets no session, as its runs can't be interrupted. Graph runs the voice instead.
            self._piper = PiperVoice(cast(Any, None), self._config, espeak_data_dir=Path())
            self._graph = Graph(folder / GRAPH, part.threads)
            # A voice that is broken says so now, and the first sentence finds everything loaded.
            self._piper.phonemize("1")
            self._sound_of(["."], Interrupt())
        except Exception as error:
            raise ModelError(
                f'Piper can\'t run the voice "{part.name}" ({type(error).__name__}: {error}). Choose another.'
            ) from error

    def answer(self, question: Speak, interrupt: Interrupt) -> Speech:
        if len(question.text) > MAX_CHARACTERS:
            raise ModelError(f"A voice takes at most {MAX_CHARACTERS:,} characters at a time.")
        runs = (run for sentence in self.phonemes_of(question.text) for run in runs_of(sentence))
        return Speech(b"".join(self._sound_of(run, interrupt) for run in runs), self._config.sample_rate)

    def phonemes_of(self, text: str) -> list[list[str]]:
        """A list for each sentence that has something to say."""
        if not any(map(str.isalnum, text)):
            return []
        # A voice that reads letters rather than phonemes may know no capitals, and would skip them.
        if self._config.phoneme_type == "text":
            text = "".join(each if each in self._config.phoneme_id_map else each.lower() for each in text)
        try:
            sentences = self._piper.phonemize(plain(text))
        except Exception as error:
            # Its own message may quote the text.
            raise ModelError(f'The voice "{self._name}" can\'t read that ({type(error).__name__}).') from None
        return [sentence for sentence in sentences if any(map(str.isalpha, sentence))]

    def _sound_of(self, phonemes: list[str], interrupt: Interrupt) -> bytes:
        config, ids = self._config, self._piper.phonemes_to_ids(phonemes)
        inputs: Tensors = {
            "input": np.array([ids], np.int64),
            "input_lengths": np.array([len(ids)], np.int64),
            "scales": np.array([config.noise_scale, config.length_scale, config.noise_w_scale], np.float32),
        }
        if config.num_speakers > 1:
            inputs["sid"] = np.array([config.default_speaker_id], np.int64)
        sound = next(iter(self._graph.run(inputs, interrupt).values())).ravel()
        from_edge = np.minimum(np.arange(len(sound)), np.arange(len(sound))[::-1])
        sound = sound * np.minimum(from_edge / (_FADE_S * config.sample_rate), 1)
        # Voices differ widely in level. The floor keeps a mere breath from being turned up to a roar.
        sound *= _PEAK / max(np.abs(sound).max(), 0.05)
        pause = round(_PAUSE_S * config.sample_rate) if phonemes[-1] in ".?!" else 0
        return np.pad(sound, (0, pause)).astype("<i2").tobytes()
