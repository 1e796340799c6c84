"""The hotkey, by the places of its keys. Applications see them too."""

from collections.abc import Callable

from saykey.desktop.interfaces import DesktopError, KeyEvent
from saykey.desktop.linux.evdev.devices import Devices
from saykey.desktop.linux.freedesktop.keys import NAMED, codes_of
from saykey.settings.hotkey import MODIFIERS, Hotkey

ESCAPE = NAMED["escape"][0]
MODIFIER_CODES = {code for name in MODIFIERS for code in codes_of(name)}
# A pen or finger near a pad, which is no click.
HOVERING = {*range(0x140, 0x14A), *range(0x14D, 0x150)}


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

    def __init__(self, devices: Devices) -> None:
        self._devices = devices
        self._parts: list[set[int]] = []
        self._is_bare = False
        self._report: Callable[[KeyEvent], None] = lambda event: None
        # The keys whose release ends the hold; empty between holds.
        self._hold: set[int] = set()

    def listen(self, hotkey: Hotkey, on_event: Callable[[KeyEvent], None]) -> None:
        parts = parts_of(hotkey)
        self._devices.add(self)
        self._parts, self._is_bare, self._report = parts, hotkey.is_bare_modifier, on_event

    def set_recording(self, recording: bool) -> None:
        """Escape can't be kept from applications without a grab."""

    def close(self) -> None:
        self._devices.remove(self)
        self._hold = set()

    def on_wheel(self) -> None:
        self._report(KeyEvent.IDLE_INPUT)

    def on_key(self, code: int, down: bool) -> None:
        if down and code not in HOVERING:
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
            self._report(KeyEvent.IDLE_INPUT if code in MODIFIER_CODES else KeyEvent.OTHER_INPUT)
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
