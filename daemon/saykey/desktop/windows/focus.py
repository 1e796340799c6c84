"""The window that keys go to."""

import ctypes
from ctypes.wintypes import DWORD, HWND

from saykey.desktop.interfaces import Focus, Window
from saykey.desktop.windows.api import user32
from saykey.desktop.windows.processes import program_name


class WindowsFocus(Focus):
    def current(self) -> Window | None:
        if not (window := user32.GetForegroundWindow()):
            return None
        name = ctypes.create_unicode_buffer(256)
        user32.GetClassNameW(HWND(window), name, len(name))
        return Window(window, name.value, program_name(process_of(window)))


def process_of(window: int) -> int:
    pid = DWORD()
    user32.GetWindowThreadProcessId(HWND(window), ctypes.byref(pid))
    return pid.value
