"""Saykey's entry in the applications menu, with its icon."""

import io
import sys
from pathlib import Path

from saykey import APP_ID
from saykey.service import files
from saykey.service.command import for_desktop_entry, saykey_command
from saykey.settings.paths import data_dir

_ICON_SIZES = (32, 48, 128, 256)


def _entry() -> Path:
    return files.data_home() / "applications" / f"{APP_ID}.desktop"


def _themed_icon(size: int) -> Path:
    return files.data_home() / f"icons/hicolor/{size}x{size}/apps/{APP_ID}.png"


def _windows_icon() -> Path:
    return data_dir() / "saykey.ico"


def _picture(size: int, kind: str) -> bytes:
    from saykey.desktop.icons import draw_icon

    picture = io.BytesIO()
    draw_icon("active", size).save(picture, kind)
    return picture.getvalue()


def install_launcher() -> None:
    if sys.platform == "linux":
        for size in _ICON_SIZES:
            files.write(_themed_icon(size), _picture(size, "PNG"))
        command = for_desktop_entry(saykey_command("service", "start"))
        text = files.template(f"installers/{APP_ID}.desktop")
        files.write(_entry(), files.with_line(text, "Exec", command))
    elif sys.platform == "win32":
        # For the Start menu's shortcut, which install.ps1 makes, as that takes COM.
        files.write(_windows_icon(), _picture(256, "ICO"))


def remove_launcher() -> None:
    for path in (_entry(), _windows_icon(), *map(_themed_icon, _ICON_SIZES)):
        files.remove(path)
