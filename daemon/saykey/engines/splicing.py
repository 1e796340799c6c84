"""Fits words from another pass between those of the first."""

import re

from saykey.engines.engine import Word

# Word times are rough, so a word this near the edge of a gap may be its neighbour over again.
_EDGE_S = 0.6


def spliced(before: list[Word], found: list[Word], after: list[Word]) -> list[Word]:
    """`found`, without words that repeat its neighbours, and with no full stop if the sentence goes on."""
    if before:
        near = sum(word.start < before[-1].end + _EDGE_S for word in found)
        found = found[_repeated(_bare(before), _bare(found), near) :]
    if after:
        near = sum(word.end > after[0].start - _EDGE_S for word in found)
        found = found[: len(found) - _repeated(_bare(after)[::-1], _bare(found)[::-1], near)]
    if found and after and after[0].text.islower():
        return [*found[:-1], Word(found[-1].text.rstrip("."), found[-1].start, found[-1].end)]
    return found


def _repeated(known: list[str], found: list[str], near: int) -> int:
    """How many of the first `near` words of `found` are the ones that `known` ends with."""
    count = next((count for count in range(near, 0, -1) if known[-count:] == found[:count]), 0)
    # "Five five" and "one two one two" were most likely said so.
    repeats_itself = any(found[:length] == found[length : 2 * length] for length in (1, count))
    return 0 if repeats_itself else count


def _bare(words: list[Word]) -> list[str]:
    return [re.sub(r"\W", "", word.text.casefold()) for word in words]
