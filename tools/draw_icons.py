"""Draws the icons into the package, and their picture for the docs: `uv run tools/draw_icons.py`.

Shapes are laid out on a grid of 16 units, so their edges are crisp at 16 px.
"""

import math
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from saykey.desktop import icons
from saykey.desktop.interfaces import TrayState

GRID = 16
SUPERSAMPLING = 12
INK, CLEAR = 255, 0

# Mid-tones: each has a contrast of at least 3:1 with both a light and a dark panel.
COLOURS: dict[TrayState, str] = {
    "sleep": "#2c9a70",
    "loading": "#2f88f0",
    "active": "#1a9c5b",
    "recording": "#ee3b43",
    "paused": "#9470e8",
    "error": "#d66f00",
}

Point = tuple[float, float]


class _Stencil:
    """A one-colour shape, drawn large and scaled down. Drawing with CLEAR cuts a hole."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._unit = size * SUPERSAMPLING / GRID
        self._image = Image.new("L", (size * SUPERSAMPLING,) * 2)
        self._draw = ImageDraw.Draw(self._image)

    def snap(self, position: float) -> float:
        """The nearest pixel edge, chosen alike on both sides of the middle."""
        pixel = GRID / self._size
        return GRID / 2 + round((position - GRID / 2) / pixel) * pixel

    def disc(self, x: float, y: float, radius: float, ink: int = INK) -> None:
        self._draw.ellipse(self._box(x - radius, y - radius, x + radius, y + radius), ink)

    def bar(
        self, left: float, top: float, right: float, bottom: float, radius: float, ink: int = INK
    ) -> None:
        box = self._box(*map(self.snap, (left, top, right, bottom)))
        shortest = min(box[2] - box[0], box[3] - box[1])
        self._draw.rounded_rectangle(box, min(round(radius * self._unit), shortest // 2 - 1), ink)

    def stroke(self, points: Sequence[Point], width: float, ink: int = INK) -> None:
        """A line with round ends and joins."""
        self._draw.line(self._scaled(points), ink, round(width * self._unit))
        for x, y in points:
            self.disc(x, y, width / 2, ink)

    def polygon(self, points: Sequence[Point], rounding: float, ink: int = INK) -> None:
        self._draw.polygon(self._scaled(points), ink)
        self.stroke([*points, points[0]], 2 * rounding, ink)

    def mask(self) -> Image.Image:
        return self._image.reduce(SUPERSAMPLING)

    def _scaled(self, points: Sequence[Point]) -> list[Point]:
        return [(x * self._unit - 0.5, y * self._unit - 0.5) for x, y in points]

    def _box(self, *edges: float) -> tuple[int, int, int, int]:
        left, top, right, bottom = (round(edge * self._unit) for edge in edges)
        return left, top, right - 1, bottom - 1


def _arc(x: float, y: float, radius: float, start: int, end: int) -> list[Point]:
    """Degrees run clockwise from three o'clock."""
    angles = (math.radians(degrees) for degrees in range(start, end + 1, 3))
    return [(x + radius * math.cos(angle), y + radius * math.sin(angle)) for angle in angles]


def _small_microphone(shape: _Stencil) -> None:
    shape.bar(6, 3, 10, 9, 2)
    shape.stroke([(4.5, 7.2), *_arc(8, 7.4, 3.5, 0, 180)[::-1], (11.5, 7.2)], 1.1)
    shape.bar(7.3, 11, 8.7, 13.2, 0.7)


def _stand(shape: _Stencil) -> None:
    shape.stroke(_arc(8, 7, 5.25, 0, 180), 1.5)
    shape.bar(7, 12, 9, 16, 0.9)


def _active(shape: _Stencil) -> None:
    shape.bar(5, 0, 11, 10, 3)
    _stand(shape)


def _sleep(shape: _Stencil) -> None:
    """The same microphone in outline, as it is no less ready for use."""
    shape.bar(5, 0, 11, 10, 3)
    shape.bar(6, 1, 10, 9, 2, CLEAR)
    shape.stroke(_arc(8, 7, 5.25, 0, 180), 1.1)
    shape.bar(7, 12, 9, 16, 0.9)


def _loading(shape: _Stencil) -> None:
    shape.stroke(_arc(8, 8, 7.1, 0, 270), 1.6)
    for degrees in (300, 330):
        shape.disc(*_arc(8, 8, 7.1, degrees, degrees)[0], 0.85)
    _small_microphone(shape)


def _recording(shape: _Stencil) -> None:
    shape.disc(8, 8, 8)


def _paused(shape: _Stencil) -> None:
    """The microphone, struck through."""
    _active(shape)
    shape.stroke([(2.9, 0.7), (15.3, 13.1)], 2.6, CLEAR)
    shape.stroke([(1.6, 1.6), (14.4, 14.4)], 1.6)


def _error(shape: _Stencil) -> None:
    shape.polygon([(8, 2.2), (14.4, 13.4), (1.6, 13.4)], 1.6)


def _exclamation_mark(shape: _Stencil) -> None:
    shape.bar(7, 4.6, 9, 10, 1)
    shape.bar(7, 11.2, 9, 13.2, 1)


Painter = Callable[[_Stencil], None]

# The coloured shape, and the white mark on it.
_PAINTERS: dict[TrayState, tuple[Painter, Painter | None]] = {
    "sleep": (_sleep, None),
    "loading": (_loading, None),
    "active": (_active, None),
    "recording": (_recording, _small_microphone),
    "paused": (_paused, None),
    "error": (_error, _exclamation_mark),
}


def draw_icon(state: TrayState, size: int) -> Image.Image:
    """A square RGBA image, transparent around the shape."""

    def mask(painter: Painter) -> Image.Image:
        stencil = _Stencil(size)
        painter(stencil)
        return stencil.mask()

    shape, mark = _PAINTERS[state]
    # Transparent pixels have the colour too, so that a host's scaling leaves no dark fringe.
    icon = Image.new("RGBA", (size, size), COLOURS[state])
    if mark:
        icon.paste("white", mask=mask(mark))
    icon.putalpha(mask(shape))
    return icon


def draw_argb(state: TrayState, size: int) -> bytes:
    """Rows from the top, four bytes a pixel: alpha, red, green, blue."""
    red, green, blue, alpha = draw_icon(state, size).split()
    return Image.merge("RGBA", (alpha, red, green, blue)).tobytes()


def draw_sheet() -> Image.Image:
    sheet, font = Image.new("RGBA", (840, 296)), ImageFont.truetype("DejaVuSans.ttf", 14)
    names = {"sleep": "ready, unloaded", "active": "ready"}
    for top, ground, ink in ((0, "#f6f5f4", "#2b2b2b"), (148, "#2b2b2b", "#e6e6e6")):
        sheet.paste(ground, (0, top, sheet.width, top + 148))
        for middle, state in zip(range(70, sheet.width, 140), COLOURS, strict=True):
            for size, x, y in ((64, -32, 12), (16, -45, 92), (22, -19, 89), (32, 13, 84)):
                sheet.alpha_composite(draw_icon(state, size), (middle + x, top + y))
            ImageDraw.Draw(sheet).text((middle, top + 136), names.get(state, state), ink, font, "ms")
    return sheet.convert("RGB")


if __name__ == "__main__":
    pixels = b"".join(draw_argb(state, size) for state, size in icons.ICONS)
    Path(icons.__file__).with_suffix(".bin").write_bytes(zlib.compress(pixels, 9))
    draw_sheet().save(Path(__file__).parents[1] / "docs/images/icons.png", optimize=True)
