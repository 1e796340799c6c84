import numpy as np
import pytest

from saykey.ui.cues import synthesise


@pytest.mark.parametrize("rate", [16_000, 44_100, 48_000])
@pytest.mark.parametrize(("cue", "rises"), [("start", True), ("stop", False)])
def test_a_cue_is_short_soft_free_of_clicks_and_rises_or_falls(cue, rises, rate):
    audio = np.frombuffer(synthesise(cue, rate), "<i2") / 32768
    sounding = np.trim_zeros(audio)
    assert 0.1 < len(sounding) / rate < 0.15
    assert 0.03 < abs(audio).max() < 0.1
    power = abs(np.fft.rfft(audio, rate)) ** 2
    assert power[3000:].sum() < power.sum() * 1e-4
    first, second = (abs(np.fft.rfft(half, rate)).argmax() for half in np.array_split(sounding, 2))
    assert (second > first) == rises
