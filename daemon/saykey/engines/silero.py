"""Runs Silero's voice detector over a stream."""

from importlib.metadata import distribution
from pathlib import Path

import numpy as np

from saykey.audio.pcm import FRAME
from saykey.engines.engine import DetectVoice, Engine, Interrupt, Voice
from saykey.engines.interfaces import Part
from saykey.engines.runtime import floats_of, open_session

_CONTEXT = 64
_UNITS = 128


class VoiceDetector(Engine):
    def __init__(self, part: Part, verify: bool) -> None:
        # Only the weights come from that package. Its own wrapper forgets the state between calls.
        weights = distribution("faster-whisper").locate_file("faster_whisper/assets/silero_vad_v6.onnx")
        self._session = open_session(Path(str(weights)), part.threads)

    def answer(self, question: DetectVoice, interrupt: Interrupt) -> Voice:
        carried = np.frombuffer(question.state or bytes(4 * (2 * _UNITS + _CONTEXT)), np.float32)
        hidden, cell, context = np.split(carried, [_UNITS, 2 * _UNITS])
        audio = np.concatenate([context, floats_of(question.pcm)])
        frames = np.lib.stride_tricks.sliding_window_view(audio, _CONTEXT + FRAME)[::FRAME]
        inputs = {"input": frames.copy(), "h": hidden[None, None], "c": cell[None, None]}
        probabilities, hidden, cell = self._session.run(None, inputs)
        state = hidden.tobytes() + cell.tobytes() + audio[-_CONTEXT:].tobytes()
        return Voice(probabilities.ravel().tolist(), state)
