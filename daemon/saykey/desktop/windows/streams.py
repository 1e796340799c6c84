"""The standard handles, which child processes get in place of the descriptors."""

import os
import sys
from ctypes.wintypes import HANDLE

from saykey.desktop.windows.api import kernel32

assert sys.platform == "win32"

import msvcrt  # noqa: E402

_STD_INPUT, _STD_ERROR = -10, -12


def share_log_with_children() -> None:
    """Under pythonw.exe the handles are missing, or go stale when a descriptor is replaced."""
    for which, descriptor in ((_STD_INPUT, os.open(os.devnull, os.O_RDONLY)), (_STD_ERROR, os.dup(2))):
        kernel32.SetStdHandle(which, HANDLE(msvcrt.get_osfhandle(descriptor)))
