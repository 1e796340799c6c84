"""Sends characters and keys through SendInput."""

import asyncio
import ctypes
import itertools
import struct
import time

from saykey.desktop.interfaces import TypingError
from saykey.desktop.typist import NO_FOCUS, Keyboard
from saykey.desktop.windows import keys as vk
from saykey.desktop.windows.api import user32
from saykey.desktop.windows.focus import is_saykey_in_front, process_of
from saykey.desktop.windows.processes import outranks_us, program_name
from saykey.settings.hotkey import Hotkey

# Tells the hook Saykey's events from those of a pedal's driver or a remapper, which are injected too.
MARK = int.from_bytes(b"SayK")
# Windows 11's Notepad repeats and drops characters that come less than 15 ms apart.
PACE_S = 0.02

# Chinese, Japanese, Korean and Vietnamese, whose input methods may take typed characters for their own.
_COMPOSED_LANGUAGES = frozenset({0x04, 0x11, 0x12, 0x2A})
_REFUSED = "The system refused the keys. Another program may be blocking input."
_KEYBOARD = 1
_EXTENDED, _UP, _UNICODE = 0x1, 0x2, 0x4


class _Input(ctypes.Structure):
    class _Key(ctypes.Structure):
        _fields_ = (
            ("wVk", ctypes.c_uint16),
            ("wScan", ctypes.c_uint16),
            ("dwFlags", ctypes.c_uint32),
            ("time", ctypes.c_uint32),
            ("dwExtraInfo", ctypes.c_size_t),
        )

    # The union's largest member, for the mouse, is 8 bytes longer.
    _fields_ = (("type", ctypes.c_uint32), ("ki", _Key), ("rest", ctypes.c_byte * 8))


class WindowsKeyboard(Keyboard):
    def __init__(self, keys: vk.WindowsKeys) -> None:
        self._keys = keys
        self._next_key_at = 0.0

    def is_better_pasted(self, text: str) -> bool:
        program = program_name(process_of(user32.GetForegroundWindow() or 0))
        return program.lower() == "notepad" or vk.focused_layout() & 0x3FF in _COMPOSED_LANGUAGES

    async def ready(self, characters: str) -> None:
        # The loop's own clock moves in steps of 16 ms, so a sleep may end early.
        while (left := self._next_key_at - time.perf_counter()) > 0:  # noqa: ASYNC110
            await asyncio.sleep(left)

    def obstacle(self) -> str:
        """Why keys would not arrive just now, if they would not."""
        if not (window := user32.GetForegroundWindow()):
            return NO_FOCUS
        if outranks_us(pid := process_of(window)):
            return (
                f"{program_name(pid) or 'The window'} runs as administrator or as another user, so Windows "
                'blocks typing into it. Start it without "Run as administrator", or paste the text yourself.'
            )
        return ""

    def is_free(self) -> bool:
        if self._keys.held():
            return False
        if obstacle := self.obstacle():
            raise TypingError(obstacle)
        return True

    def is_taken_by_menu(self) -> bool:
        return is_saykey_in_front()

    async def type(self, text: str) -> int:
        is_paced = self.is_better_pasted(text)
        text = text[:1] if is_paced else text
        characters = [_character(character) for character in text]
        sent = _send([event for events in characters for event in events])
        if is_paced:
            self._next_key_at = time.perf_counter() + PACE_S
        if (whole := sum(end <= sent for end in itertools.accumulate(map(len, characters)))) < len(text):
            raise TypingError(_REFUSED, whole)
        return whole

    async def press(self, chord: Hotkey, times: int) -> None:
        key, *modifiers = (self._keys.codes(name) for name in (chord.key, *chord.modifiers))
        if not key:
            raise TypingError(f"The keyboard layout has no keys for {chord}. Choose another chord.")
        codes = list(dict.fromkeys([*map(min, modifiers), *self._keys.levels(chord.key), min(key)]))
        events = [*(_key(code, 0) for code in codes), *(_key(code, _UP) for code in reversed(codes))]
        whole, begun = divmod(_send(events * times), len(events))
        if begun:
            _send(events[len(codes) :])
        if whole < times:
            raise TypingError(_REFUSED, whole)


def mask_menu() -> None:
    """Alt or the Windows key opens a menu when it is released, unless another key came in between."""
    _send([_key(vk.UNASSIGNED, 0), _key(vk.UNASSIGNED, _UP)])


def _character(character: str) -> list[_Input]:
    units = [unit for (unit,) in struct.iter_unpack("<H", character.encode("utf-16-le"))]
    return [_event(0, unit, _UNICODE | up) for unit in units for up in (0, _UP)]


def _key(code: int, up: int) -> _Input:
    # Browsers and remote desktops go by the scan code.
    return _event(code, user32.MapVirtualKeyW(code, 0), up | (_EXTENDED if code in vk.EXTENDED else 0))


def _event(code: int, scan: int, flags: int) -> _Input:
    return _Input(_KEYBOARD, _Input._Key(code, scan, flags, 0, MARK))


def _send(events: list[_Input]) -> int:
    """One call, so that none of the user's keys can come in between."""
    return int(user32.SendInput(len(events), (_Input * len(events))(*events), ctypes.sizeof(_Input)))
