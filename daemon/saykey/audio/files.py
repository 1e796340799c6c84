"""Reads any audio file as a stream of PCM."""

from collections.abc import Iterator
from pathlib import Path

import av

from saykey.audio.pcm import RATE, SAMPLE_BYTES
from saykey.errors import SaykeyError

_CHUNK_BYTES = 4 * RATE * SAMPLE_BYTES


class AudioFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            if path.is_file() and not path.stat().st_size:
                raise SaykeyError(f"{path}: the file is empty. Record or copy it again.")
            self._file = path.open("rb")
        except OSError as error:
            raise SaykeyError(f"{path}: {error.strerror}. Give the path of an audio file.") from error
        try:
            # No protocols: a playlist must not make FFmpeg open other files or the network.
            self._container = av.open(
                self._file, "r", options={"protocol_whitelist": "none"}, metadata_errors="ignore"
            )
        except (av.FFmpegError, OSError) as error:
            self._file.close()
            raise self._not_audio() from error
        if not self._container.streams.audio:
            self.close()
            raise self._not_audio()
        self.seconds = self._container.duration / av.time_base if self._container.duration else None

    def close(self) -> None:
        self._container.close()
        self._file.close()

    def chunks(self) -> Iterator[bytes]:
        """Where the file is damaged, all before that is given, and then SaykeyError raised."""
        pending, total = bytearray(), 0
        try:
            for frame in self._converted():
                pending += bytes(frame.planes[0])[: frame.samples * SAMPLE_BYTES]
                total += frame.samples
                if len(pending) >= _CHUNK_BYTES:
                    yield bytes(pending)
                    pending.clear()
        except (av.FFmpegError, OSError) as error:
            if not total:
                raise self._not_audio() from error
            yield bytes(pending)
            raise SaykeyError(
                f"{self._path}: damaged after {total / RATE:.1f} s; only that much was read. Copy it again."
            ) from error
        if not total:
            raise SaykeyError(f"{self._path}: the file holds no sound. Record or copy it again.")
        yield bytes(pending)

    def _converted(self) -> Iterator[av.AudioFrame]:
        resampler, shape = None, None
        for frame in self._container.decode(audio=0):
            # Joined recordings change rate or channels on the way.
            if (found := (frame.format.name, frame.layout.name, frame.rate)) != shape or resampler is None:
                yield from resampler.resample(None) if resampler else ()
                resampler, shape = av.AudioResampler("s16", "mono", RATE), found
            frame.pts = None
            yield from resampler.resample(frame)
        yield from resampler.resample(None) if resampler else ()

    def _not_audio(self) -> SaykeyError:
        return SaykeyError(
            f"{self._path}: not an audio file that Saykey can read. Give it WAV, FLAC, MP3, Ogg or M4A."
        )
