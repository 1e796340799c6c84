"""Picks the overlay's back end for this system."""

import os
import sys

from saykey.desktop.overlay.screen import Screen

_BELOW_NORMAL_PRIORITY_CLASS = 0x4000


def open_screen() -> Screen | None:
    """None where no picture can be shown, as on Wayland without XWayland."""
    if sys.platform == "win32":
        from saykey.desktop.windows.overlay import LayeredWindow

        return LayeredWindow()
    elif sys.platform == "darwin":  # noqa: RET505 (mypy needs the branches)
        from saykey.desktop.macos.overlay import Panel

        return Panel()
    else:
        from saykey.desktop.linux.x11.overlay import open_x11

        return open_x11()


def lower_priority() -> None:
    if sys.platform == "win32":
        from ctypes.wintypes import HANDLE

        from saykey.desktop.windows.api import kernel32

        kernel32.SetPriorityClass(HANDLE(-1), _BELOW_NORMAL_PRIORITY_CLASS)  # -1 is this process.
    else:
        os.nice(10)
