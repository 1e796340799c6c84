"""The icons as ARGB bytes. A short-lived child draws them, so that Pillow stays out of the daemon."""

import asyncio
import contextlib
import logging
import subprocess
import sys
import zlib
from pathlib import Path
from typing import get_args

from platformdirs import user_cache_path

from saykey.desktop.interfaces import TrayState

log = logging.getLogger(__name__)

STATES: tuple[TrayState, ...] = get_args(TrayState)
SIZES = (16, 22, 24, 32, 48, 64)
TOTAL_BYTES = len(STATES) * sum(4 * size * size for size in SIZES)
DRAWING_SOURCE = Path(__file__).parents[1].with_name("icons.py")
DRAWING_TIMEOUT_S = 30

Pixmaps = dict[TrayState, list[tuple[int, int, bytes]]]


async def load_pixmaps() -> Pixmaps:
    """Each state's icon as (width, height, bytes) in every size, or nothing if they can't be drawn."""
    cache = user_cache_path("saykey", appauthor=False) / "tray-icons"
    pixels = _read(cache)
    if pixels is None:
        pixels = await _draw_in_child()
        if len(pixels) != TOTAL_BYTES:
            log.warning("The tray icons could not be drawn. Reinstall Saykey if this goes on.")
            return {}
        _write(cache, pixels)
    pixmaps: Pixmaps = {state: [] for state in STATES}
    start = 0
    for state in STATES:
        for size in SIZES:
            end = start + 4 * size * size
            pixmaps[state].append((size, size, pixels[start:end]))
            start = end
    return pixmaps


def _checksum(pixels: bytes) -> bytes:
    """Covers the drawing code too, so it tells a stale file as well as a damaged or half-written one."""
    return zlib.crc32(DRAWING_SOURCE.read_bytes() + pixels).to_bytes(4)


def _read(cache: Path) -> bytes | None:
    with contextlib.suppress(OSError), cache.open("rb") as file:
        checksum, pixels = file.read(4), file.read(TOTAL_BYTES)
        if len(pixels) == TOTAL_BYTES and checksum == _checksum(pixels):
            return pixels
    return None


def _write(cache: Path, pixels: bytes) -> None:
    # On a full or read-only disk the next start just draws them again.
    with contextlib.suppress(OSError):
        cache.parent.mkdir(parents=True, exist_ok=True)
        cache.write_bytes(_checksum(pixels) + pixels)


async def _draw_in_child() -> bytes:
    def draw() -> bytes:
        # -P: a stray PIL folder in the working directory must not be imported.
        command = (sys.executable, "-P", "-m", __name__)
        try:
            return subprocess.run(
                command, stdin=subprocess.DEVNULL, capture_output=True, timeout=DRAWING_TIMEOUT_S
            ).stdout
        except (OSError, subprocess.TimeoutExpired):
            return b""

    return await asyncio.to_thread(draw)


if __name__ == "__main__":
    from saykey.desktop.icons import draw_argb

    sys.stdout.buffer.write(b"".join(draw_argb(state, size) for state in STATES for size in SIZES))
