"""How short a window each model can take."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Window:
    # Shorter is faster, but accuracy falls, and one-word phrases come out doubled.
    shortest_s: float
    # Encoded silence after the speech.
    padding_s: float
    # Of the stored tail, one frame in `tail_stride` is kept, and counts as `tail_weight` frames in attention.
    tail_stride: int
    tail_weight: float


CAUTIOUS = Window(shortest_s=12, padding_s=2, tail_stride=4, tail_weight=2)

# Any other model starts from CAUTIOUS, and has to earn trust on this machine.
MEASURED = {
    "base": CAUTIOUS,
    "small": Window(shortest_s=10, padding_s=1, tail_stride=16, tail_weight=4),
}
