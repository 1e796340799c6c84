"""Picks, from an earlier pass's tokens, the ones worth checking in the next step."""

from collections.abc import Sequence

# A step over 32 tokens costs about as much as two over one.
LONGEST_GUESS = 32
_GUESS_AFTER_A_MISS = 12
# How far a draft's position may have drifted from the output's.
_DRIFT = 8


def next_guess(draft: Sequence[int], output: Sequence[int]) -> list[int]:
    """What follows in `draft` after the place that looks most like the end of `output`."""
    here = len(output)
    if list(draft[:here]) == list(output):
        return list(draft[here : here + LONGEST_GUESS])
    places = sorted(range(max(1, here - _DRIFT), min(len(draft), here + _DRIFT)), key=lambda p: abs(p - here))
    for length in (2, 1):
        for place in places:
            if place >= length and list(draft[place - length : place]) == list(output[-length:]):
                return list(draft[place : place + (LONGEST_GUESS if length == 2 else _GUESS_AFTER_A_MISS)])
    # Most often one token took the place of another.
    return list(draft[here : here + _GUESS_AFTER_A_MISS])
