"""A layered window that is never activated, and that the mouse passes through."""

import ctypes
from ctypes import byref, wintypes
from ctypes.wintypes import HANDLE

from PIL import Image

from saykey.desktop.screen import Box, Monitor
from saykey.desktop.windows.api import gdi32, last_error, user32

_TOPMOST, _TRANSPARENT, _TOOL_WINDOW, _LAYERED, _NO_ACTIVATE = 0x8, 0x20, 0x80, 0x80000, 0x8000000
_POPUP, _SHOW_NO_ACTIVATE = 0x80000000, 4
_PER_MONITOR_AWARE, _DEFAULT_TO_PRIMARY, _EFFECTIVE_DPI = 2, 1, 0
_REMOVE, _USE_ALPHA = 1, 2
# A BLENDFUNCTION: source over, no flags, fully opaque, with the picture's own alpha.
_BLEND = bytes((0, 0, 255, 1))


class _MonitorInfo(ctypes.Structure):
    _fields_ = (
        ("cbSize", wintypes.DWORD),
        ("rcMonitor", wintypes.RECT),
        ("rcWork", wintypes.RECT),
        ("dwFlags", wintypes.DWORD),
    )


class _BitmapHeader(ctypes.Structure):
    _fields_ = (
        ("biSize", wintypes.DWORD),
        ("biWidth", wintypes.LONG),
        ("biHeight", wintypes.LONG),
        ("biPlanes", wintypes.WORD),
        ("biBitCount", wintypes.WORD),
        ("compression_and_the_rest", wintypes.DWORD * 6),
    )


class LayeredWindow:
    def __init__(self) -> None:
        self._shcore = ctypes.WinDLL("shcore")
        # Or Windows would stretch the picture.
        self._shcore.SetProcessDpiAwareness(_PER_MONITOR_AWARE)
        self._window: HANDLE | None = None
        self._place = wintypes.POINT()

    def active_monitor(self) -> Monitor:
        _handle_messages()
        monitor = HANDLE(user32.MonitorFromWindow(HANDLE(user32.GetForegroundWindow()), _DEFAULT_TO_PRIMARY))
        info, dpi = _MonitorInfo(ctypes.sizeof(_MonitorInfo)), wintypes.UINT(96)
        user32.GetMonitorInfoW(monitor, byref(info))
        self._shcore.GetDpiForMonitor(monitor, _EFFECTIVE_DPI, byref(dpi), byref(wintypes.UINT()))
        free = info.rcWork
        return Monitor(free.left, free.top, free.right - free.left, free.bottom - free.top, dpi.value / 96)

    def show(self, picture: Image.Image, left: int, top: int) -> None:
        if not self._window:
            style = _TOPMOST | _TRANSPARENT | _TOOL_WINDOW | _LAYERED | _NO_ACTIVATE
            self._window = HANDLE(
                user32.CreateWindowExW(
                    *(style, "Static", "Saykey overlay", wintypes.DWORD(_POPUP), left, top, *picture.size),
                    *(None, None, None, None),
                )
            )
            if not self._window:
                raise last_error()
        self._place = wintypes.POINT(left, top)
        self.update(picture, (0, 0, *picture.size))
        user32.ShowWindow(self._window, _SHOW_NO_ACTIVATE)
        _handle_messages()

    def update(self, picture: Image.Image, changed: Box) -> None:
        bits = ctypes.c_void_p()
        # A negative height puts the top row first.
        header = _BitmapHeader(ctypes.sizeof(_BitmapHeader), picture.width, -picture.height, 1, 32)
        bitmap = HANDLE(gdi32.CreateDIBSection(None, byref(header), 0, byref(bits), None, 0))
        if not bitmap:
            raise MemoryError
        pixels = picture.tobytes("raw", "BGRa")
        ctypes.memmove(bits, pixels, len(pixels))
        context = HANDLE(gdi32.CreateCompatibleDC(None))
        gdi32.SelectObject(context, bitmap)
        size, origin = wintypes.SIZE(*picture.size), wintypes.POINT()
        user32.UpdateLayeredWindow(
            self._window, None, byref(self._place), byref(size), context, byref(origin), 0, _BLEND, _USE_ALPHA
        )
        gdi32.DeleteDC(context)
        gdi32.DeleteObject(bitmap)

    def hide(self) -> None:
        # Destroyed, as a hidden window that reads no messages would stall other programs' broadcasts.
        if self._window:
            user32.DestroyWindow(self._window)
            self._window = None
            _handle_messages()


def _handle_messages() -> None:
    message = wintypes.MSG()
    while user32.PeekMessageW(byref(message), None, 0, 0, _REMOVE):
        user32.DispatchMessageW(byref(message))
