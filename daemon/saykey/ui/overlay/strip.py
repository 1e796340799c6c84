"""Draws the strip: a dark pill with a level meter and one line of text. Lengths are pixels at scale 1."""

from functools import cache, lru_cache

from PIL import Image, ImageChops, ImageDraw, ImageFilter

from saykey.desktop.screen import Box, Monitor
from saykey.ui.overlay.lettering import reads_leftwards, runs
from saykey.ui.overlay.scene import BARS, STEPS, Phase, View

BODY, RIM, FINAL, PROVISIONAL = "#1b1e26", "#3d4350", "#f5f7fa", "#929bab"
# The tray's red and blue, lightened for a dark ground.
RECORDING, LOADING = "#ff5a60", "#62a8ff"

_HEIGHT, _NARROW, _WIDE, _SHADOW = 44, 174, 580, 20
_METER_LEFT, _BAR_WIDTH, _BAR_PITCH, _BAR_HEIGHT = 19, 3, 5, 24
_GAP, _RIGHT, _FADE, _FONT = 13, 20, 44, 15
_BADGE, _BADGE_HEIGHT, _BADGE_PADDING, _BADGE_FONT = "Hands-free", 26, 11, 13
_SUPERSAMPLING = 4
# The meter's colour, and what stands in for text.
_LOOKS: dict[Phase, tuple[str, str, str]] = {
    "opening": (LOADING, "Loading…", LOADING),
    "waking": (RECORDING, "Loading…", LOADING),
    "listening": (RECORDING, "Listening…", PROVISIONAL),
    "finishing": (PROVISIONAL, "Finishing…", PROVISIONAL),
}


class Strip:
    def __init__(self, monitor: Monitor, is_wide: bool, how_to_finish: str = "") -> None:
        """With `how_to_finish` it is hands-free, and has a badge that says so."""
        self._scale = monitor.scale
        pixels = self._pixels
        self.margin = pixels(_SHADOW) if monitor.is_translucent else 0
        text_left = pixels(_METER_LEFT) + (BARS - 1) * pixels(_BAR_PITCH) + pixels(_BAR_WIDTH + _GAP)
        self._advice = how_to_finish and f"  {how_to_finish}"
        badge = self._badge() if how_to_finish else None
        text_right = pixels(_RIGHT) + (badge.width if badge else 0)
        narrow = pixels(_NARROW - _RIGHT) + _length(self._advice, pixels(_FONT)) + text_right
        width = max(narrow, min(pixels(_WIDE), monitor.width * 9 // 10) if is_wide else 0)
        self.picture = _pill(width, pixels(_HEIGHT), self.margin, max(1, int(self._scale))).copy()
        self._middle = self.margin + pixels(_HEIGHT) // 2
        self._meter_box = self._box(pixels(_METER_LEFT), text_left - 2, pixels(_BAR_HEIGHT) // 2 + 1)
        self._text_box = self._box(text_left - 2, width - text_right, pixels(_FONT))
        if badge:
            inset = (pixels(_HEIGHT) - badge.height) // 2
            self.picture.alpha_composite(
                badge, (self.margin + width - badge.width - inset, self.margin + inset)
            )
        self._meter: object = None
        self._text: object = None

    def draw(self, view: View) -> Box | None:
        """Returns the part of the picture that has changed."""
        meter_colour, note, note_colour = _LOOKS[view.phase]
        pieces = [(view.final, FINAL), (view.provisional, PROVISIONAL)]
        if not (view.final or view.provisional):
            pieces = [(note, note_colour), (self._advice, FINAL)]
        elif view.phase in ("opening", "waking"):
            pieces.append((f"  {note}", note_colour))
        changed = []
        if self._meter != (view.bars, meter_colour):
            self._meter = (view.bars, meter_colour)
            self._draw_meter(view.bars, meter_colour)
            changed.append(self._meter_box)
        if self._text != pieces:
            self._text = pieces
            self._draw_text(pieces)
            changed.append(self._text_box)
        # The text's box is the taller one.
        return (changed[0][0], *changed[-1][1:]) if changed else None

    def _badge(self) -> Image.Image:
        size, padding = self._pixels(_BADGE_FONT), self._pixels(_BADGE_PADDING)
        badge = Image.new(
            "RGBA", (_length(_BADGE, size) + 2 * padding, self._pixels(_BADGE_HEIGHT)), RECORDING
        )
        badge.paste(BODY, (padding - size, badge.height // 2 - size), runs(_BADGE, size)[0].mask)
        badge.putalpha(_capsule(*badge.size))
        return badge

    def _draw_meter(self, bars: tuple[int, ...], colour: str) -> None:
        self.picture.paste(BODY, self._meter_box)
        width, tallest = self._pixels(_BAR_WIDTH), self._pixels(_BAR_HEIGHT)
        for index, step in enumerate(bars):
            # Shorter towards the ends, which gives steady speech a rounded outline.
            reach = 1 - 0.5 * (2 * index / (BARS - 1) - 1) ** 2
            height = width + 2 * round((tallest - width) * reach * step / STEPS / 2)
            left = self._meter_box[0] + index * self._pixels(_BAR_PITCH)
            self.picture.paste(colour, (left, self._middle - (height + 1) // 2), _capsule(width, height))

    def _draw_text(self, pieces: list[tuple[str, str]]) -> None:
        left, top, right, bottom = self._text_box
        size, room = self._pixels(_FONT), right - left
        line = Image.new("RGBA", (room, bottom - top), BODY)
        coloured = [(run, colour) for text, colour in pieces for run in runs(text, size)]
        leftwards = reads_leftwards("".join(text for text, _ in pieces))
        overflow = max(0, sum(run.advance for run, _ in coloured) + 4 - room)
        position = 2 - overflow
        for run, colour in coloured:
            start = room - position - run.advance if leftwards else position
            line.paste(colour, (round(start) - size, 0), run.mask)
            position += run.advance
        if overflow:
            fade = _fade(self._pixels(_FADE), line.height)
            if leftwards:
                line.paste(BODY, (room - fade.width, 0), fade.transpose(Image.Transpose.FLIP_LEFT_RIGHT))
            else:
                line.paste(BODY, (0, 0), fade)
        self.picture.paste(line, (left, top))

    def _pixels(self, length: float) -> int:
        return round(length * self._scale)

    def _box(self, left: int, right: int, half_height: int) -> Box:
        return self.margin + left, self._middle - half_height, self.margin + right, self._middle + half_height


def _length(text: str, size: int) -> int:
    return round(sum(run.advance for run in runs(text, size)))


@cache
def _capsule(width: int, height: int) -> Image.Image:
    large = Image.new("L", (width * _SUPERSAMPLING, height * _SUPERSAMPLING))
    radius = min(large.size) // 2 - 1
    ImageDraw.Draw(large).rounded_rectangle((0, 0, large.width - 1, large.height - 1), radius, 255)
    return large.reduce(_SUPERSAMPLING)


@lru_cache(maxsize=4)
def _pill(width: int, height: int, margin: int, rim: int) -> Image.Image:
    """With a shadow in its margin."""
    size = (width + 2 * margin, height + 2 * margin)
    outline, shadow = Image.new("L", size), Image.new("L", size)
    outline.paste(_capsule(width, height), (margin, margin))
    pill = Image.new("RGBA", size, RIM)
    pill.paste(BODY, (margin + rim, margin + rim), _capsule(width - 2 * rim, height - 2 * rim))
    pill.putalpha(outline)
    if not margin:
        return pill
    shadow.paste(95, (0, margin // 5), outline)
    ground = Image.new("RGBA", size)
    ground.putalpha(shadow.filter(ImageFilter.GaussianBlur(margin / 3)))
    return Image.alpha_composite(ground, pill)


@cache
def _fade(width: int, height: int) -> Image.Image:
    """Opaque on the left."""
    return ImageChops.invert(Image.linear_gradient("L").rotate(90)).resize((width, height))
