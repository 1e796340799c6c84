"""Reads any audio file as a stream of PCM."""

from collections.abc import Iterator
from contextlib import ExitStack
from itertools import groupby
from pathlib import Path
from typing import BinaryIO

import av
from av.container import InputContainer

from saykey.audio import headers
from saykey.audio.gaps import Gaps
from saykey.audio.mixing import Mixer, listed
from saykey.audio.pcm import FRAME, RATE, SAMPLE_BYTES
from saykey.audio.sources import Source
from saykey.errors import SaykeyError
from saykey.settings.schema import Channel

_CHUNK_BYTES = 4 * RATE * SAMPLE_BYTES
# FFmpeg's names for the formats whose header gives the length in time.
_WITH_LENGTH = ("flac", "mov", "matroska", "au", "wv")
# Even whole files are off by this much: encoders pad the sound, and some writers count the header as sound.
_SLACK_S, _SLACK_BYTES = 0.25, 128
_ADVICE = "Try another copy of it."


class AudioFile:
    """Opening and reading block for as long as a pipe is silent."""

    def __init__(self, source: Path | BinaryIO, channel: Channel = "auto", name: str = "") -> None:
        """`name` is what messages call it. A file that is open already is left open."""
        self._name = name or str(source)
        self._channel = channel
        self._mixers: list[Mixer] = []
        self._left_out: set[int] = set()
        # Where the last good packet of any stream ends, in seconds.
        self._reached = 0.0
        # FFmpeg gave up, and no sound came after that.
        self._broke_off = False
        with ExitStack() as opened:
            self._source = self._open_source(source, opened)
            self._container = opened.enter_context(self._open_container())
            if not self._container.streams.audio:
                raise self._not_audio()
            self._opened = opened.pop_all()
        self._kind = self._container.format.name.partition(",")[0]
        start = self._container.start_time
        self._gaps = Gaps(self._kind, None if start is None else start / av.time_base)
        self.seconds = self._container.duration / av.time_base if self._container.duration else None

    def close(self) -> None:
        self._opened.close()

    def chunks(self) -> Iterator[bytes]:
        """If it is damaged or cut short, all that can be read is given, and then SaykeyError raised."""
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
            end = "damaged"
        else:
            if not total and (self._broke_off or self._gaps.bad_bytes):
                raise self._not_audio()
            if not total:
                raise SaykeyError(f"{self._name}: the file holds no sound. {_ADVICE}")
            end = self._bad_end()
        yield bytes(pending)
        faults = [f"{end} after {total / RATE:.1f} s; only that much was read"] if end else []
        if lost := self._gaps.lost():
            spans = ", ".join(f"{start:.1f} to {stop:.1f} s" for start, stop in lost[:10])
            faults.insert(0, f"damaged, so the sound from {spans}{' and more' * (len(lost) > 10)} is missing")
        if faults:
            raise SaykeyError(f"{self._name}: {'. It is also '.join(faults)}. {_ADVICE}")

    def warnings(self, option: str = "--channel", hear_all: str = "--channel all") -> list[str]:
        """What was done about the channels, where the user may have wanted something else."""
        found = []
        if lacking := [mixer.channels for mixer in self._mixers if mixer.lacks_choice]:
            found.append(
                f"{self._name}: there is no channel {self._channel}, so Saykey chose by itself. "
                f"{option} can be at most {min(lacking)}."
            )
        if self._left_out:
            found.append(
                f"{self._name}: channels {listed(self._left_out)} were left out, "
                f"as they seem to be the computer's own sound. Add {hear_all} to hear them."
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
            raise SaykeyError(f"{self._name}: the file is empty. {_ADVICE}")
        return found

    def _open_container(self) -> InputContainer:
        # No protocols: a playlist must not make FFmpeg open other files or the network.
        options = {"protocol_whitelist": "none"} | (
            {"ignore_length": "1"} if self._source.reads_past_end else {}
        )
        try:
            return av.open(self._source, "r", options=options, metadata_errors="ignore")
        except (av.FFmpegError, OSError) as error:
            if headers.needs_seeking(self._source.head):
                raise SaykeyError(
                    f"{self._name}: damaged or cut short, so that none of it can be read. {_ADVICE}"
                ) from error
            raise self._not_audio() from error

    def _bad_end(self) -> str:
        """What is wrong with the end of the file. An error beyond the length in the header does not count."""
        is_damaged = self._broke_off or self._gaps.ends_badly()
        if end := self._source.data.end:
            if self._source.size + _SLACK_BYTES < end:
                return "cut short"
        elif promised := self._promised_s():
            # The length of a gap may be a guess.
            if self._reached + 2 * self._gaps.lost_s() + _SLACK_S < promised:
                return "damaged" if is_damaged else "cut short"
            return "damaged" if self._reached > promised + _SLACK_S and self._gaps.ends_badly() else ""
        return "damaged" if is_damaged else ""

    def _promised_s(self) -> float:
        """The length by the header, or 0. For other formats, FFmpeg's is only a guess."""
        kind, audio = self._kind, self._container.streams.audio[0]
        if kind == "mp3":
            return headers.mp3_seconds(self._source.head, audio.rate)
        if not (kind in _WITH_LENGTH or self._source.head.startswith(b"RF64")):
            return 0.0
        seconds = (
            float(audio.duration * audio.time_base) if audio.duration and audio.time_base else self.seconds
        )
        is_placeholder = seconds and audio.bit_rate and headers.is_placeholder(seconds * audio.bit_rate / 8)
        return seconds if seconds and not is_placeholder else 0.0

    def _packets(self) -> Iterator["av.Packet[av.stream.Stream]"]:
        failed_at = -1
        # FFmpeg looks only so far for the end of a hole, and goes on from there if it is asked again.
        while True:
            try:
                yield from self._container.demux()
                return
            except av.InvalidDataError:
                self._broke_off |= not 0 < self._source.data.end <= self._source.tell()
                if failed_at >= (failed_at := self._source.tell()):
                    return

    def _frames(self) -> Iterator[tuple[float, av.AudioFrame]]:
        """Each frame, with the seconds of silence to put before it."""
        audio = self._container.streams.audio[0]
        for packet in self._packets():
            self._gaps.note(packet)
            try:
                frames = audio.decode(packet) if packet.stream.index == audio.index else []
            except av.FFmpegError:
                if not 0 < self._source.data.end < (packet.pos or 0) + packet.size:
                    self._gaps.note_bad(bytes(packet))
                continue
            # A film's length may be that of its pictures.
            if packet.pts is not None and packet.time_base:
                end = float((packet.pts + (packet.duration or 0)) * packet.time_base)
                self._reached = max(self._reached, end)
            for frame in frames:
                self._broke_off &= not packet.size
                yield self._gaps.before(frame, packet.size / len(frames)), frame

    def _converted(self) -> Iterator[bytes]:
        # Joined recordings change rate or channels on the way.
        for _, frames in groupby(self._frames(), lambda each: _shape(each[1])):
            resampler = None
            for silence_s, frame in frames:
                for left in range(round(silence_s * RATE) * SAMPLE_BYTES, 0, -_CHUNK_BYTES):
                    yield bytes(min(left, _CHUNK_BYTES))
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
