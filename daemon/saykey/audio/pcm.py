"""Inside Saykey all audio is 16 kHz, mono, signed 16-bit, and time is a count of samples."""

RATE = 16_000
SAMPLE_BYTES = 2
# The voice detector judges this many samples at a time.
FRAME = 512


def samples(seconds: float) -> int:
    return round(seconds * RATE)


def duration_s(pcm: bytes) -> float:
    return len(pcm) / SAMPLE_BYTES / RATE


def peak_of(pcm: bytes) -> float:
    values = memoryview(pcm).cast("h")
    return max(max(values), -min(values)) / 32768 if values else 0.0
