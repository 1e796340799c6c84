"""Reads any audio file as a stream of PCM."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import groupby
from pathlib import Path
from typing import BinaryIO

import av

from saykey.audio.mixing import Mixer, listed
from saykey.audio.pcm import FRAME, RATE, SAMPLE_BYTES
from saykey.errors import SaykeyError
from saykey.settings.schema import Channel

_CHUNK_BYTES = 4 * RATE * SAMPLE_BYTES


class AudioFile:
    def __init__(self, source: Path | BinaryIO, channel: Channel = "auto", name: str = "") -> None:
        """`name` is what messages call it. A file that is open already is left open."""
        self._name = name or str(source)
        self._channel = channel
        self._mixers: list[Mixer] = []
        self._left_out: set[int] = set()
        self._opened = ExitStack()
        try:
            file = self._opened.enter_context(source.open("rb")) if isinstance(source, Path) else source
            is_empty = file.seekable() and not (file.seek(0, os.SEEK_END) - file.seek(0))
        except OSError as error:
            raise SaykeyError(f"{self._name}: {error.strerror}. Give the path of an audio file.") from error
        if is_empty:
            self.close()
            raise SaykeyError(f"{self._name}: the file is empty. Record or copy it again.")
        try:
            # No protocols: a playlist must not make FFmpeg open other files or the network.
            self._container = av.open(
                file, "r", options={"protocol_whitelist": "none"}, metadata_errors="ignore"
            )
        except (av.FFmpegError, OSError) as error:
            self.close()
            raise self._not_audio() from error
        self._opened.callback(self._container.close)
        if not self._container.streams.audio:
            self.close()
            raise self._not_audio()
        self.seconds = self._container.duration / av.time_base if self._container.duration else None

    def close(self) -> None:
        self._opened.close()

    def chunks(self) -> Iterator[bytes]:
        """Where the file is damaged, all before that is given, and then SaykeyError raised."""
        pending, total = bytearray(), 0
        try:
            for pcm in self._converted():
                pending += pcm
                total += len(pcm) // SAMPLE_BYTES
                if len(pending) >= _CHUNK_BYTES:
                    yield bytes(pending)
                    pending.clear()
        except (av.FFmpegError, OSError) as error:
            if not total:
                raise self._not_audio() from error
            yield bytes(pending)
            raise SaykeyError(
                f"{self._name}: damaged after {total / RATE:.1f} s; only that much was read. Copy it again."
            ) from error
        if not total:
            raise SaykeyError(f"{self._name}: the file holds no sound. Record or copy it again.")
        yield bytes(pending)

    def warnings(self) -> list[str]:
        """What was done about the channels, where the user may have wanted something else."""
        found = []
        if lacking := [mixer.channels for mixer in self._mixers if mixer.lacks_choice]:
            found.append(
                f"{self._name}: there is no channel {self._channel}, so Saykey chose by itself. "
                f"--channel can be at most {min(lacking)}."
            )
        if self._left_out:
            found.append(
                f"{self._name}: channels {listed(self._left_out)} were left out, "
                "as they seem to be the computer's own sound. Add --channel all to hear them."
            )
        return found

    def _converted(self) -> Iterator[bytes]:
        # Joined recordings change rate or channels on the way.
        for _, frames in groupby(self._container.decode(audio=0), _shape):
            resampler = None
            for frame in frames:
                if resampler is None:
                    layout = self._layout_for(frame.layout)
                    resampler = av.AudioResampler("s16", layout, RATE, FRAME)
                    self._mixers.append(Mixer(layout.nb_channels, self._channel))
                frame.pts = None
                yield from map(self._mixed, resampler.resample(frame))
            yield from map(self._mixed, resampler.resample(None) if resampler else ())

    def _layout_for(self, layout: av.AudioLayout) -> av.AudioLayout:
        """Surround sound has no loopback, and FFmpeg knows how much of each speaker belongs in a mix."""
        is_surround = layout.nb_channels > 4 and any(each.name == "FC" for each in layout.channels)
        return av.AudioLayout("stereo") if is_surround and isinstance(self._channel, str) else layout

    def _mixed(self, frame: av.AudioFrame) -> bytes:
        mixer = self._mixers[-1]
        mixed = mixer.mix(bytes(frame.planes[0])[: frame.samples * SAMPLE_BYTES * mixer.channels])
        self._left_out.update(mixer.left_out)
        return mixed

    def _not_audio(self) -> SaykeyError:
        return SaykeyError(
            f"{self._name}: not an audio file that Saykey can read. Give it WAV, FLAC, MP3, Ogg or M4A."
        )


def _shape(frame: av.AudioFrame) -> tuple[str, str, int]:
    return frame.format.name, frame.layout.name, frame.rate
