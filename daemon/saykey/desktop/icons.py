"""The icons, as the pixels that tools/draw_icons.py drew, so that the daemon needs no Pillow."""

import io
import zlib
from importlib.resources import files
from typing import TYPE_CHECKING, get_args

from saykey.desktop.interfaces import TrayState

if TYPE_CHECKING:
    from PIL.Image import Image

TRAY_SIZES = (16, 22, 24, 32, 48, 64)
# In the order of icons.bin. The last two are for the launcher.
ICONS: list[tuple[TrayState, int]] = [(state, size) for state in get_args(TrayState) for size in TRAY_SIZES]
ICONS += [("active", 128), ("active", 256)]


def icon_pixels(state: TrayState) -> dict[int, bytes]:
    """By size. Rows run from the top, with four bytes a pixel: alpha, red, green, blue."""
    stream = io.BytesIO(zlib.decompress(files("saykey.desktop").joinpath("icons.bin").read_bytes()))
    icons = {icon: stream.read(4 * icon[1] ** 2) for icon in ICONS}
    return {size: pixels for (its_state, size), pixels in icons.items() if its_state == state}


def icon_image(state: TrayState, size: int) -> "Image":
    from PIL import Image

    return Image.frombytes("RGBA", (size, size), icon_pixels(state)[size], "raw", "ARGB")


def launcher_icon(size: int, file_format: str) -> bytes:
    file = io.BytesIO()
    icon_image("active", size).save(file, file_format)
    return file.getvalue()
