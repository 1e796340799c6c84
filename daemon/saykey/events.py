"""How a part tells whoever cares that something happened, without knowing who that is."""

import asyncio
import logging
import traceback
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from saykey.errors import SaykeyError

log = logging.getLogger(__name__)

E = TypeVar("E")


@dataclass(frozen=True)
class Notice:
    """Something that the user should read. It never quotes dictated text."""

    summary: str
    body: str = ""


@dataclass(frozen=True)
class Changed:
    """Something that the status shows may be different now."""


@dataclass(frozen=True, repr=False)
class WordTaught:
    """The user said to add it to the vocabulary."""

    word: str


class Events:
    def __init__(self) -> None:
        self._subscribers: dict[type, dict[object, Callable[[Any], object]]] = {}

    def subscribe(self, kind: type[E], subscriber: Callable[[E], object]) -> Callable[[], None]:
        """Returns a function that unsubscribes."""
        subscribers, key = self._subscribers.setdefault(kind, {}), object()
        subscribers[key] = subscriber

        def unsubscribe() -> None:
            subscribers.pop(key, None)

        return unsubscribe

    def is_wanted(self, kind: type) -> bool:
        return bool(self._subscribers.get(kind))

    def publish(self, event: object) -> None:
        """A subscriber that raises harms neither the publisher nor the other subscribers."""
        for subscriber in list(self._subscribers.get(type(event), {}).values()):
            try:
                subscriber(event)
            except Exception as error:
                log_bug(error)

    def notify(self, summary: str, body: str = "") -> None:
        self.publish(Notice(summary, body))

    def changed(self) -> None:
        self.publish(Changed())


class Background:
    """Work that nobody waits for. Its SaykeyError becomes a notice."""

    def __init__(self, events: Events) -> None:
        self._events = events
        self._tasks: set[asyncio.Task[None]] = set()

    def start(self, work: Coroutine[Any, Any, None]) -> None:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._on_done)

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _on_done(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if isinstance(error := None if task.cancelled() else task.exception(), SaykeyError):
            self._events.notify("Saykey", str(error))
        elif error:
            log_bug(error)


async def first_of(*work: Awaitable[object]) -> None:
    """Wait until one of them ends, and cancel the rest. If it failed, that is raised."""
    tasks = [asyncio.ensure_future(each) for each in work]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in done:
            task.result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def within(seconds: float | None, work: Awaitable[E]) -> E | None:
    """Its result, or None if it took too long and was cancelled."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            return await work
    return None


def post_to(loop: asyncio.AbstractEventLoop, callback: Callable[..., object], *arguments: object) -> None:
    """From another thread, runs `callback` on the loop, unless that has closed."""
    with suppress(RuntimeError):
        loop.call_soon_threadsafe(callback, *arguments)


def explained(error: Exception) -> SaykeyError:
    """An error that the user may read. Any other is a bug, and is logged."""
    if isinstance(error, SaykeyError):
        return error
    log_bug(error)
    return SaykeyError("Saykey's log says what failed.")


def log_bug(error: BaseException) -> None:
    """Where it happened, but not its message, which may quote dictated text."""
    for inner in error.exceptions if isinstance(error, BaseExceptionGroup) else ():
        log_bug(inner)
    log.error("%s in\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
