"""The phrases of one dictation that are ready to be typed, and the lulls between them."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable

from saykey.dictation.delivery import DictatedPhrase
from saykey.transcription.events import Lull

Item = DictatedPhrase | Lull

# After a crash, a batch that was being typed is offered again whole.
_MAX_BATCH = 8


class Backlog:
    def __init__(self) -> None:
        # None marks the end.
        self._queue: asyncio.Queue[Item | None] = asyncio.Queue()

    def put(self, item: Item) -> None:
        self._queue.put_nowait(item)

    def end(self) -> None:
        self._queue.put_nowait(None)

    async def batches(self, wait_for_keys: Callable[[], Awaitable[bool]]) -> AsyncIterator[list[Item]]:
        """One item at a time. Those that had to wait for a key come together, as each paste takes a while."""
        while first := await self._queue.get():
            batch = [first]
            for item in self._queued() if await wait_for_keys() else ():
                # A lull stays with the phrase that it follows.
                if isinstance(item, DictatedPhrase) and len(batch) >= _MAX_BATCH:
                    yield batch
                    batch = []
                batch.append(item)
            yield batch

    def _queued(self) -> list[Item]:
        items = [self._queue.get_nowait() for _ in range(self._queue.qsize())]
        if None in items:
            self.end()
        return [item for item in items if item]
