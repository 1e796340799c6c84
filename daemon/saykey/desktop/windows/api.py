"""The system's libraries. These copies are Saykey's own, as pynput and pystray set types on the shared ones.

Handles are passed as `HANDLE(...)`: ctypes would cut a plain integer to 32 bits.
"""

import ctypes
from ctypes import wintypes

advapi32, gdi32, kernel32, user32, wtsapi32 = (
    ctypes.WinDLL(name, use_last_error=True)
    for name in ("advapi32", "gdi32", "kernel32", "user32", "wtsapi32")
)
_MESSAGE = (wintypes.HWND, wintypes.UINT, wintypes.WPARAM, wintypes.LPARAM)
WindowProcedure = ctypes.WINFUNCTYPE(wintypes.LPARAM, *_MESSAGE)


def last_error() -> OSError:
    return ctypes.WinError(ctypes.get_last_error())


for _function in (
    *(kernel32.CreateNamedPipeW, kernel32.GetModuleHandleW, kernel32.OpenProcess),
    *(kernel32.GlobalAlloc, kernel32.GlobalLock),
    *(user32.CreateWindowExW, user32.FindWindowW, user32.GetForegroundWindow, user32.GetKeyboardLayout),
    *(user32.MonitorFromWindow, gdi32.CreateCompatibleDC, gdi32.CreateDIBSection),
    *(user32.GetClipboardData, user32.GetClipboardOwner, user32.SetClipboardData, user32.OpenInputDesktop),
    *(user32.GetOpenClipboardWindow, user32.GetTopWindow, user32.GetWindow),
):
    _function.restype = wintypes.HANDLE
kernel32.GlobalSize.restype = ctypes.c_size_t
user32.DefWindowProcW.argtypes = user32.PostMessageW.argtypes = _MESSAGE
user32.DefWindowProcW.restype = wintypes.LPARAM
user32.GetAsyncKeyState.restype = user32.VkKeyScanExW.restype = wintypes.SHORT
