"""Word lists, made by tools/make_common_words.py and tools/make_spellings.py. NOTICE gives their sources."""

import zlib
from bisect import bisect_left
from functools import cache
from importlib.resources import files

_FOLDER = files(__name__)


def look_up(name: str, word: str) -> str | None:
    """What follows the word on its line of that list, which may be nothing. None if it has no line."""
    lines = _lines(name)

    def line_at(offset: int) -> bytes:
        return lines[lines.rfind(b"\n", 0, offset) + 1 : lines.find(b"\n", offset)]

    key = word.encode(errors="replace")
    found, _, rest = line_at(bisect_left(range(len(lines) - 1), key, key=line_at)).partition(b" ")
    return rest.decode() if found == key else None


@cache
def _lines(name: str) -> bytes:
    """Sorted, and searched as they are: a set would take ten times the memory, and too long to build."""
    return zlib.decompress((_FOLDER / f"{name}.txt.gz").read_bytes(), wbits=16 + zlib.MAX_WBITS)
