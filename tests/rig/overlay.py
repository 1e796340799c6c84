"""The overlay's window on a test desktop."""

import contextlib

from Xlib import X, error
from Xlib.display import Display


def strip_box(desktop):
    """Left, top, right and bottom of the strip's window, or None."""
    with contextlib.closing(Display(desktop.env["DISPLAY"])) as display:
        for window in display.screen().root.query_tree().children:
            with contextlib.suppress(error.XError):
                is_ours = window.get_wm_class() == ("saykey-overlay", "Saykey")
                if is_ours and window.get_attributes().map_state == X.IsViewable:
                    at = window.get_geometry()
                    return at.x, at.y, at.x + at.width, at.y + at.height
    return None
