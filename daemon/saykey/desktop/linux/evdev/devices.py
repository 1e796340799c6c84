"""Every input device that may be read, as they come and go. None is ever grabbed or written to."""

import asyncio
import ctypes
import fcntl
import os
import struct
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Protocol

from saykey.desktop.interfaces import DesktopError
from saykey.desktop.linux.freedesktop.inotify import watching_folder

FOLDER = Path("/dev/input")
# struct input_event: seconds, microseconds, type, code, value.
EVENT = struct.Struct("@LLHHi")
EV_SYN, EV_KEY, EV_REL, EV_ABS, EV_MSC = range(5)
SYN_DROPPED = 3
WHEELS = (6, 8)
RELEASE, PRESS = 0, 1
EVIOCSMASK = 0x40104593
NO_ACCESS = (
    'No device in /dev/input can be read. Run `sudo usermod -aG input "$USER"` and log in again. '
    "All your programs can then read every key."
)


def _readable_devices() -> list[Path]:
    return [path for path in FOLDER.glob("event*") if os.access(path, os.R_OK)]


class Listener(Protocol):
    def on_key(self, code: int, down: bool) -> None: ...
    def on_wheel(self) -> None: ...


class Devices:
    """They are open only while someone listens."""

    def __init__(self) -> None:
        self._listeners: list[Listener] = []
        self._loop = asyncio.get_running_loop()
        self._descriptors: dict[Path, int] = {}
        self._down: dict[Path, set[int]] = {}
        self._watch = ExitStack()

    @property
    def down(self) -> set[int]:
        return set[int]().union(*self._down.values())

    def add(self, listener: Listener) -> None:
        if not self._listeners:
            if not _readable_devices():
                raise DesktopError(NO_ACCESS)
            # A new device is made first, and opened to its group a moment later.
            self._watch.enter_context(watching_folder(FOLDER, self._scan))
            self._scan()
        if listener not in self._listeners:
            self._listeners = [*self._listeners, listener]

    def remove(self, listener: Listener) -> None:
        self._listeners = [each for each in self._listeners if each is not listener]
        if not self._listeners:
            self._watch.close()
            for path in list(self._descriptors):
                self._drop(path)

    def _scan(self) -> None:
        for path in set(_readable_devices()) - set(self._descriptors):
            with suppress(OSError):
                descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
                self._descriptors[path], self._down[path] = descriptor, set()
                _ignore_motion(descriptor)
                self._loop.add_reader(descriptor, self._read, path)

    def _read(self, path: Path) -> None:
        try:
            data = os.read(self._descriptors[path], 64 * EVENT.size)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        if not data or len(data) % EVENT.size:
            self._release_all(path)
            self._drop(path)
            return
        for _, _, kind, code, value in EVENT.iter_unpack(data):
            if kind == EV_KEY and value in (PRESS, RELEASE):
                self._set(path, code, value == PRESS)
            elif kind == EV_REL and code in WHEELS:
                for listener in self._listeners:
                    listener.on_wheel()
            elif (kind, code) == (EV_SYN, SYN_DROPPED):
                # A release may be among what was lost.
                self._release_all(path)

    def _set(self, path: Path, code: int, down: bool) -> None:
        # A remapper may show one press on two devices.
        was_down = code in self.down
        keys = self._down.get(path, set())
        (keys.add if down else keys.discard)(code)
        if was_down != (code in self.down):
            for listener in self._listeners:
                listener.on_key(code, down)

    def _release_all(self, path: Path) -> None:
        for code in list(self._down.get(path, ())):
            self._set(path, code, False)

    def _drop(self, path: Path) -> None:
        if (descriptor := self._descriptors.pop(path, None)) is not None:
            del self._down[path]
            self._loop.remove_reader(descriptor)
            os.close(descriptor)


def _ignore_motion(descriptor: int) -> None:
    """A moving pointer would wake the daemon a thousand times a second. The mask is this reader's alone."""
    for kind, codes in ((EV_REL, WHEELS), (EV_ABS, ()), (EV_MSC, ())):
        bits = ctypes.c_ulong(sum(1 << code for code in codes))
        with suppress(OSError):
            fcntl.ioctl(
                descriptor, EVIOCSMASK, struct.pack("=IIQ", kind, ctypes.sizeof(bits), ctypes.addressof(bits))
            )
