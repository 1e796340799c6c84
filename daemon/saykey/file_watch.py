"""Tells when a file has changed, however the editor saved it."""

import asyncio
import ctypes
import os
import struct
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

# A save is often several steps: rename, create, write, chmod.
SETTLE_S = 0.1
POLL_S = 3.0

# From <sys/inotify.h>.
_MODIFY, _ATTRIB, _CLOSE_WRITE, _MOVE, _CREATE, _DELETE = 0x2, 0x4, 0x8, 0xC0, 0x100, 0x200
_DELETE_SELF, _MOVE_SELF, _UNMOUNT, _OVERFLOW, _MASK_ADD = 0x400, 0x800, 0x2000, 0x4000, 0x2000_0000
_LOST = _DELETE_SELF | _MOVE_SELF | _UNMOUNT | _OVERFLOW
_ENTRIES = _MOVE | _CREATE | _DELETE | _DELETE_SELF | _MOVE_SELF
_CONTENTS = _ENTRIES | _MODIFY | _ATTRIB | _CLOSE_WRITE
_EVENT = struct.Struct("iIII")
_MAX_LINKS = 40


def watch_file(path: Path, on_change: Callable[[], object]) -> Callable[[], None]:
    """Call `on_change` on the running loop after `path` is written, replaced, created or deleted.

    Returns the function that stops the watch.
    """
    return _Watch(path.absolute(), on_change).stop


class _Watch:
    def __init__(self, path: Path, on_change: Callable[[], object]) -> None:
        self._path, self._on_change = path, on_change
        self._loop = asyncio.get_running_loop()
        self._timer: asyncio.TimerHandle | None = None
        self._watched: set[tuple[int, bytes]] = set()
        self._inotify = -1
        with suppress(OSError, AttributeError, TypeError):  # How other systems say they have no inotify.
            self._libc = ctypes.CDLL(None)
            self._inotify = self._libc.inotify_init()
        if self._inotify >= 0:
            os.set_inheritable(self._inotify, False)
            self._loop.add_reader(self._inotify, self._read_events)
        self._arm()
        self._seen = _state_of(path)

    def stop(self) -> None:
        if self._timer:
            self._timer.cancel()
        if self._inotify >= 0:
            self._loop.remove_reader(self._inotify)
            os.close(self._inotify)
            self._inotify = -1

    def _arm(self) -> None:
        if self._inotify >= 0:
            before, entries = self._watched, list(_deciding_entries(self._path))
            add = self._libc.inotify_add_watch
            self._watched = {
                (add(self._inotify, os.fsencode(entry.parent), mask | _MASK_ADD), os.fsencode(entry.name))
                for entry, mask in entries
            }
            for watch in {watch for watch, _ in before} - {watch for watch, _ in self._watched}:
                self._libc.inotify_rm_watch(self._inotify, watch)
            if entries != list(_deciding_entries(self._path)):
                self._check_in(SETTLE_S)  # A folder came or went meanwhile.
                return
        if self._inotify < 0 or any(watch < 0 for watch, _ in self._watched):
            self._check_in(POLL_S)

    def _read_events(self) -> None:
        events, offset = os.read(self._inotify, 65536), 0
        while offset < len(events):
            watch, mask, _, length = _EVENT.unpack_from(events, offset)
            offset += _EVENT.size + length
            if mask & _LOST or (watch, events[offset - length : offset].rstrip(b"\0")) in self._watched:
                self._check_in(SETTLE_S)

    def _check_in(self, seconds: float) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = self._loop.call_later(seconds, self._check)

    def _check(self) -> None:
        self._arm()
        before, self._seen = self._seen, _state_of(self._path)
        if before != self._seen:
            self._on_change()


def _deciding_entries(path: Path) -> Iterator[tuple[Path, int]]:
    """Each link on the way to the file, then the file or the first folder that is missing."""
    folder, parts, links = Path(path.anchor), list(path.parts[1:]), 0
    while parts and links < _MAX_LINKS:
        entry = folder / parts.pop(0)
        try:
            target = entry.readlink()
        except OSError:
            if not parts or not os.path.isdir(entry):  # noqa: PTH112
                yield entry, _ENTRIES if parts else _CONTENTS
                return
            folder = entry
        else:
            yield entry, _ENTRIES
            links += 1
            parts[:0] = target.parts


def _state_of(path: Path) -> tuple[int, ...] | None:
    try:
        if not path.is_file():
            return None
        stat = path.stat()
        # Two writes within one tick of the clock have the same time.
        with path.open("rb") as file:
            return stat.st_ino, stat.st_mtime_ns, stat.st_size, zlib.crc32(file.read(1 << 20))
    except OSError:
        return None
