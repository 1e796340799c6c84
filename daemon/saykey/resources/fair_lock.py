"""A lock that serves in order of arrival."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class FairLock:
    def __init__(self) -> None:
        self.locked = False
        self._urgent: deque[asyncio.Future[None]] = deque()
        self._ordinary: deque[asyncio.Future[None]] = deque()

    @asynccontextmanager
    async def turn(self, urgent: bool = False) -> AsyncIterator[None]:
        """Urgent callers go before the others, and in order among themselves."""
        if self.locked:
            await self._wait(self._urgent if urgent else self._ordinary)
        self.locked = True
        try:
            yield
        finally:
            self._hand_over()

    async def _wait(self, queue: deque[asyncio.Future[None]]) -> None:
        granted = asyncio.get_running_loop().create_future()
        queue.append(granted)
        try:
            await granted
        except asyncio.CancelledError:
            if not granted.cancelled():
                self._hand_over()
            elif granted in queue:
                queue.remove(granted)
            raise

    def _hand_over(self) -> None:
        # It stays locked on the way, so a newcomer can't slip in.
        while queue := self._urgent or self._ordinary:
            if not (granted := queue.popleft()).cancelled():
                granted.set_result(None)
                return
        self.locked = False
