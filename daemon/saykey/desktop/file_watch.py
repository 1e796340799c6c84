"""Tells when a file has been written, replaced, created or deleted, however the editor saved it."""

import asyncio
import zlib
from collections.abc import Callable
from pathlib import Path

POLL_S = 3.0


class FileWatch:
    """Looks at the file every few seconds. A subclass may know better when to look."""

    def __init__(self, path: Path, on_change: Callable[[], object]) -> None:
        self._path, self._on_change = path.absolute(), on_change
        self._timer: asyncio.TimerHandle | None = None
        self._plan_next_look()
        self._seen = self._state()

    def stop(self) -> None:
        if self._timer:
            self._timer.cancel()

    def _plan_next_look(self) -> None:
        self._look_in(POLL_S)

    def _look_in(self, seconds: float) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(seconds, self._look)

    def _look(self) -> None:
        self._plan_next_look()
        before, self._seen = self._seen, self._state()
        if before != self._seen:
            self._on_change()

    def _state(self) -> tuple[int, ...] | None:
        try:
            if not self._path.is_file():
                return None
            stat = self._path.stat()
            # Two writes within one tick of the clock have the same time.
            with self._path.open("rb") as file:
                return stat.st_ino, stat.st_mtime_ns, stat.st_size, zlib.crc32(file.read(1 << 20))
        except OSError:
            return None
