import itertools
from typing import get_args

import pytest
from PIL import ImageChops, ImageColor, ImageStat

from saykey.desktop.icons import ICONS, icon_image, icon_pixels
from saykey.desktop.interfaces import TrayState
from tools.draw_icons import COLOURS, draw_icon

STATES = get_args(TrayState)


def luminance(colour):
    channels = (value / 255 for value in ImageColor.getrgb(colour))
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


@pytest.mark.parametrize("panel", ["#f6f5f4", "#2b2b2b"])
@pytest.mark.parametrize("state", STATES)
def test_each_icon_stands_out_on_light_and_dark_panels(state, panel):
    darker, lighter = sorted((luminance(COLOURS[state]), luminance(panel)))
    assert (lighter + 0.05) / (darker + 0.05) >= 3


@pytest.mark.parametrize(("one", "other"), list(itertools.combinations(STATES, 2)))
def test_outlines_alone_tell_states_apart_at_16_pixels(one, other):
    outlines = [draw_icon(state, 16).getchannel("A") for state in (one, other)]
    pixels_that_differ = ImageStat.Stat(ImageChops.difference(*outlines)).sum[0] / 255
    assert pixels_that_differ >= 30


@pytest.mark.parametrize(("state", "size"), ICONS)
def test_the_shipped_pixels_are_the_drawn_ones(state, size):
    assert icon_image(state, size) == draw_icon(state, size), "run tools/draw_icons.py"


def test_argb_puts_alpha_first():
    pixels = icon_pixels("recording")[16]
    start = 4 * (8 * 16 + 1)
    assert tuple(pixels[start : start + 4]) == (255, *ImageColor.getrgb(COLOURS["recording"]))
    assert pixels[0] == 0
