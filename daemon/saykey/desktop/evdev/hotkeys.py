"""The hotkey, by the places of its keys. Applications see them too."""

from collections.abc import Callable

from saykey.desktop.evdev.devices import Devices, readable_devices
from saykey.desktop.freedesktop.keys import NAMED, codes_of
from saykey.desktop.interfaces import DesktopError, KeyEvent
from saykey.settings.hotkey import MODIFIERS, Hotkey

ESCAPE = NAMED["escape"][0]
MODIFIER_CODES = {code for name in MODIFIERS for code in codes_of(name)}
# A pen or finger near a pad, which is no click.
HOVERING = {*range(0x140, 0x14A), *range(0x14D, 0x150)}
NO_DEVICE = "No device in /dev/input can be read."
JOIN_GROUP = (
    'Run `sudo usermod -aG input "$USER"` and log in again. All your programs can then read every key.'
)


def parts_of(hotkey: Hotkey) -> list[set[int]]:
    """The codes that may stand for its key, then for each modifier."""
    parts = [codes_of(name) for name in (hotkey.key, *hotkey.modifiers)]
    if not all(parts):
        raise DesktopError(
            f"evdev knows the keys of a US keyboard, which has no {hotkey.key}. Choose another hotkey."
        )
    return parts


class EvdevHotkeys:
    sees_other_input = True

    def __init__(self) -> None:
        self._devices: Devices | None = None
        self._parts: list[set[int]] = []
        self._is_bare = False
        self._report: Callable[[KeyEvent], None] = lambda event: None
        # The keys whose release ends the hold; empty between holds.
        self._hold: set[int] = set()

    def listen(self, hotkey: Hotkey, on_event: Callable[[KeyEvent], None]) -> None:
        parts = parts_of(hotkey)
        if self._devices is None:
            if not readable_devices():
                raise DesktopError(f"{NO_DEVICE} {JOIN_GROUP}")
            self._devices = Devices(self._on_key, lambda: self._report(KeyEvent.OTHER_INPUT))
        self._parts, self._is_bare, self._report = parts, hotkey.is_bare_modifier, on_event

    def set_recording(self, recording: bool) -> None:
        """Escape can't be kept from applications without a grab."""

    def close(self) -> None:
        if self._devices:
            self._devices.close()
        self._devices, self._hold, self._report = None, set(), lambda event: None

    def _on_key(self, code: int, down: bool) -> None:
        if down and self._devices and code not in HOVERING:
            self._on_press(code, self._devices.down)
        elif code in self._hold:
            self._hold = set()
            self._report(KeyEvent.RELEASED)

    def _on_press(self, code: int, down: set[int]) -> None:
        own = set[int]().union(*self._parts)
        is_complete = all(down & part for part in self._parts)
        if code == ESCAPE:
            self._report(KeyEvent.ESCAPE)
        elif code not in own:
            self._report(KeyEvent.OTHER_INPUT)
        elif self._is_bare:
            if is_complete and not self._hold:
                self._hold = down & own
                self._report(KeyEvent.PRESSED)
        elif code in self._parts[0]:
            # With a further modifier it is another shortcut.
            if is_complete and not down & MODIFIER_CODES - own:
                self._hold = {code}
                self._report(KeyEvent.PRESSED)
            else:
                self._report(KeyEvent.OTHER_INPUT)
