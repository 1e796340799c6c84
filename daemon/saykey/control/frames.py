"""Audio on the control socket: four bytes of length, big-endian, then that much PCM. Length 0 ends it."""

import asyncio

from saykey.errors import SaykeyError

LONGEST_FRAME = 1 << 20
SILENT_CLIENT_S = 300
_HEADER = 4


def as_frame(pcm: bytes) -> bytes:
    return len(pcm).to_bytes(_HEADER, "big") + pcm


async def read_frame(reader: asyncio.StreamReader) -> bytes:
    try:
        async with asyncio.timeout(SILENT_CLIENT_S):
            length = int.from_bytes(await reader.readexactly(_HEADER), "big")
            if length > LONGEST_FRAME:
                raise SaykeyError(f"A frame may be {LONGEST_FRAME} bytes at most. Send smaller ones.")
            return await reader.readexactly(length)
    except TimeoutError:
        raise SaykeyError(f"No audio came for {SILENT_CLIENT_S} s, so the stream was ended.") from None
    except asyncio.IncompleteReadError:
        raise SaykeyError("The audio broke off. End it with a frame of length 0.") from None
