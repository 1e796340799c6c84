"""The keyboard: which key has a name, and which modifiers are down."""

from ctypes.wintypes import HKL, HWND

from saykey.desktop.hooked_keys import Codes
from saykey.desktop.windows import virtual_keys as vk
from saykey.desktop.windows.api import user32


class WindowsKeys:
    modifiers = vk.MODIFIERS | {vk.ALT_GR}

    def __init__(self) -> None:
        # Only the hook can tell AltGr from Ctrl and Alt.
        self.right_alt_is_alt_gr = False

    def codes(self, name: str) -> Codes:
        if name in vk.NAMED:
            return vk.NAMED[name]
        found = _look_up(name)
        return frozenset() if found == -1 else frozenset({found & 0xFF})

    def levels(self, name: str) -> list[int]:
        """The modifiers that the layout needs for this character."""
        state = 0 if name in vk.NAMED else _look_up(name) >> 8
        return [code for bit, code in ((1, vk.SHIFT_L), (2, vk.CTRL_L), (4, vk.ALT_L)) if state & bit]

    def held(self) -> Codes:
        held = frozenset(code for code in vk.MODIFIERS if user32.GetAsyncKeyState(code) < 0)
        if self.right_alt_is_alt_gr:
            return held - {vk.CTRL_L, vk.ALT_R} | ({vk.ALT_GR} if vk.ALT_R in held else set())
        return held


def _look_up(character: str) -> int:
    if len(character) != 1 or ord(character) > 0xFFFF:
        return -1
    # Each thread has a layout of its own.
    thread = user32.GetWindowThreadProcessId(HWND(user32.GetForegroundWindow()), None)
    return int(user32.VkKeyScanExW(ord(character), HKL(user32.GetKeyboardLayout(thread))))
