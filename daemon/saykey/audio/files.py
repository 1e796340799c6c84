"""Reads any audio file as a stream of PCM."""

from collections.abc import Iterator
from contextlib import ExitStack
from itertools import groupby
from pathlib import Path
from typing import BinaryIO

import av
from av.container import InputContainer

from saykey.audio import headers
from saykey.audio.mixing import Mixer, listed
from saykey.audio.pcm import FRAME, RATE, SAMPLE_BYTES
from saykey.audio.sources import Source
from saykey.errors import SaykeyError
from saykey.settings.schema import Channel

_CHUNK_BYTES = 4 * RATE * SAMPLE_BYTES
# FFmpeg's names for the formats whose header gives the length in time.
_WITH_LENGTH = ("flac", "mov", "matroska", "aiff", "au", "wv")
# Whole files are off by as much: encoders pad the sound, and some writers count the header as sound.
_SLACK_S, _SLACK_BYTES = 0.25, 128


class AudioFile:
    """Opening and reading block for as long as a pipe is silent."""

    def __init__(self, source: Path | BinaryIO, channel: Channel = "auto", name: str = "") -> None:
        """`name` is what messages call it. A file that is open already is left open."""
        self._name = name or str(source)
        self._channel = channel
        self._mixers: list[Mixer] = []
        self._left_out: set[int] = set()
        # Where the last packet of any stream ends, in seconds.
        self._reached = 0.0
        with ExitStack() as opened:
            self._source = self._open_source(source, opened)
            self._data = headers.data_chunk(self._source.head)
            self._container = opened.enter_context(self._open_container())
            if not self._container.streams.audio:
                raise self._not_audio()
            self._opened = opened.pop_all()
        self.seconds = self._container.duration / av.time_base if self._container.duration else None

    def close(self) -> None:
        self._opened.close()

    def chunks(self) -> Iterator[bytes]:
        """Where the file is damaged or cut short, all before that is given, and then SaykeyError raised."""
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
        if self._source.size + _SLACK_BYTES < self._data.end or self._reached + _SLACK_S < self._promised_s():
            raise SaykeyError(
                f"{self._name}: cut short after {total / RATE:.1f} s; only that much was read. Copy it again."
            )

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

    def _open_source(self, source: Path | BinaryIO, opened: ExitStack) -> Source:
        try:
            # With no buffer, it has no lock that a thread could hold while the program ends.
            file = (
                opened.enter_context(source.open("rb", buffering=0)) if isinstance(source, Path) else source
            )
            if file.isatty():
                raise SaykeyError(
                    f"{self._name}: this is a terminal. Pipe audio in, or give the path of a file."
                )
            found = Source(file, self._name, opened)
        except OSError as error:
            raise SaykeyError(f"{self._name}: {error.strerror}. Give the path of an audio file.") from error
        if not found.head:
            raise SaykeyError(f"{self._name}: the file is empty. Record or copy it again.")
        return found

    def _open_container(self) -> InputContainer:
        # No protocols: a playlist must not make FFmpeg open other files or the network.
        options = {"protocol_whitelist": "none"} | ({"ignore_length": "1"} if self._data.is_last else {})
        try:
            return av.open(self._source, "r", options=options, metadata_errors="ignore")
        except (av.FFmpegError, OSError) as error:
            if headers.needs_seeking(self._source.head):
                raise SaykeyError(
                    f"{self._name}: damaged or cut short, so that none of it can be read. Copy it again."
                ) from error
            raise self._not_audio() from error

    def _promised_s(self) -> float:
        """The length by the header, or 0. For other formats, FFmpeg's is only a guess."""
        kind, audio = self._container.format.name.partition(",")[0], self._container.streams.audio[0]
        if kind == "mp3":
            return headers.mp3_seconds(self._source.head, audio.rate)
        if not (kind in _WITH_LENGTH or self._source.head.startswith(b"RF64")):
            return 0.0
        seconds = (
            float(audio.duration * audio.time_base) if audio.duration and audio.time_base else self.seconds
        )
        is_placeholder = seconds and audio.bit_rate and headers.is_placeholder(seconds * audio.bit_rate / 8)
        return seconds if seconds and not is_placeholder else 0.0

    def _frames(self) -> Iterator[av.AudioFrame]:
        audio = self._container.streams.audio[0]
        # A film's length may be that of its pictures.
        for packet in self._container.demux():
            if packet.pts is not None and packet.time_base:
                end = float((packet.pts + (packet.duration or 0)) * packet.time_base)
                self._reached = max(self._reached, end)
            if packet.stream.index == audio.index:
                yield from audio.decode(packet)

    def _converted(self) -> Iterator[bytes]:
        # Joined recordings change rate or channels on the way.
        for _, frames in groupby(self._frames(), _shape):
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
