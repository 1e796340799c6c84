"""Where this system keeps fonts."""

import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

# The interface font, then Chinese, Japanese, Korean, Indic, Thai and the rest.
_WINDOWS = (
    *("segoeui.ttf", "msyh.ttc", "YuGothM.ttc", "msjh.ttc", "malgun.ttf", "Nirmala.ttf", "Nirmala.ttc"),
    *("LeelawUI.ttf", "ebrima.ttf", "mmrtext.ttf", "himalaya.ttf", "seguisym.ttf", "arial.ttf", "tahoma.ttf"),
)
_MACOS = (
    *("SFNS.ttf", "Helvetica.ttc", "Hiragino Sans GB.ttc", "ヒラギノ角ゴシック W3.ttc"),
    *("AppleSDGothicNeo.ttc", "GeezaPro.ttc", "Kohinoor.ttc", "Supplemental/Arial Unicode.ttf"),
)


class FontFile(NamedTuple):
    path: str
    # Which face of a collection.
    face: int = 0


def font_files(character: str) -> list[FontFile]:
    """Those that may have it, best first. Some may not exist."""
    if sys.platform == "win32":
        folder = Path(os.environ.get("SYSTEMROOT", "C:/Windows"), "Fonts")
        return [FontFile(str(folder / name)) for name in _WINDOWS]
    if sys.platform == "darwin":
        return [FontFile(f"/System/Library/Fonts/{name}") for name in _MACOS]
    return _ask_fontconfig(character)


def _ask_fontconfig(character: str) -> list[FontFile]:
    command = (
        "fc-match",
        "--format=%{index} %{file}",
        f"sans-serif:scalable=true:charset={ord(character):x}",
    )
    try:
        face, path = os.fsdecode(subprocess.run(command, capture_output=True, timeout=5).stdout).split(" ", 1)
        return [FontFile(path, int(face))]
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return []
