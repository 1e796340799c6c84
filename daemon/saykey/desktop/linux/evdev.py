"""Hotkeys read from the kernel's input devices, as they come and go. None is ever grabbed or written to."""

import asyncio
import ctypes
import fcntl
import os
import struct
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from saykey.desktop.hotkeys import EventClock, HotkeyTracker, Layout
from saykey.desktop.interfaces import DesktopError, HotkeySource, KeyEvent
from saykey.desktop.linux.inotify import APPEARING, Watches
from saykey.desktop.linux.keys import codes_of
from saykey.settings.hotkey import MODIFIERS, Hotkey

FOLDER = Path("/dev/input")
# struct input_event: seconds, microseconds, type, code, value.
EVENT = struct.Struct("@LLHHi")
EV_SYN, EV_KEY, EV_REL, EV_ABS, EV_MSC = range(5)
SYN_DROPPED = 3
WHEELS = (6, 8)
BUTTONS = range(0x100, 0x160)
RELEASE, PRESS = 0, 1
EVIOCSMASK, EVIOCSCLOCKID = 0x40104593, 0x400445A0
# A pen or finger near a pad, which is no click.
HOVERING = {*range(0x140, 0x14A), *range(0x14D, 0x150)}
# Mice differ in which two of these their side buttons send.
HOTKEY_BUTTONS = {"mouse_middle": (0x112,), "mouse_back": (0x113, 0x116), "mouse_forward": (0x114, 0x115)}
LAYOUT = Layout(
    lambda name: HOTKEY_BUTTONS.get(name) or codes_of(name),
    frozenset(code for name in MODIFIERS for code in codes_of(name)),
    "evdev knows the keys of a US keyboard, which has no {hotkey.key}. Choose another hotkey.",
)
NO_ACCESS = (
    'No device in /dev/input can be read. Run `sudo usermod -aG input "$USER"` and log in again. '
    "All your programs can then read every key."
)


def _readable_devices() -> list[Path]:
    return [path for path in FOLDER.glob("event*") if os.access(path, os.R_OK)]


class EvdevHotkeys(HotkeySource):
    """Keys are known by their places, and applications see them too. Devices are open only to listen."""

    sees_other_input = True

    def __init__(self) -> None:
        self._tracker = HotkeyTracker(lambda event: None)
        self._clock = EventClock()
        self._loop = asyncio.get_running_loop()
        self._descriptors: dict[Path, int] = {}
        self._down: dict[Path, set[int]] = {}
        self._watches: Watches | None = None

    def listen(self, hotkeys: Mapping[str, Hotkey], on_event: Callable[[KeyEvent], None]) -> None:
        bindings = {name: LAYOUT.bind(hotkey) for name, hotkey in hotkeys.items()}
        if not self._watches:
            if not _readable_devices():
                raise DesktopError(NO_ACCESS)
            # A new device is made first, and opened to its group a moment later.
            self._watches = Watches(self._scan)
            self._watches.watch([(FOLDER, "", APPEARING)])
            self._scan()
        self._tracker.report = on_event
        self._tracker.bind(LAYOUT, bindings)

    def close(self) -> None:
        self._tracker.close()
        if self._watches:
            self._watches.close()
            self._watches = None
        for path in list(self._descriptors):
            self._drop(path)

    def _scan(self) -> None:
        for path in set(_readable_devices()) - set(self._descriptors):
            with suppress(OSError):
                descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
                self._descriptors[path], self._down[path] = descriptor, set()
                _set_up(descriptor)
                self._loop.add_reader(descriptor, self._read, path)

    def _read(self, path: Path) -> None:
        try:
            data = os.read(self._descriptors[path], 1024 * EVENT.size)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        if not data or len(data) % EVENT.size:
            self._drop(path)
            return
        for seconds, microseconds, kind, code, value in EVENT.iter_unpack(data):
            when = self._clock.time_of(seconds * 1000 + microseconds / 1000)
            if kind == EV_KEY and value in (PRESS, RELEASE) and code not in HOVERING:
                self._set(path, code, value == PRESS, when)
            elif kind == EV_REL and code in WHEELS:
                self._tracker.other_input(when, is_idle=True)
            elif (kind, code) == (EV_SYN, SYN_DROPPED):
                # A release may be among what was lost.
                self._release_all(path, when)

    def _set(self, path: Path, code: int, down: bool, when: float) -> None:
        keys = self._down.get(path, set())
        (keys.add if down else keys.discard)(code)
        # A remapper may show one press on two devices.
        if not any(code in each for each in self._down.values()):
            self._tracker.release(code, when)
        elif code in BUTTONS and down and not self._tracker.match(code):
            self._tracker.other_input(when, is_idle=False)
        elif down:
            self._tracker.press(code, when)

    def _release_all(self, path: Path, when: float) -> None:
        for code in list(self._down.get(path, ())):
            self._set(path, code, False, when)

    def _drop(self, path: Path) -> None:
        self._release_all(path, time.monotonic())
        if (descriptor := self._descriptors.pop(path, None)) is not None:
            del self._down[path]
            self._loop.remove_reader(descriptor)
            os.close(descriptor)


def _set_up(descriptor: int) -> None:
    """Sets the clock and the event filter. They affect no other reader of the device."""
    with suppress(OSError):
        fcntl.ioctl(descriptor, EVIOCSCLOCKID, struct.pack("=i", time.CLOCK_MONOTONIC))
        # A moving pointer would wake the daemon a thousand times a second.
        for kind, codes in ((EV_REL, WHEELS), (EV_ABS, ()), (EV_MSC, ())):
            bits = ctypes.c_ulong(sum(1 << code for code in codes))
            fcntl.ioctl(
                descriptor, EVIOCSMASK, struct.pack("=IIQ", kind, ctypes.sizeof(bits), ctypes.addressof(bits))
            )
