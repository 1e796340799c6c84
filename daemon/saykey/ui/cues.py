"""The start and stop sounds: two soft notes, rising or falling.

They are pure tones, short and quiet, so that voice detection doesn't take them for speech.
"""

import math
from array import array
from functools import cache
from typing import Literal

Cue = Literal["start", "stop"]

_NOTES_HZ: dict[Cue, tuple[float, float]] = {"start": (783.99, 1174.66), "stop": (783.99, 587.33)}
_PEAK = 0.07
_NOTE_S, _SECOND_NOTE_AT_S, _ATTACK_S = 0.09, 0.055, 0.006
# Closing a stream drops what a sound server has not played yet.
_SILENCE_S = 0.12


@cache
def synthesise(cue: Cue, rate: int) -> bytes:
    """One channel of 16-bit samples."""
    first, second = _NOTES_HZ[cue]
    times = (index / rate for index in range(round((_SECOND_NOTE_AT_S + _NOTE_S + _SILENCE_S) * rate)))
    wave = (_note(first, time) + _note(second, time - _SECOND_NOTE_AT_S) for time in times)
    return array("h", (round(32767 * _PEAK * value) for value in wave)).tobytes()


def _note(hertz: float, time: float) -> float:
    if not 0 <= time < _NOTE_S:
        return 0
    return min(1, time / _ATTACK_S) * (1 - time / _NOTE_S) ** 2 * math.sin(math.tau * hertz * time)
