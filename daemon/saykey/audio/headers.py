"""What a file's first bytes promise. FFmpeg takes a file that ends early for a short one."""

import re
import struct
from typing import NamedTuple

# Enough for the tags that come before the sound, unless they hold pictures.
HEAD_BYTES = 1 << 16
# Less than this after a WAV's declared end is a stray byte or a short tag.
TAIL_BYTES = 256
_MAX_CHUNKS = 1000
# A program writing to a pipe can't go back to fill in the size, so it gives 0 or nearly the maximum.
_LIMITS, _NEAR_LIMIT = (1 << 31, 1 << 32), 1 << 25
_W64_DATA = bytes.fromhex("64617461f3acd3118cd100c04f8edb8a")
_MP3_INDEX = re.compile(rb"\xff(.).{11,36}?(?:Xing|Info)\0\0\0(.)(.{4})", re.DOTALL)
_TAG = re.compile(rb"ID3[\2-\4]\0|APETAGEX")
# Each may follow the byte that pads an odd size. A second RIFF is a joined recording, with more sound.
_TRAILER = re.compile(rb".?(?:TAG|LYRICSBEGIN|%b)" % _TAG.pattern, re.DOTALL)
_CHUNK = re.compile(rb"(?!RIFF)[A-Za-z_][\w ]{3}")


class DataChunk(NamedTuple):
    """The chunk that holds the sound."""

    # Its end in the file, or 0 if the header does not say.
    end: int = 0
    # A WAV may have sound after that end, as when its recorder crashed.
    is_wav: bool = False


def needs_seeking(head: bytes) -> bool:
    """MP4, QuickTime, CAF, WavPack and Monkey's Audio may have an index at their end."""
    return head[4:8] in (b"ftyp", b"moov", b"mdat", b"wide", b"free") or head[:4] in (
        b"caff",
        b"wvpk",
        b"MAC ",
    )


def id3_bytes(head: bytes) -> int:
    """The size of the tag that an MP3 may begin with, which is written with 7 bits to a byte."""
    if not head.startswith(b"ID3"):
        return 0
    return 10 + sum((byte & 0x7F) << shift for byte, shift in zip(head[6:10], (21, 14, 7, 0), strict=False))


def tag_end(data: bytes) -> int:
    """Where the first ID3v2 or APE tag in these bytes ends, which may be beyond them; or 0."""
    if not (found := _TAG.search(data)):
        return 0
    tag = data[found.start() :]
    return found.start() + (id3_bytes(tag) or 32 + int.from_bytes(tag[12:16], "little"))


def is_placeholder(size: float) -> bool:
    return size <= 0 or size >= 1 << 62 or any(limit - _NEAR_LIMIT <= size <= limit for limit in _LIMITS)


def data_chunk(head: bytes) -> DataChunk | None:
    """Finds it in a WAV, AIFF, Wave64 or CAF file. None if it begins after `head`."""
    try:
        if (is_wav := head[:4] + head[8:12] == b"RIFFWAVE") or head[:4] + head[8:11] == b"FORMAIF":
            start = 12
            for _ in range(_MAX_CHUNKS):
                name, size = struct.unpack_from("<4sI" if is_wav else ">4sI", head, start)
                if name in (b"data", b"SSND"):
                    return DataChunk(0 if is_placeholder(size) else start + 8 + size, is_wav)
                start += 8 + size + size % 2
            return DataChunk()
        if head.startswith(b"riff"):
            [size] = struct.unpack_from("<Q", head, (start := head.index(_W64_DATA)) + 16)
        elif head.startswith(b"caff"):
            [size] = struct.unpack_from(">Q", head, (start := head.index(b"data\0\0\0") + 12) - 8)
        else:
            return DataChunk()
    except (struct.error, ValueError):
        return None
    return DataChunk() if is_placeholder(size) else DataChunk(start + size)


def is_sound(tail: bytes, head: bytes) -> bool:
    """Whether what follows a WAV's declared end is neither a chunk nor a tag."""
    # Loud samples can spell a name, but hardly with a size after it that is small or fits in the file.
    largest = max(1 << 24, 0 if is_placeholder(size := int.from_bytes(head[4:8], "little")) else size)
    is_chunk = any(
        _CHUNK.match(tail, at) and int.from_bytes(tail[at + 4 : at + 8], "little") < largest for at in (0, 1)
    )
    return len(tail) >= TAIL_BYTES and not is_chunk and not _TRAILER.match(tail)


def mp3_seconds(head: bytes, rate: int) -> float:
    """The length by the frame count that most encoders put in the first frame, or else 0."""
    if not ((found := _MP3_INDEX.match(head, id3_bytes(head))) and found[2][0] & 1):
        return 0.0
    is_mpeg_1 = found[1][0] & 0x08
    return int.from_bytes(found[3]) * (1152 if is_mpeg_1 else 576) / rate
