"""Where this system keeps fonts."""

import os
import subprocess
import sys
from functools import cache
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
    # The character is not named to fc-match, as other users can read a command line.
    code = ord(character)
    return [font for font, spans in _fallback_fonts() if any(code in span for span in spans)][:1]


@cache
def _fallback_fonts() -> list[tuple[FontFile, list[range]]]:
    command = (
        "fc-match",
        "--sort",
        "--format=%{index}\\t%{charset}\\t%{file}\\n",
        "sans-serif:scalable=true",
    )
    try:
        lines = os.fsdecode(subprocess.run(command, capture_output=True, timeout=5).stdout).splitlines()
        fields = (line.split("\t", 2) for line in lines)
        return [
            (FontFile(path, int(face)), list(map(_span, charset.split()))) for face, charset, path in fields
        ]
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return []


def _span(text: str) -> range:
    first, _, last = text.partition("-")
    return range(int(first, 16), int(last or first, 16) + 1)
