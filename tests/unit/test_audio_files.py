"""Files and pipes, whole and cut short."""

import io
import os
import pty
import re
import struct
import tempfile
from contextlib import closing
from pathlib import Path

import av
import numpy as np
import pytest
import soundfile

from saykey.audio import gaps, sources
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


def written(kind, subtype):
    soundfile.write(file := io.BytesIO(), AUDIO, RATE, subtype, format=kind)
    return file.getvalue()


def id3(size):
    """Its content is like a picture's."""
    length = bytes(size >> shift & 0x7F for shift in (21, 14, 7, 0))
    return b"ID3\4\0\0" + length + np.random.default_rng(0).bytes(size)


def retimed(kind, new_time):
    """An Opus file with other timestamps. `new_time` gives None for a packet that is left out."""
    with (
        av.open(io.BytesIO(encoded(AUDIO, "ogg", "libopus"))) as old,
        av.open(pipe := Pipe(), "w", kind) as new,
    ):
        stream = new.add_stream_from_template(old.streams.audio[0])
        for place, packet in enumerate(old.demux()):
            if packet.size and (time := new_time(place * 0.02)) is not None:
                packet.stream, packet.pts = stream, round(time * 48_000)
                packet.dts = packet.pts
                new.mux(packet)
    return io.BytesIO(pipe.getvalue())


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


@file_or_pipe
@pytest.mark.parametrize(("subtype", "size"), [("PCM_24", 48_003), ("PCM_16", 32_000)])
def test_a_wav_is_read_to_its_end_if_only_the_size_of_its_sound_is_old(opened, subtype, size):
    data = bytearray(written("WAV", subtype))
    struct.pack_into("<I", data, data.index(b"data") + 4, size)
    assert read(opened(data)) == whole()


@file_or_pipe
@pytest.mark.parametrize("subtype", ["PCM_16", "MS_ADPCM", "IMA_ADPCM", "GSM610"])
def test_what_is_appended_to_a_wav_is_neither_sound_nor_damage(opened, subtype):
    data = written("WAV", subtype)
    for tail in (
        b"\0",
        b"TAG" + bytes(125),
        id3(100_000),
        b"LIST" + struct.pack("<I", 99_000) + bytes(99_000),
    ):
        assert read(opened(data + tail)) == whole()
    assert read(opened(data + b"\xff" * 5000))[1] is None


@file_or_pipe
def test_a_wav_with_large_chunks_before_its_sound_is_still_measured(opened):
    data = written("WAV", "PCM_16").replace(b"data", b"JUNK\0\0\3\0" + bytes(3 << 16) + b"data", 1)
    assert read(opened(data)) == whole()
    assert "cut short after 2.5 s" in read(opened(data[:-80_000]))[1]


def test_a_gsm_aiff_is_whole_though_ffmpeg_mistakes_its_length():
    assert read(io.BytesIO(written("AIFF", "GSM610"))) == whole()


@file_or_pipe
def test_joined_or_padded_files_are_whole(opened):
    mp3, vorbis, opus = encoded(AUDIO, "mp3", "mp3"), written("OGG", "VORBIS"), written("OGG", "OPUS")
    assert read(opened(mp3 + bytes(20_000))) == whole()
    for data in (
        mp3 * 2,
        mp3 + bytes(5000) + id3(30_000) + mp3,
        mp3 + id3(100) + id3(8000) + mp3,
        vorbis * 2,
        opus * 2,
    ):
        assert read(opened(data)) == (pytest.approx(10, abs=0.3), None)
    assert read(opened(encoded(AUDIO, "mp3", "mp3", 16_000) * 8))[1] is None


@file_or_pipe
@pytest.mark.parametrize(
    ("kind", "codec", "size"),
    [
        ("mp3", "mp3", 4096),
        ("ipod", "aac", 4096),
        ("webm", "libopus", 4096),
        ("ogg", "libopus", 4096),
        ("ogg", "flac", 200_000),
        ("flac", "flac", 20_000),
    ],
)
def test_a_hole_is_named_and_what_follows_keeps_its_time(opened, kind, codec, size):
    data = bytearray(encoded(np.tile(AUDIO, 2), kind, codec))
    data[len(data) // 4 : len(data) // 4 + size] = bytes(size)
    with closing(AudioFile(opened(data), name="it")) as file, pytest.raises(SaykeyError) as raised:
        (chunks := []).extend(file.chunks())
    start, end = map(float, re.search(r"from (\S+) to (\S+) s is missing\. Try", str(raised.value)).groups())
    audio = np.frombuffer(b"".join(chunks), "<i2")
    assert len(audio) / RATE == pytest.approx(10, abs=0.1) and 1 < start < 3.3 and end > 2.5
    assert not audio[round((start + 0.1) * RATE) : round((end - 0.1) * RATE)].any()


def test_a_hole_right_behind_the_tag_between_two_mp3s_is_named():
    mp3 = encoded(AUDIO, "mp3", "mp3")
    seconds, error = read(io.BytesIO(mp3 + id3(100) + bytes(20_000) + mp3[20_000:]))
    assert seconds == pytest.approx(10, abs=0.4) and "the sound from 5.0 to 7." in error


@pytest.mark.parametrize(("kind", "codec"), [("flac", "flac"), ("ipod", "aac")])
def test_a_hole_at_the_start_is_named(kind, codec):
    data = bytearray(encoded(AUDIO, kind, codec))
    with av.open(io.BytesIO(data)) as container:
        start = next(container.demux()).pos
    data[start : start + len(data) // 4] = bytes(len(data) // 4)
    assert "the sound from 0.0 to 1." in read(io.BytesIO(data))[1]


@pytest.mark.parametrize("kind", ["webm", "ogg"])
def test_a_late_start_a_wavering_clock_and_silence_that_was_left_out_are_no_damage(kind):
    assert read(retimed(kind, lambda time: time + 600)) == whole()
    assert (
        read(retimed(kind, lambda time: time + 0.09 * (time // 0.1 % 2) * (0.1 - time % 0.1) * 9)) == whole()
    )
    assert read(retimed(kind, lambda time: None if 1.5 < time < 3 else time)) == whole()


def test_short_pauses_that_were_left_out_add_up():
    assert read(retimed("webm", lambda time: None if 0.5 < time % 1 < 0.7 else time)) == (
        pytest.approx(5, abs=0.3),
        None,
    )


def test_a_clock_that_swings_slowly_adds_no_silence_at_each_swing():
    assert read(retimed("webm", lambda time: time + 0.6 * abs(time % 1 - 0.5)))[0] < 5.35


def test_a_leap_in_a_broadcast_is_a_cut_unless_a_packet_there_is_damaged():
    assert read(retimed("mpegts", lambda time: time + 1800 * (time > 2))) == whole()
    data = encoded(hiss(40, -20), "mpegts", "mp2")
    tenth = len(data) // 1880 * 188
    seconds, error = read(io.BytesIO(data[: 2 * tenth] + data[6 * tenth :]))
    assert seconds == pytest.approx(40, abs=0.2) and "is missing" in error


def test_a_wild_timestamp_makes_no_endless_silence():
    assert read(retimed("webm", lambda time: time + 2 * gaps.MAX_SILENCE_S * (time > 2))) == whole()


def test_a_pipe_that_claims_to_seek_as_on_windows_is_read_as_a_pipe():
    class WindowsPipe(io.FileIO):
        def seekable(self):
            return True

        def seek(self, *_):
            return 0

    reader, writer = os.pipe()
    # Small enough for the pipe to hold.
    os.write(writer, encoded(AUDIO, "ipod", "aac", 8000))
    os.close(writer)
    with WindowsPipe(reader) as pipe:
        assert read(pipe) == (pytest.approx(5, abs=0.2), None)


def test_an_upload_in_memory_is_sought_in_and_stays_in_memory(monkeypatch):
    monkeypatch.setattr(sources, "LARGEST_COPY", 0)
    with tempfile.SpooledTemporaryFile(1 << 20) as upload:
        upload.write(encoded(AUDIO, "ipod", "aac"))
        assert read(upload) == whole() and upload.name is None


def test_a_size_that_points_beyond_any_disk_prints_no_traceback(tmp_path, capfd):
    data = bytearray(encoded(AUDIO, "caf", "pcm_s16le"))
    data[56] = 0x7F
    (path := tmp_path / "it.caf").write_bytes(data)
    assert read(path) == whole() and not capfd.readouterr().err


def test_a_chunk_after_a_wavs_sound_is_not_sound():
    data = bytearray(encoded(AUDIO, "wav", "pcm_s16le") + b"JUNK" + struct.pack("<I", 99_000) + bytes(99_000))
    struct.pack_into("<I", data, 4, len(data) - 8)
    assert read(io.BytesIO(data)) == whole()


@file_or_pipe
def test_an_mp3_with_a_large_picture_is_still_measured(opened):
    data = b"ID3\4\0\0\0\x10\0\0" + bytes(1 << 18) + encoded(AUDIO, "mp3", "mp3", id3v2_version="0")
    assert read(opened(data)) == whole()
    assert "cut short" in read(opened(data[:-10_000]))[1]


@pytest.mark.parametrize("late_s", [0, 3])
def test_a_film_with_less_sound_than_pictures_is_whole_and_keeps_its_times(late_s):
    with av.open(film := io.BytesIO(), "w", "matroska") as container:
        pictures = container.add_stream("mpeg4", 1, width=16, height=16)
        sound = container.add_stream("flac", RATE, layout="mono")
        frame = av.AudioFrame.from_ndarray(AUDIO[None], "fltp", "mono")
        frame.rate, frame.pts = RATE, late_s * RATE
        container.mux([*sound.encode(frame), *sound.encode(None)])
        for _ in range(9):
            container.mux(pictures.encode(av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), np.uint8))))
        container.mux(pictures.encode(None))
    assert read(film) == (pytest.approx(5 + late_s, abs=0.1), None)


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
