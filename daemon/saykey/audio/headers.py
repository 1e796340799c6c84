"""What a file's first bytes promise. FFmpeg takes a file that ends early for a short one."""

import re
import struct
from typing import NamedTuple

# Enough for the tags that come before the sound, but for an MP3's pictures.
HEAD_BYTES = 1 << 16
# Who writes to a pipe can't go back to fill in the size, and gives 0 or about the largest that fits.
_LIMITS, _NEAR_LIMIT = (1 << 31, 1 << 32), 1 << 25
_W64_DATA = bytes.fromhex("64617461f3acd3118cd100c04f8edb8a")
_MP3_INDEX = re.compile(rb"\xff(.).{11,36}?(?:Xing|Info)\0\0\0(.)(.{4})", re.DOTALL)


class Data(NamedTuple):
    """The chunk that holds the sound."""

    # Its end in the file, or 0 if the header does not say.
    end: int = 0
    # Nothing else was promised, so all that follows is sound too, as after a recorder's crash.
    is_last: bool = False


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


def is_placeholder(size: float) -> bool:
    return size <= 0 or size >= 1 << 62 or any(limit - _NEAR_LIMIT <= size <= limit for limit in _LIMITS)


def data_chunk(head: bytes) -> Data:
    """Of a WAV, Wave64 or CAF file."""
    try:
        if head.startswith(b"RIFF") and head[8:12] == b"WAVE":
            end, name = 12, b""
            while name != b"data":
                name, size = struct.unpack_from("<4sI", head, end)
                end += 8 + size + size % 2
            # The byte that pads an odd size is no sound.
            is_last = end >= struct.unpack_from("<I", head, 4)[0] and not size % 2
            return Data(0, True) if is_placeholder(size) else Data(end - size % 2, is_last)
        if head.startswith(b"riff"):
            [size] = struct.unpack_from("<Q", head, (start := head.index(_W64_DATA)) + 16)
        elif head.startswith(b"caff"):
            [size] = struct.unpack_from(">Q", head, (start := head.index(b"data\0\0\0") + 12) - 8)
        else:
            return Data()
    except (struct.error, ValueError):
        return Data()
    return Data() if is_placeholder(size) else Data(start + size)


def mp3_seconds(head: bytes, rate: int) -> float:
    """By the count of frames that most encoders put in the first one; or 0."""
    if not ((found := _MP3_INDEX.match(head, id3_bytes(head))) and found[2][0] & 1):
        return 0.0
    is_mpeg_1 = found[1][0] & 0x08
    return int.from_bytes(found[3]) * (1152 if is_mpeg_1 else 576) / rate
