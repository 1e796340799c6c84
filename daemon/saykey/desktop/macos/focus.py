"""The window that keys go to."""

import AppKit
import objc
import Quartz

from saykey.desktop.interfaces import Focus, Window


class MacFocus(Focus):
    def current(self) -> Window | None:
        with objc.autorelease_pool():
            if (application := AppKit.NSWorkspace.sharedWorkspace().frontmostApplication()) is None:
                return None
            pid, executable = application.processIdentifier(), application.executableURL()
            program = str(executable.lastPathComponent()) if executable else ""
            bundle = str(application.bundleIdentifier() or "")
            return Window(_front_window(pid) or -pid, bundle, program, pid)


def _front_window(pid: int) -> int | None:
    # The list runs from front to back. Only titles need the Screen Recording permission.
    windows = Quartz.CGWindowListCopyWindowInfo(
        Quartz.kCGWindowListOptionOnScreenOnly, Quartz.kCGNullWindowID
    )
    for window in windows or ():
        is_ordinary = window[Quartz.kCGWindowLayer] == 0 and window[Quartz.kCGWindowAlpha] > 0
        # Title bars in full screen, link previews and input indicators are small windows of their own.
        if (
            is_ordinary
            and window[Quartz.kCGWindowOwnerPID] == pid
            and window[Quartz.kCGWindowBounds]["Height"] > 100
        ):
            return int(window[Quartz.kCGWindowNumber])
    return None
