"""Asks fontconfig which font has a character."""

from functools import cache

from saykey import child
from saykey.desktop.screen import FontFile


def font_files(character: str) -> list[FontFile]:
    # The character is not named to fc-match, as other users can read a command line.
    code = ord(character)
    return [font for font, spans in _fallback_fonts() if any(code in span for span in spans)][:1]


@cache
def _fallback_fonts() -> list[tuple[FontFile, list[range]]]:
    layout = "--format=%{index}\\t%{charset}\\t%{file}\\n"
    listing = child.output_of("fc-match", "--sort", layout, "sans-serif:scalable=true") or ""
    rows = (line.split("\t", 2) for line in listing.splitlines())
    try:
        return [(FontFile(path, int(face)), list(map(_span, spans.split()))) for face, spans, path in rows]
    except ValueError:
        return []


def _span(text: str) -> range:
    first, _, last = text.partition("-")
    return range(int(first, 16), int(last or first, 16) + 1)
