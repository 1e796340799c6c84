"""Runs DeepFilterNet over a stream.

It was trained at 48 kHz, with a bin every 50 Hz. A window of the same 20 ms has the same bins at 16 kHz, so
nothing is resampled: the bins above 8 kHz count as silent.
"""

from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from saykey.engines.runtime import Floats, open_session

HOP = 160
# It hears two hops ahead, and the overlap of its windows takes one more.
_AHEAD = 2
DELAY = (_AHEAD + 1) * HOP
# Every run has this many samples, since rounding differs with the length of a run.
BLOCK = 4 * HOP

_WINDOW = np.sin(np.pi / 2 * np.sin(np.pi * (np.arange(2 * HOP) + 0.5) / (2 * HOP)) ** 2)
# The bins in each band of its ERB scale.
_WIDTHS = np.array([*[2] * 13, 5, 5, 7, 7, 8, 10, 12, 13, 15, 18, 20, 24, 28, 31, 37, 42, 50, 56, 67])
_BAND_OF_BIN = np.repeat(np.arange(len(_WIDTHS)), _WIDTHS)[: HOP + 1]
_BAND_MEANS = np.eye(len(_WIDTHS))[_BAND_OF_BIN] / _WIDTHS
# The bins up to 4.8 kHz get a filter over this many hops. The others get a gain for each band.
_BANDS, _LOW_BINS, _TAPS = len(_WIDTHS), 96, 5
# How much of a running mean is kept at each hop.
_DECAY = 0.99
_STATE = np.dtype(
    [
        ("audio", "<f4", _TAPS * HOP),
        ("mean_db", "<f4", _BANDS),
        ("mean_magnitude", "<f4", _LOW_BINS),
        ("feat_erb", "<f4", (1, 1, 2, _BANDS)),
        ("feat_spec", "<f4", (1, 2, 6, _LOW_BINS)),
        ("hidden", "<f4", (5, 1, 256)),
        ("overlap", "<f4", HOP),
    ]
)


class DeepFilter:
    def __init__(self, graph: Path) -> None:
        self._session = open_session(graph, threads=1)

    def denoise(self, audio: Floats, state: bytes = b"") -> tuple[Floats, bytes]:
        """`audio` is whole blocks. The result has the same length, and lags by DELAY samples."""
        carried = np.frombuffer(bytearray(state or _STATE.itemsize), _STATE)[0]
        if not state:
            carried["mean_db"] = np.linspace(-60, -90, _BANDS)
            carried["mean_magnitude"] = np.linspace(1e-3, 1e-4, _LOW_BINS)
        blocks = [self._block(block, carried) for block in audio.reshape(-1, BLOCK)]
        return np.concatenate(blocks), carried.tobytes()

    def _block(self, block: Floats, state: np.void) -> Floats:
        audio = np.concatenate([state["audio"], block])
        state["audio"] = audio[BLOCK:]
        spectra = np.fft.rfft(sliding_window_view(audio, 2 * HOP)[::HOP] * _WINDOW, norm="forward")
        inputs = {"hidden": state["hidden"]}
        for name, features in _features(spectra[_TAPS - 1 :], state).items():
            inputs[name] = np.concatenate([state[name], features], axis=2, dtype=np.float32)
            state[name] = inputs[name][:, :, BLOCK // HOP :]
        gains, filters, state["hidden"] = self._session.run(None, inputs)
        around = sliding_window_view(spectra, _TAPS, axis=0)
        clean = around[:, :, -1 - _AHEAD] * gains[0, 0][:, _BAND_OF_BIN]
        clean[:, :_LOW_BINS] = (around[:, :_LOW_BINS] * filters[0].view(np.complex64)).sum(axis=2)
        frames = (np.fft.irfft(clean, norm="forward") * _WINDOW).astype(np.float32)
        joined: Floats = frames[:, :HOP] + np.vstack([state["overlap"], frames[:-1, HOP:]])
        state["overlap"] = frames[-1, HOP:]
        return joined.ravel()


def _features(spectra: np.ndarray, state: np.void) -> dict[str, np.ndarray]:
    magnitudes = np.abs(spectra)
    db = 10 * np.log10(magnitudes**2 @ _BAND_MEANS + 1e-10)
    bands = (db - _running_mean(db, state["mean_db"])) / 40
    # After a long digital silence the mean would be zero.
    scale = _running_mean(magnitudes[:, :_LOW_BINS] + 1e-12, state["mean_magnitude"])
    low = spectra[:, :_LOW_BINS] / np.sqrt(scale)
    return {"feat_erb": bands[None, None], "feat_spec": np.stack([low.real, low.imag])[None]}


def _running_mean(rows: np.ndarray, mean: Floats) -> np.ndarray:
    """The mean as it is after each row. `mean` is updated in place."""
    means = np.empty_like(rows)
    for index, row in enumerate(rows):
        means[index] = mean[:] = _DECAY * mean + (1 - _DECAY) * row
    return means
