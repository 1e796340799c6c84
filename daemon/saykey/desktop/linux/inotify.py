"""Learns that a file, a socket or a device has changed, without polling for it."""

import asyncio
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from inotify_simple import INotify, flags, masks

from saykey.desktop.file_watch import FileWatch

# A save is often several steps: rename, create, write, chmod.
_SETTLE_S = 0.1
_LOST = flags.DELETE_SELF | flags.MOVE_SELF | flags.UNMOUNT | flags.Q_OVERFLOW
_ENTRIES = masks.MOVE | flags.CREATE | flags.DELETE | flags.DELETE_SELF | flags.MOVE_SELF
_CONTENTS = _ENTRIES | flags.MODIFY | flags.ATTRIB | flags.CLOSE_WRITE
APPEARING = flags.CREATE | flags.MOVED_TO | flags.ATTRIB
_MAX_LINKS = 40

# A folder, the name in it that matters or else "" for all, and the events to hear.
_Entry = tuple[Path, str, int]


class Watches:
    def __init__(self, on_event: Callable[[], None]) -> None:
        self._on_event = on_event
        self._loop = asyncio.get_running_loop()
        self._watched: set[tuple[int, str]] = set()
        self._inotify = None
        with suppress(OSError):  # Other programs may have used up the user's allowance.
            self._inotify = INotify()
            self._loop.add_reader(self._inotify, self._read, self._inotify)

    def watch(self, entries: list[_Entry]) -> bool:
        """In place of those before. Returns whether they can all be watched."""
        if self._inotify is None:
            return False
        before, added = self._watched, []
        for folder, name, mask in entries:
            with suppress(OSError):
                added.append((self._inotify.add_watch(folder, mask | flags.MASK_ADD), name))
        self._watched = set(added)
        for watch in {watch for watch, _ in before} - {watch for watch, _ in added}:
            with suppress(OSError):  # It went with its folder.
                self._inotify.rm_watch(watch)
        return len(added) == len(entries)

    def close(self) -> None:
        inotify, self._inotify = self._inotify, None
        if inotify:
            self._loop.remove_reader(inotify)
            inotify.close()

    def _read(self, inotify: INotify) -> None:
        events = inotify.read(timeout=0)
        if any(
            mask & _LOST or {(watch, name), (watch, "")} & self._watched for watch, mask, _, name in events
        ):
            self._on_event()


class InotifyFileWatch(FileWatch):
    def __init__(self, path: Path, on_change: Callable[[], object]) -> None:
        self._watches = Watches(lambda: self._look_in(_SETTLE_S))
        super().__init__(path, on_change)

    def stop(self) -> None:
        super().stop()
        self._watches.close()

    def _plan_next_look(self) -> None:
        entries = _entries_to_watch(self._path)
        is_watched = self._watches.watch(entries)
        if entries != _entries_to_watch(self._path):
            self._look_in(_SETTLE_S)  # A folder came or went meanwhile.
        elif not is_watched:
            super()._plan_next_look()


def watching_for(path: Path, on_created: Callable[[], None]) -> Watches:
    """Calls back whenever `path` may have been made anew."""

    def on_event() -> None:
        watches.watch(_entries_to_watch(path))
        on_created()

    watches = Watches(on_event)
    watches.watch(_entries_to_watch(path))
    return watches


def _entries_to_watch(path: Path) -> list[_Entry]:
    """Each link on the way to the file, then the file or the first folder that is missing."""
    folder, parts = Path("/"), list(path.absolute().parts[1:])
    entries: list[_Entry] = []
    while parts and len(entries) < _MAX_LINKS:
        entry = folder / parts.pop(0)
        try:
            parts[:0] = entry.readlink().parts
            entries.append((folder, entry.name, _ENTRIES))
        except OSError:
            if not parts or not os.path.isdir(entry):  # noqa: PTH112
                return [*entries, (folder, entry.name, _ENTRIES if parts else _CONTENTS)]
            folder = entry
    return entries
