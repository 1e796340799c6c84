"""A window that the window manager never sees, on X11 and XWayland."""

import re
from contextlib import suppress
from typing import Any

from PIL import Image
from Xlib import X, Xatom
from Xlib.display import Display
from Xlib.error import XError
from Xlib.ext import shape

from saykey.desktop.interfaces import DesktopError
from saykey.desktop.linux.x11.connection import open_display
from saykey.desktop.screen import Box, Monitor

# python-xlib can't send a request of more than 256 KB.
_MAX_PIXELS_AT_ONCE = 60_000


def open_x11() -> "X11Screen | None":
    try:
        display = open_display()
    except DesktopError:
        return None
    is_usual = display.screen().root_depth >= 24 and display.display.info.image_byte_order == X.LSBFirst
    return X11Screen(display) if is_usual and display.has_extension("SHAPE") else None


class X11Screen:
    """The picture is the window's background, so the server repaints it and there are no events to read."""

    def __init__(self, display: Display) -> None:
        self._display = display
        self._root: Any = display.screen().root
        visuals = {
            depth.depth: visual.visual_id
            for depth in display.screen().allowed_depths
            for visual in reversed(depth.visuals)
            if visual.visual_class == X.TrueColor
        }
        self._visuals = {depth: visuals[depth] for depth in (24, 32) if depth in visuals}
        self._depth = 24
        self._window: Any = None
        self._pixmap: Any = None
        self._context: Any = None
        self._colours: Any = None
        self._behind: Image.Image | None = None

    def active_monitor(self) -> Monitor:
        display = self._display
        compositor = display.get_selection_owner(
            display.get_atom(f"_NET_WM_CM_S{display.get_default_screen()}")
        )
        is_composited = compositor or "XWAYLAND" in display.list_extensions()
        self._depth = 32 if is_composited and 32 in self._visuals else 24
        # Every client is sent keymap changes, and typing makes many.
        while display.pending_events():
            display.next_event()
        if self._window:
            self._window.configure(stack_mode=X.Above)
        left, top, right, bottom = self._without_panels(self._monitor_in_use())
        return Monitor(left, top, right - left, bottom - top, self._scale(), self._depth == 32)

    def show(self, picture: Image.Image, left: int, top: int) -> None:
        self._behind = None if self._depth == 32 else self._look_behind(left, top, *picture.size)
        self._discard()
        visual = self._visuals[self._depth]
        self._pixmap = self._root.create_pixmap(*picture.size, self._depth)
        self._context = self._pixmap.create_gc()
        self._colours = self._root.create_colormap(visual, X.AllocNone)
        self._paint(picture, (0, 0, *picture.size))
        self._window = window = self._root.create_window(
            *(left, top, *picture.size, 0, self._depth, X.InputOutput, visual),
            background_pixmap=self._pixmap,
            border_pixel=0,
            colormap=self._colours,
            override_redirect=True,
        )
        window.set_wm_class("saykey-overlay", "Saykey")
        window.set_wm_hints(flags=1, input=0)
        atom = self._display.get_atom
        window.change_property(
            atom("_NET_WM_WINDOW_TYPE"), Xatom.ATOM, 32, [atom("_NET_WM_WINDOW_TYPE_NOTIFICATION")]
        )
        # picom would add a rectangular shadow to ours.
        window.change_property(atom("_COMPTON_SHADOW"), Xatom.CARDINAL, 32, [0])
        window.shape_rectangles(shape.SO.Set, shape.SK.Input, X.Unsorted, 0, 0, [])
        if self._behind:
            window.shape_rectangles(shape.SO.Set, shape.SK.Bounding, X.Unsorted, 0, 0, _outline(picture))
        window.map()
        self._display.sync()

    def update(self, picture: Image.Image, changed: Box) -> None:
        left, top, right, bottom = changed
        self._paint(picture, changed)
        # The server is allowed to have copied the background.
        self._window.change_attributes(background_pixmap=self._pixmap)
        self._window.clear_area(left, top, right - left, bottom - top)
        self._display.flush()

    def hide(self) -> None:
        self._discard()
        self._display.sync()

    def _discard(self) -> None:
        if self._window:
            self._window.destroy()
            self._window = None
            for resource in (self._context, self._pixmap, self._colours):
                resource.free()

    def _look_behind(self, left: int, top: int, width: int, height: int) -> Image.Image:
        """Without a compositor, the rounded edge is smoothed against what is on the screen just now."""
        with suppress(XError, ValueError):
            pixels = self._root.get_image(left, top, width, height, X.ZPixmap, 0xFFFFFF).data
            return Image.frombytes("RGB", (width, height), pixels, "raw", "BGRX").convert("RGBA")
        return Image.new("RGBA", (width, height), "grey")

    def _paint(self, picture: Image.Image, box: Box) -> None:
        left, top, right, bottom = box
        rows = _MAX_PIXELS_AT_ONCE // (right - left)
        for y in range(top, bottom, rows):
            band = (left, y, right, min(bottom, y + rows))
            part = picture.crop(band)
            if self._behind:
                part = Image.alpha_composite(self._behind.crop(band), part)
            pixels = part.tobytes("raw", "BGRa")
            self._pixmap.put_image(self._context, left, y, *part.size, X.ZPixmap, self._depth, 0, pixels)

    def _monitor_in_use(self) -> Box:
        """The one with the focused window, or else with the pointer, or else the primary one."""
        x, y = self._point_of_focus()
        # A server older than RandR 1.5 lacks the request, or python-xlib the method.
        with suppress(AttributeError, XError):
            if found := sorted(self._root.xrandr_get_monitors().monitors, key=lambda each: not each.primary):
                boxes = [(m.x, m.y, m.x + m.width_in_pixels, m.y + m.height_in_pixels) for m in found]
                return next((box for box in boxes if box[0] <= x < box[2] and box[1] <= y < box[3]), boxes[0])
        whole = self._root.get_geometry()
        return 0, 0, whole.width, whole.height

    def _point_of_focus(self) -> tuple[int, int]:
        if active := self._numbers("_NET_ACTIVE_WINDOW"):
            with suppress(XError):
                window = self._display.create_resource_object("window", active[0])
                size = window.get_geometry()
                centre = self._root.translate_coords(window, size.width // 2, size.height // 2)
                return centre.x, centre.y
        pointer = self._root.query_pointer()
        return pointer.root_x, pointer.root_y

    def _without_panels(self, box: Box) -> Box:
        if len(area := self._numbers("_NET_WORKAREA")) >= 4:
            x, y, width, height = area[:4]
            top, bottom = max(box[1], y), min(box[3], y + height)
            # There is one work area for all monitors, and it may miss most of this one.
            if x < box[2] and x + width > box[0] and bottom - top > (box[3] - box[1]) * 0.75:
                return box[0], top, box[2], bottom
        return box

    def _scale(self) -> float:
        resources = self._root.get_full_property(Xatom.RESOURCE_MANAGER, Xatom.STRING)
        dpi = resources and re.search(rb"^Xft\.dpi:\s*(\d+)", resources.value, re.MULTILINE)
        return min(4, max(1, int(dpi[1]) / 96)) if dpi else 1

    def _numbers(self, name: str) -> list[int]:
        found = self._root.get_full_property(self._display.get_atom(name), X.AnyPropertyType)
        return list(found.value) if found else []


def _outline(picture: Image.Image) -> list[tuple[int, int, int, int]]:
    """The pixels that are not nearly transparent, as rectangles one row high."""
    alpha, width = picture.getchannel("A").tobytes(), picture.width
    return [
        (span.start(), y, len(span[0]), 1)
        for y in range(picture.height)
        for span in re.finditer(rb"[\x20-\xff]+", alpha[y * width : (y + 1) * width])
    ]
