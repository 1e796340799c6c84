"""Tells a translation that went wrong from a whole one."""

from itertools import groupby
from operator import eq

from saykey.engines.translator.pieces import END, UNKNOWN, joined

# In tokens. No pair of languages differs by nearly this much, except in a very short sentence.
_LEAST_SHARE, _SHORT = 1 / 3, 10
_HARMLESS_REPEATS = 5


def fault_in(written: list[str], source: list[str]) -> str | None:
    """What is wrong with the tokens that a model wrote, in words that quote neither text."""
    *tokens, last = written or [""]
    if _repeated(written) > 2 * _repeated(source) + _HARMLESS_REPEATS:
        return "it kept repeating itself"
    if last != END:
        return "it did not come to an end"
    if not joined(tokens) or (len(source) > _SHORT and len(tokens) < _LEAST_SHARE * len(source)):
        return "it left most of it out"
    if tokens.count(UNKNOWN) != source.count(UNKNOWN):
        return "it lacks one of the characters"
    return None


def _repeated(tokens: list[str]) -> int:
    """The longest run of tokens that only say again, twice or more, what came just before them."""
    runs = (
        (period, len(list(run)))
        for period in range(1, len(tokens) // 3 + 1)
        for is_same, run in groupby(map(eq, tokens, tokens[period:]))
        if is_same
    )
    return max((length for period, length in runs if length >= 2 * period), default=0)
