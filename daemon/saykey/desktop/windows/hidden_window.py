"""A window that is never shown, with a thread of its own: Windows tells many things only to windows."""

import ctypes
import threading
from collections.abc import Callable
from concurrent.futures import Future
from ctypes import byref, wintypes

from saykey.desktop.interfaces import DesktopError
from saykey.desktop.windows.api import WindowProcedure, kernel32, last_error, user32

CLASS_NAME = "Saykey"
WM_CLOSE = 0x10
_WM_DESTROY, _WM_APP = 0x2, 0x8000


class _WindowClass(ctypes.Structure):
    _fields_ = (
        ("style", wintypes.UINT),
        ("lpfnWndProc", WindowProcedure),
        ("extra_bytes", ctypes.c_int * 2),
        ("hInstance", wintypes.HINSTANCE),
        ("icon_cursor_brush", wintypes.HANDLE * 3),
        ("lpszMenuName", wintypes.LPCWSTR),
        ("lpszClassName", wintypes.LPCWSTR),
    )


class HiddenWindow:
    """`handlers` get a message's wParam and lParam, on the window's thread."""

    def __init__(self) -> None:
        self.handlers: dict[int, Callable[[int, int], object]] = {
            _WM_APP: lambda *_: user32.DestroyWindow(self.handle),
            _WM_DESTROY: lambda *_: user32.PostQuitMessage(0),
        }
        made: Future[wintypes.HWND] = Future()
        self._thread = threading.Thread(target=self._run, args=(made,), name="window", daemon=True)
        self._thread.start()
        self.handle = made.result()

    def close(self) -> None:
        user32.PostMessageW(self.handle, _WM_APP, 0, 0)
        self._thread.join(2)

    def wait_until_closed(self) -> None:
        """For a handler. The window's other messages are handled meanwhile."""
        _handle_messages()
        user32.PostQuitMessage(0)

    def _run(self, made: Future[wintypes.HWND]) -> None:
        module = wintypes.HINSTANCE(kernel32.GetModuleHandleW(None))
        kind = _WindowClass(
            lpfnWndProc=WindowProcedure(self._on_message), hInstance=module, lpszClassName=CLASS_NAME
        )
        # A message-only window would miss broadcasts.
        window = user32.RegisterClassW(byref(kind)) and user32.CreateWindowExW(
            0, CLASS_NAME, CLASS_NAME, 0, 0, 0, 0, 0, None, None, module, None
        )
        if not window:
            problem = f"Saykey can't reach the desktop ({last_error().strerror}). Start it after signing in."
            made.set_exception(DesktopError(problem))
        else:
            made.set_result(wintypes.HWND(window))
            _handle_messages()
        user32.UnregisterClassW(CLASS_NAME, module)

    def _on_message(self, window: int, message: int, wparam: int, lparam: int) -> int:
        if handler := self.handlers.get(message):
            handler(wparam, lparam)
        # The default for WM_CLOSE would destroy the window.
        return 0 if message == WM_CLOSE else int(user32.DefWindowProcW(window, message, wparam, lparam))


def _handle_messages() -> None:
    message = wintypes.MSG()
    while user32.GetMessageW(byref(message), None, 0, 0) > 0:
        user32.DispatchMessageW(byref(message))
