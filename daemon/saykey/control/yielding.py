"""The models, for work that must not make a dictation wait."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TypeVar

from saykey.engines.engine import A, Question
from saykey.engines.interfaces import Part
from saykey.events import Changed, Events, first_of
from saykey.resources.fair_lock import Priority
from saykey.resources.scheduler import Resources

T = TypeVar("T")


class Yielding:
    """Stands in for `Resources`. While a dictation is under way it asks nothing of any model.

    A dictation's priority is not enough: it would still wait for the pass that is running, and its previews
    would never find the lane free. So that pass is abandoned, and asked for again afterwards.
    """

    def __init__(self, resources: Resources, events: Events, is_dictating: Callable[[], bool]) -> None:
        self._resources = resources
        self._events = events
        self._is_dictating = is_dictating

    def __getattr__(self, name: str) -> Any:
        return getattr(self._resources, name)

    async def run(self, part: Part, question: Question[A], priority: Priority = Priority.NORMAL) -> A:
        return await self._between_dictations(lambda: self._resources.run(part, question, priority))

    async def wake(self, parts: Sequence[Part]) -> None:
        await self._between_dictations(lambda: self._resources.wake(parts))

    async def _between_dictations(self, work: Callable[[], Awaitable[T]]) -> T:
        while True:
            await self._until(dictating=False)
            attempt = asyncio.ensure_future(work())
            await first_of(attempt, self._until(dictating=True))
            if not attempt.cancelled():
                return attempt.result()

    async def _until(self, dictating: bool) -> None:
        changed = asyncio.Event()
        unsubscribe = self._events.subscribe(Changed, lambda _: changed.set())
        try:
            while self._is_dictating() != dictating:
                await changed.wait()
                changed.clear()
        finally:
            unsubscribe()
