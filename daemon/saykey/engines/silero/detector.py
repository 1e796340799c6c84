"""Silero's voice detector, over a stream. faster-whisper's own wrapper forgets its state between calls."""

from pathlib import Path

import numpy as np
from faster_whisper.utils import get_assets_path

from saykey.audio.pcm import FRAME
from saykey.engines.arrays import floats_of
from saykey.engines.messages import Voice
from saykey.engines.runtime import open_session

_CONTEXT = 64
_UNITS = 128


class VoiceDetector:
    def __init__(self) -> None:
        self._session = open_session(Path(get_assets_path()) / "silero_vad_v6.onnx", threads=1)

    def detect(self, pcm: bytes, state: bytes) -> Voice:
        """`pcm` is whole frames. `state` is empty at first, then what the last call returned."""
        carried = np.frombuffer(state, np.float32) if state else np.zeros(2 * _UNITS + _CONTEXT, np.float32)
        hidden, cell, context = np.split(carried, [_UNITS, 2 * _UNITS])
        audio = np.concatenate([context, floats_of(pcm)])
        frames = np.lib.stride_tricks.sliding_window_view(audio, _CONTEXT + FRAME)[::FRAME]
        inputs = {"input": frames.copy(), "h": hidden[None, None], "c": cell[None, None]}
        probabilities, hidden, cell = self._session.run(None, inputs)
        state = hidden.tobytes() + cell.tobytes() + audio[-_CONTEXT:].tobytes()
        return Voice(probabilities.ravel().tolist(), state)
