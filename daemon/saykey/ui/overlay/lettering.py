"""Turns text into masks, taking each character from a font that has it."""

import unicodedata
from contextlib import suppress
from functools import cache, lru_cache
from itertools import groupby
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

from saykey.desktop.screen import FontFile
from saykey.desktop.system import system

Font = ImageFont.FreeTypeFont
_IN_NO_FONT = "\U0010fffe"


class Run(NamedTuple):
    """The mask is two ems high, and has an em to spare on each side for glyphs that overhang."""

    mask: Image.Image
    advance: float


def reads_leftwards(text: str) -> bool:
    kinds = [unicodedata.bidirectional(character) for character in text]
    return kinds.count("R") + kinds.count("AL") > kinds.count("L")


@lru_cache(maxsize=8)
def runs(text: str, size: int) -> list[Run]:
    """In reading order."""
    fonts: list[Font] = []
    for character in text:
        # Marks, spaces and punctuation stay in their word's font, so that shaping sees whole phrases.
        kind = unicodedata.category(character)
        if fonts and kind[0] in "MZPC" and _has(fonts[-1], character):
            fonts.append(fonts[-1])
        else:
            fonts.append(font_for(character, size))
    groups = groupby(zip(fonts, text, strict=True), key=lambda pair: pair[0])
    return [_render("".join(character for _, character in pairs), font, size) for font, pairs in groups]


@cache
def font_for(character: str, size: int) -> Font:
    known = _fonts_in_use(size)
    for font in known:
        if _has(font, character):
            return font
    for file in system.font_files(character):
        if (found := _load(file, size)) and _has(found, character):
            known.append(found)
            return found
    return known[0]


@cache
def _fonts_in_use(size: int) -> list[Font]:
    """The desktop's own font, then the fallbacks that were needed so far."""
    first = next(filter(None, (_load(file, size) for file in system.font_files("a"))), None)
    font = first or ImageFont.load_default(size)
    assert isinstance(font, Font)
    return [font]


@cache
def _load(file: FontFile, size: int) -> Font | None:
    # Missing, or a bitmap font that lacks this size.
    with suppress(OSError):
        return Font(file.path, size, file.face)
    return None


@cache
def _has(font: Font, character: str) -> bool:
    return _looks(font, character) != _looks(font, _IN_NO_FONT)


def _looks(font: Font, character: str) -> tuple[bytes, float]:
    """Pillow can't ask a font what it covers, but a missing character is drawn as the font's empty box."""
    run = _render(character, font, int(font.size))
    return run.mask.tobytes(), run.advance


def _render(text: str, font: Font, size: int) -> Run:
    advance = font.getlength(text)
    mask = Image.new("L", (round(advance) + 2 * size, 2 * size))
    # This baseline centres capitals.
    ImageDraw.Draw(mask).text((size, round(1.36 * size)), text, 255, font, anchor="ls")
    return Run(mask, advance)
