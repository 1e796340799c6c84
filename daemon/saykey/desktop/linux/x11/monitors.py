"""Finds the monitor that the user is working on."""

import re
from contextlib import suppress

from Xlib import X, Xatom
from Xlib.display import Display
from Xlib.error import XError

from saykey.desktop.screen import Box, Monitor


def active_monitor(display: Display) -> Monitor:
    """The one with the focused window, or else with the pointer."""
    monitors = _monitors(display)
    x, y = _centre_of_attention(display)
    box = next((each for each in monitors if each[0] <= x < each[2] and each[1] <= y < each[3]), monitors[0])
    left, top, right, bottom = _without_panels(display, box)
    has_compositor = display.get_selection_owner(
        display.get_atom(f"_NET_WM_CM_S{display.get_default_screen()}")
    )
    is_translucent = bool(has_compositor) or "XWAYLAND" in display.list_extensions()
    return Monitor(left, top, right - left, bottom - top, _scale(display), is_translucent)


def _monitors(display: Display) -> list[Box]:
    """The primary one first."""
    root = display.screen().root
    # A server older than RandR 1.5 lacks the request, or python-xlib the method.
    with suppress(AttributeError, XError):
        if found := sorted(root.xrandr_get_monitors().monitors, key=lambda each: not each.primary):
            return [(m.x, m.y, m.x + m.width_in_pixels, m.y + m.height_in_pixels) for m in found]
    whole = root.get_geometry()
    return [(0, 0, whole.width, whole.height)]


def _centre_of_attention(display: Display) -> tuple[int, int]:
    root = display.screen().root
    if active := _numbers(display, "_NET_ACTIVE_WINDOW"):
        with suppress(XError):
            window = display.create_resource_object("window", active[0])
            size = window.get_geometry()
            centre = root.translate_coords(window, size.width // 2, size.height // 2)
            return centre.x, centre.y
    pointer = root.query_pointer()
    return pointer.root_x, pointer.root_y


def _without_panels(display: Display, box: Box) -> Box:
    if len(area := _numbers(display, "_NET_WORKAREA")) >= 4:
        x, y, width, height = area[:4]
        top, bottom = max(box[1], y), min(box[3], y + height)
        # There is one work area for all monitors, and it may miss most of this one.
        if x < box[2] and x + width > box[0] and bottom - top > (box[3] - box[1]) * 0.75:
            return box[0], top, box[2], bottom
    return box


def _scale(display: Display) -> float:
    resources = display.screen().root.get_full_property(Xatom.RESOURCE_MANAGER, Xatom.STRING)
    dpi = resources and re.search(rb"^Xft\.dpi:\s*(\d+)", resources.value, re.MULTILINE)
    return min(4, max(1, int(dpi[1]) / 96)) if dpi else 1


def _numbers(display: Display, name: str) -> list[int]:
    found = display.screen().root.get_full_property(display.get_atom(name), X.AnyPropertyType)
    return list(found.value) if found else []
