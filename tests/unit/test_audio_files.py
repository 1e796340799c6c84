"""Files and pipes, whole and cut short."""

import io
import os
import pty
import struct
from contextlib import closing
from pathlib import Path

import av
import numpy as np
import pytest

from saykey.audio import sources
from saykey.audio.files import AudioFile
from saykey.errors import SaykeyError
from tests.rig.recordings import Pipe, encoded
from tests.rig.speech import RATE, hiss

AUDIO = hiss(5, -20)
WITH_LENGTH = {
    "wav": ("wav", "pcm_s16le", {}),
    "compressed wav": ("wav", "adpcm_ima_wav", {}),
    "rf64": ("wav", "pcm_s16le", {"rf64": "always"}),
    "w64": ("w64", "pcm_s16le", {}),
    "aiff": ("aiff", "pcm_s16be", {}),
    "au": ("au", "pcm_s16be", {}),
    "caf": ("caf", "pcm_s16le", {}),
    "flac": ("flac", "flac", {}),
    "mp3": ("mp3", "mp3", {}),
    "mp3 at a low rate": ("mp3", "mp3", {"rate": 16_000}),
    "m4a": ("ipod", "aac", {"movflags": "faststart"}),
    "webm": ("webm", "libopus", {}),
    "wavpack": ("wv", "wavpack", {}),
}
file_or_pipe = pytest.mark.parametrize("opened", [io.BytesIO, Pipe])


def read(source):
    """The seconds that were read, and the error."""
    size = 0
    try:
        with closing(AudioFile(source, name="it")) as file:
            for chunk in file.chunks():
                size += len(chunk)
    except SaykeyError as error:
        return size / 2 / RATE, str(error)
    return size / 2 / RATE, None


def whole():
    return pytest.approx(5, abs=0.1), None


@file_or_pipe
@pytest.mark.parametrize(("kind", "codec", "options"), WITH_LENGTH.values(), ids=WITH_LENGTH)
def test_a_file_that_is_cut_short_gives_what_it_has_and_says_so(opened, kind, codec, options):
    data = encoded(AUDIO, kind, codec, **options)
    assert read(opened(data)) == whole()
    with av.open(io.BytesIO(data)) as container:
        places = [packet.pos for packet in container.demux() if packet.pos]
    # Between two packets, no decoder notices.
    for cut in (len(data) * 2 // 3, places[len(places) * 2 // 3]):
        seconds, error = read(opened(data[:cut]))
        assert 2.5 < seconds < 4 and f"after {seconds:.1f} s; only that much was read" in error


@file_or_pipe
@pytest.mark.parametrize(
    ("kind", "codec"),
    [("wav", "pcm_s16le"), ("flac", "flac"), ("mp3", "mp3"), ("ogg", "libopus"), ("webm", "libopus")],
)
def test_what_was_written_to_a_pipe_has_no_length_and_is_whole(opened, kind, codec):
    assert read(opened(encoded(AUDIO, kind, codec, piped=True))) == whole()


@file_or_pipe
@pytest.mark.parametrize("size", [0, 0x7FFF_F000, 0x7FFF_FFFF, 0x8000_0000, 0xFFFF_FFDB, 32_000])
def test_a_wav_with_a_placeholder_or_an_old_length_is_read_to_its_end(opened, size):
    data = bytearray(encoded(AUDIO, "wav", "pcm_s16le"))
    start = data.index(b"data") + 8
    struct.pack_into("<I", data, 4, min(start + size - 8, 0xFFFF_FFFF))
    struct.pack_into("<I", data, start - 4, size)
    assert read(opened(data)) == whole()


def test_a_chunk_after_a_wavs_sound_is_not_sound():
    data = bytearray(encoded(AUDIO, "wav", "pcm_s16le") + b"JUNK" + struct.pack("<I", 99_000) + bytes(99_000))
    struct.pack_into("<I", data, 4, len(data) - 8)
    assert read(io.BytesIO(data)) == whole()


@file_or_pipe
def test_an_mp3_with_a_large_picture_is_still_measured(opened):
    data = b"ID3\4\0\0\0\x10\0\0" + bytes(1 << 18) + encoded(AUDIO, "mp3", "mp3", id3v2_version="0")
    assert read(opened(data)) == whole()
    assert "cut short" in read(opened(data[:-10_000]))[1]


def test_a_film_whose_sound_ends_before_its_pictures_is_whole():
    with av.open(film := io.BytesIO(), "w", "matroska") as container:
        pictures = container.add_stream("mpeg4", 1, width=16, height=16)
        sound = container.add_stream("flac", RATE, layout="mono")
        frame = av.AudioFrame.from_ndarray(AUDIO[None], "fltp", "mono")
        frame.rate, frame.pts = RATE, 0
        container.mux([*sound.encode(frame), *sound.encode(None)])
        for _ in range(9):
            container.mux(pictures.encode(av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), np.uint8))))
        container.mux(pictures.encode(None))
    assert read(film) == whole()


@pytest.mark.parametrize(("kind", "codec"), [("ipod", "aac"), ("caf", "alac")])
def test_an_index_at_the_end_is_reached_through_a_pipe_up_to_a_limit(kind, codec, monkeypatch):
    data = encoded(hiss(20, -20), kind, codec)
    assert read(Pipe(data)) == (pytest.approx(20, abs=0.1), None)
    assert "cut short, so that none of it can be read" in read(Pipe(data[: len(data) // 2]))[1]
    monkeypatch.setattr(sources, "LARGEST_COPY", len(data) // 2)
    assert "can come through a pipe. Save it" in read(Pipe(data))[1]


def test_a_pipe_that_is_not_audio_is_refused_without_reading_it_all():
    pipe = Pipe(b"y\n" * 10_000_000)
    assert "not an audio file" in read(pipe)[1]
    assert pipe.tell() < 10_000_000


def test_an_empty_pipe_and_a_terminal_are_refused():
    assert "empty" in read(Pipe())[1]
    screen, terminal = pty.openpty()
    assert "this is a terminal" in read(Path(os.ttyname(terminal)))[1]
    os.close(screen)
    os.close(terminal)
