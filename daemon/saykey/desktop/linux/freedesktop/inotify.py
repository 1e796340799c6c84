"""Learns that a socket or a device has been created, without polling for it."""

import asyncio
import contextlib
import ctypes
import os
from collections.abc import Callable, Iterator
from pathlib import Path

IN_ATTRIB = 0x4
IN_MOVED_TO = 0x80
IN_CREATE = 0x100
IN_DELETE_SELF = 0x400


@contextlib.contextmanager
def watching_for(path: Path, on_created: Callable[[], None]) -> Iterator[None]:
    """Call back whenever `path` is made anew. Where there is no inotify, nothing is ever called."""
    libc = ctypes.CDLL(None)
    descriptor = libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC) if hasattr(libc, "inotify_init1") else -1
    if descriptor < 0:
        yield
        return

    def watch_nearest_folder() -> None:
        for folder in path.parents:
            mask = IN_CREATE | IN_MOVED_TO | IN_DELETE_SELF
            if libc.inotify_add_watch(descriptor, os.fsencode(folder), mask) >= 0:
                return

    def on_readable() -> None:
        events = os.read(descriptor, 65536)
        watch_nearest_folder()
        # Each event carries a name that ends in NUL. A false match costs only one early attempt.
        if any(os.fsencode(part) + b"\0" in events for part in path.parts):
            on_created()

    loop = asyncio.get_running_loop()
    watch_nearest_folder()
    loop.add_reader(descriptor, on_readable)
    try:
        yield
    finally:
        loop.remove_reader(descriptor)
        os.close(descriptor)


@contextlib.contextmanager
def watching_folder(folder: Path, on_change: Callable[[], None]) -> Iterator[None]:
    """Call back when a file in `folder` is made, or has its permissions changed."""
    libc = ctypes.CDLL(None)
    if (descriptor := libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)) < 0:
        yield
        return

    def on_readable() -> None:
        os.read(descriptor, 65536)
        on_change()

    libc.inotify_add_watch(descriptor, os.fsencode(folder), IN_CREATE | IN_MOVED_TO | IN_ATTRIB)
    loop = asyncio.get_running_loop()
    loop.add_reader(descriptor, on_readable)
    try:
        yield
    finally:
        loop.remove_reader(descriptor)
        os.close(descriptor)
