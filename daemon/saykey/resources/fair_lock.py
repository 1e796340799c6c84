"""A lock that serves by priority, and then in order of arrival."""

import asyncio
from collections import deque
from enum import Enum, auto


class Priority(Enum):
    # For a dictation by hotkey, which the user is waiting for.
    HIGH = auto()
    NORMAL = auto()
    # Not worth waiting for: it raises Busy rather than queue.
    IF_FREE = auto()
    # As NORMAL, but it stands back for a dictation: see `Resources.urgent`.
    BACKGROUND = auto()


class Busy(Exception):
    """Someone else has the turn."""


class FairLock:
    def __init__(self) -> None:
        self._locked = False
        self._high: deque[asyncio.Future[None]] = deque()
        self._normal: deque[asyncio.Future[None]] = deque()

    async def acquire(self, priority: Priority) -> None:
        if not self._locked:
            self._locked = True
            return
        if priority is Priority.IF_FREE:
            raise Busy
        granted = asyncio.get_running_loop().create_future()
        (self._high if priority is Priority.HIGH else self._normal).append(granted)
        try:
            await granted
        except asyncio.CancelledError:
            if not granted.cancelled():
                self.release()
            raise

    def release(self) -> None:
        # It stays locked while it is handed over, so a newcomer can't jump the queue.
        while queue := self._high or self._normal:
            if not (granted := queue.popleft()).cancelled():
                granted.set_result(None)
                return
        self._locked = False
