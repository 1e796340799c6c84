"""The window that keys go to."""

import ctypes
import os
from ctypes.wintypes import DWORD, HANDLE, HWND, LONG

from saykey.desktop.interfaces import Focus, Window
from saykey.desktop.windows.api import user32
from saykey.desktop.windows.processes import outranks_us, program_name

_READ_OBJECTS = 0x1
_GW_HWNDNEXT, _GWL_EXSTYLE, _DWMWA_CLOAKED, _ASFW_ANY = 2, -20, 14, -1
# WS_EX_TOPMOST, WS_EX_TOOLWINDOW and WS_EX_NOACTIVATE: the taskbar, menus and overlays.
_NOT_FOR_WORK = 0x8 | 0x80 | 0x8000000


class _ThreadInfo(ctypes.Structure):
    _fields_ = (
        ("size", DWORD),
        ("flags", DWORD),
        ("active", HWND),
        ("focus", HWND),
        ("other_windows", HWND * 4),
        ("caret", LONG * 4),
    )


class WindowsFocus(Focus):
    def current(self) -> Window | None:
        window = _last_used_window() if is_saykey_in_front() else user32.GetForegroundWindow()
        if not window:
            return None
        name = ctypes.create_unicode_buffer(256)
        user32.GetClassNameW(HWND(window), name, len(name))
        return Window(window, name.value, program_name(process_of(window)))


def give_focus_back() -> None:
    """The tray's menu has to take it, and would leave it with a hidden window."""
    if is_saykey_in_front() and (window := _last_used_window()):
        # So that a browser or an editor that the menu starts can still come to the front.
        user32.AllowSetForegroundWindow(_ASFW_ANY)
        user32.SetForegroundWindow(HWND(window))


def is_saykey_in_front() -> bool:
    """Only the tray's menu brings that about."""
    return bool(window := user32.GetForegroundWindow()) and process_of(window) == os.getpid()


def _last_used_window() -> int:
    """The highest in the stack. The one that was in front before the menu is only the taskbar."""
    window = user32.GetTopWindow(None)
    while window and not _is_for_work(HWND(window)):
        window = user32.GetWindow(HWND(window), _GW_HWNDNEXT)
    return int(window or 0)


def _is_for_work(window: HWND) -> bool:
    if not user32.IsWindowVisible(window) or user32.IsIconic(window):
        return False
    # As are the windows of other virtual desktops.
    is_cloaked = DWORD()
    ctypes.windll.dwmapi.DwmGetWindowAttribute(window, _DWMWA_CLOAKED, ctypes.byref(is_cloaked), 4)
    is_aside = is_cloaked.value or user32.GetWindowLongW(window, _GWL_EXSTYLE) & _NOT_FOR_WORK
    return not is_aside and user32.GetWindowTextLengthW(window) > 0


def focused_control() -> int:
    """It may be another program's than the window around it, as in an application from the Store."""
    info = _ThreadInfo(ctypes.sizeof(_ThreadInfo))
    user32.GetGUIThreadInfo(0, ctypes.byref(info))
    return int(info.focus or user32.GetForegroundWindow() or 0)


def process_of(window: int) -> int:
    pid = DWORD()
    user32.GetWindowThreadProcessId(HWND(window), ctypes.byref(pid))
    return pid.value


def is_users_desktop() -> bool:
    """Not while the lock screen, or a prompt for an administrator's consent, has the keyboard."""
    if desktop := user32.OpenInputDesktop(0, False, _READ_OBJECTS):
        user32.CloseDesktop(HANDLE(desktop))
    return bool(desktop)


def is_out_of_reach() -> bool:
    """Whether the user's keys go where no hook of ours sees them."""
    if not (window := user32.GetForegroundWindow()):
        return not is_users_desktop()
    # A process that takes raw input has its hooks skipped while it is in front, as for the tray's menu.
    return (pid := process_of(window)) == os.getpid() or outranks_us(pid)
