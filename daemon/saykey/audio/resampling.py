"""Changes the rate of audio. numpy is imported only then: it is slow to load, and adds half to the daemon."""

from collections.abc import Callable

from saykey.audio.pcm import RATE


def resampler(rate: int) -> Callable[[bytes], bytes]:
    """Returns a function that brings one block after another from `rate` to Saykey's."""
    if rate == RATE:
        return lambda pcm: pcm
    import numpy as np
    import soxr

    stream = soxr.ResampleStream(rate, RATE, 1, dtype="float32")

    def convert(pcm: bytes) -> bytes:
        mono = np.frombuffer(pcm, "<i2").astype(np.float32)
        return bytes(np.clip(np.rint(stream.resample_chunk(mono)), -32768, 32767).astype("<i2").data)

    return convert


def resampled(pcm: bytes, rate: int, new_rate: int) -> bytes:
    if rate == new_rate:
        return pcm
    import numpy as np
    import soxr

    return bytes(soxr.resample(np.frombuffer(pcm, np.int16), rate, new_rate).tobytes())
