"""Notices phrases that took far longer than usual, and guesses why."""

import logging
import statistics
import time
from collections import deque
from dataclasses import dataclass

log = logging.getLogger(__name__)

SLOW_FACTOR = 6
LOGGED_OVER_S = 5.0
_FEWEST_TO_JUDGE = 5
# A pass costs about as much as this much more audio would, whatever its length.
_FIXED_COST_S = 4.0


@dataclass(frozen=True)
class PhraseTiming:
    model: str
    threads: int
    audio_s: float
    # From asking to the answer; then the part of that spent in the pass, and its CPU time.
    total_s: float
    pass_s: float
    cpu_s: float
    was_loading: bool = False
    decoded_twice: bool = False
    on_gpu: bool = False

    @property
    def cost(self) -> float:
        return self.total_s / (self.audio_s + _FIXED_COST_S)

    @property
    def likely_cause(self) -> str:
        if self.pass_s < self.total_s / 2:
            return (
                "the model was loading" if self.was_loading else "it waited for other work or for the worker"
            )
        if self.decoded_twice:
            return "it had to be decoded a second time"
        if self.on_gpu:
            return "another program may be using the GPU"
        if self.cpu_s < self.pass_s * self.threads / 2:
            return "other programs had the CPU, or memory was swapped out"
        return "the CPU may be slowed by heat or power saving"


@dataclass(frozen=True)
class Wait:
    time: float
    timing: PhraseTiming
    slow: bool


class TimingMonitor:
    def __init__(self) -> None:
        self.slow_count = 0
        self.last_cause: str | None = None
        self.recent: deque[Wait] = deque(maxlen=50)

    def record(self, timing: PhraseTiming) -> None:
        costs = [wait.timing.cost for wait in self.recent if wait.timing.model == timing.model]
        slow = len(costs) >= _FEWEST_TO_JUDGE and timing.cost > SLOW_FACTOR * statistics.median(costs)
        if slow:
            self.slow_count += 1
            self.last_cause = timing.likely_cause
        if timing.total_s > LOGGED_OVER_S:
            log.warning(
                "a %.1f s phrase took %.1f s: %s", timing.audio_s, timing.total_s, timing.likely_cause
            )
        self.recent.append(Wait(time.time(), timing, slow))
