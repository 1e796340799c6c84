"""From audio to encoded frames."""

from pathlib import Path

import numpy as np

from saykey.engines.engine import Interrupt
from saykey.engines.parakeet.features import normalised_log_mel
from saykey.engines.parakeet.shape import HEADS, SUBSAMPLING
from saykey.engines.runtime import Floats, Graph

# The subsampler needs 3 MB for each second of audio, so it takes this many mel frames at a time.
_BATCH = 16 * SUBSAMPLING


class Encoder:
    def __init__(self, folder: Path, threads: int) -> None:
        self._subsampler = Graph(folder / "subsampler.onnx", threads, convolves=True)
        self._layers = Graph(folder / "encoder.onnx", threads, convolves=True)

    def encode(self, audio: Floats, interrupt: Interrupt) -> Floats:
        mel, batches = normalised_log_mel(audio), []
        for start in range(0, len(mel), _BATCH):
            # A frame also hears the mel frames of the one before it.
            lead = min(start, 1)
            piece = mel[start - lead * SUBSAMPLING : start + _BATCH]
            batches.append(self._subsampler.run({"mel": piece}, interrupt)["frames"][lead:])
        frames = np.concatenate(batches)
        places = np.arange(len(frames), dtype=np.int64)
        diagonals = np.tile(places + places[::-1, None], (HEADS, 1, 1))
        encoded: Floats = self._layers.run({"frames": frames, "diagonals": diagonals}, interrupt)["encoded"]
        return encoded
