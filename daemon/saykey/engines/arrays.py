"""The array type of the worker's computations."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


def floats_of(pcm: bytes) -> Floats:
    return np.frombuffer(pcm, "<i2").astype(np.float32) / np.float32(32768)
