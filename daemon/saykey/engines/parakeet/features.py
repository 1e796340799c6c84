"""The log-mel spectrogram that Parakeet was trained on."""

import numpy as np

from saykey.audio.pcm import RATE
from saykey.engines.parakeet.shape import HOP, MEL_BINS
from saykey.engines.runtime import Floats

_FFT, _WINDOW = 512, 400
_PRE_EMPHASIS = np.float32(0.97)
_FLOOR = np.float32(2**-24)


def _mel_filters() -> Floats:
    """Slaney's: evenly spaced up to 1 kHz, which is mel 15, and 27 to each factor of 6.4 above."""
    mels = np.linspace(0, 15 + 27 * np.log(RATE / 2 / 1000) / np.log(6.4), MEL_BINS + 2)
    edges = np.where(mels < 15, mels * 1000 / 15, 1000 * 6.4 ** ((mels - 15) / 27))
    hertz = np.fft.rfftfreq(_FFT, 1 / RATE)
    corners = np.lib.stride_tricks.sliding_window_view(edges, 3)
    triangles = [np.interp(hertz, each, [0, 2 / (each[2] - each[0]), 0]) for each in corners]
    return np.array(triangles, np.float32).T


_FILTERS = _mel_filters()
_HANN = np.pad(np.hanning(_WINDOW), (_FFT - _WINDOW) // 2).astype(np.float32)


def normalised_log_mel(audio: Floats) -> Floats:
    """A row for every HOP samples. Each bin is normalised over the whole phrase."""
    emphasised = np.pad(audio, _FFT // 2)
    emphasised[_FFT // 2 + 1 : -_FFT // 2] -= _PRE_EMPHASIS * audio[:-1]
    windows = np.lib.stride_tricks.sliding_window_view(emphasised, _FFT)[::HOP][: len(audio) // HOP]
    spectrum = np.fft.rfft(windows * _HANN)
    mel: Floats = np.log((spectrum.real**2 + spectrum.imag**2).astype(np.float32) @ _FILTERS + _FLOOR)
    scaled: Floats = (mel - mel.mean(axis=0)) / (mel.std(axis=0, ddof=1) + np.float32(1e-5))
    return scaled
