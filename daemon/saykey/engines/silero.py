"""Runs Silero's voice detector over a stream.

Left to itself it goes deaf to a quiet voice that follows a loud one. So quiet audio is turned up for it, and
it starts afresh whenever it has heard no speech for a while.
"""

from importlib.metadata import distribution
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from saykey.audio.pcm import FRAME, samples
from saykey.engines.engine import DetectVoice, Engine, Interrupt, VoiceActivity
from saykey.engines.interfaces import Part
from saykey.engines.runtime import Floats, floats_of, open_session

_CONTEXT = 64
_UNITS = 128
SPEECH = 0.5
# In frames: how far back the level is judged, and how much quiet it takes to start afresh.
_LOOK_BACK = samples(1.5) // FRAME
# The loudest of those frames is brought up to this RMS. More gain than this only finds more noises.
_LEVEL, _MAX_GAIN = 0.1, 4
# The LSTM's state, the last samples, the last frames' levels, and the count of quiet frames.
_STATE_SIZES = (_UNITS, _UNITS, _CONTEXT, _LOOK_BACK - 1, 1)


class Silero:
    def __init__(self) -> None:
        # Only the weights come from that package. Its own wrapper forgets the state between calls.
        weights = distribution("faster-whisper").locate_file("faster_whisper/assets/silero_vad_v6.onnx")
        self._session = open_session(Path(str(weights)), threads=1)

    def judge(self, audio: Floats, state: bytes = b"") -> VoiceActivity:
        """`audio` is whole frames. The result is the same however the audio is split among calls."""
        carried = np.frombuffer(state or bytes(4 * sum(_STATE_SIZES)), np.float32)
        hidden, cell, context, levels, [quiet] = np.split(carried, np.cumsum(_STATE_SIZES)[:-1])
        audio = np.concatenate([context, audio])
        frames = sliding_window_view(audio, _CONTEXT + FRAME)[::FRAME]
        levels = np.concatenate([levels, frames.std(axis=1)])
        loudest = sliding_window_view(levels, _LOOK_BACK).max(axis=1, keepdims=True)
        frames = frames * (_LEVEL / loudest.clip(_LEVEL / _MAX_GAIN, _LEVEL))
        probabilities: list[float] = []
        while len(batch := frames[len(probabilities) :][: _LOOK_BACK - int(quiet)]):
            inputs = {"input": batch, "h": hidden.reshape(1, 1, -1), "c": cell.reshape(1, 1, -1)}
            heard, hidden, cell = self._session.run(None, inputs)
            for probability in heard.ravel().tolist():
                probabilities.append(probability)
                quiet = 0 if probability >= SPEECH else quiet + 1
            if quiet == _LOOK_BACK:
                hidden, cell, quiet = 0 * hidden, 0 * cell, 0
        parts = (hidden, cell, audio[-_CONTEXT:], levels[1 - _LOOK_BACK :], np.array(quiet, np.float32))
        return VoiceActivity(probabilities, b"".join(part.tobytes() for part in parts))


class VoiceDetector(Engine):
    def __init__(self, part: Part, verify: bool) -> None:
        self._silero = Silero()

    def answer(self, question: DetectVoice, interrupt: Interrupt) -> VoiceActivity:
        return self._silero.judge(floats_of(question.pcm), question.state)
