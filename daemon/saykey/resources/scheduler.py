"""The sleep scheduler: the only way to a model, and what gives the memory back."""

import asyncio
import logging
import math
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Coroutine, Hashable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, Generic, Literal, Protocol, TypeVar

from saykey.errors import SaykeyError
from saykey.resources.fair_lock import FairLock
from saykey.settings.schema import SleepSettings

log = logging.getLogger(__name__)

Power = Literal["sleep", "loading", "active"]


class Part(Hashable, Protocol):
    @property
    def memory_mb(self) -> int: ...

    @property
    def on_gpu(self) -> bool: ...


class PartHolder(Protocol):
    pid: int

    async def load(self, part: Any, /) -> None: ...
    async def unload(self, part: Any, /) -> None: ...
    async def park(self, part: Any, /) -> None: ...
    async def close(self) -> None: ...


W = TypeVar("W", bound=PartHolder)
T = TypeVar("T")


class Turn(Enum):
    IN_ORDER = auto()
    NEXT = auto()  # a hotkey dictation's final
    IF_FREE = auto()  # a preview: it raises Busy rather than queue
    NONE = auto()  # voice detection, which runs beside the passes


class Busy(Exception):
    """Someone else has the turn."""


@dataclass
class _Awake(Generic[W]):
    """One worker's life. What is loaded dies with it."""

    worker: W
    # The least recently used first.
    loaded: list[Part] = field(default_factory=list)
    parked: set[Part] = field(default_factory=set)
    load_locks: dict[Part, asyncio.Lock] = field(default_factory=lambda: defaultdict(asyncio.Lock))


class Resources(Generic[W]):
    def __init__(
        self,
        start_worker: Callable[[Callable[[], None]], Awaitable[W]],
        timing: SleepSettings,
        on_power: Callable[[Power], None] = lambda _: None,
    ) -> None:
        """`start_worker` is given a function to call when that worker ends."""
        self.power: Power = "sleep"
        # Models that are not in use stay loaded while all fit in this.
        self.memory_budget_mb = math.inf
        self.unified_memory = False
        self._start_worker = start_worker
        self._timing = timing
        self._on_power = on_power
        self._loop = asyncio.get_running_loop()
        self._lock = FairLock()
        self._start_lock = asyncio.Lock()
        self._awake: _Awake[W] | None = None
        self._loads = 0
        self._users = 0
        self._unused = asyncio.Event()
        self._unused.set()
        self._parts_in_use: Counter[Part] = Counter()
        self._last_use = self._loop.time()
        self._deadline: asyncio.TimerHandle | None = None
        self._chores: set[asyncio.Task[Any]] = set()

    @property
    def worker_pid(self) -> int | None:
        return self._awake.worker.pid if self._awake else None

    def set_timing(self, timing: SleepSettings) -> None:
        self._timing = timing
        self._plan_sleep()

    async def run(
        self, parts: Sequence[Part], fn: Callable[[W], Awaitable[T]], turn: Turn = Turn.IN_ORDER
    ) -> T:
        """Wake `parts`, wait for the turn, and give `fn` the worker."""
        with self.using(parts):
            worker = await self._ready(parts)
            if turn is Turn.NONE:
                return await fn(worker)
            if turn is Turn.IF_FREE and self._lock.locked:
                raise Busy
            async with self._lock.turn(urgent=turn is Turn.NEXT):
                # The worker may have died during the wait.
                return await fn(await self._ready(parts))

    async def wake(self, parts: Sequence[Part]) -> None:
        with self.using(parts):
            await self._ready(parts)

    @contextmanager
    def using(self, parts: Sequence[Part]) -> Iterator[None]:
        """Meanwhile nothing sleeps, and `parts` are not unloaded."""
        self._users += 1
        self._unused.clear()
        self._parts_in_use += Counter(parts)
        try:
            yield
        finally:
            self._users -= 1
            self._parts_in_use -= Counter(parts)
            if not self._users:
                self._unused.set()
            self.touch()

    def touch(self) -> None:
        self._last_use = self._loop.time()
        if self._deadline is None or self._deadline.when() > self._next_deadline():
            self._plan_sleep()

    async def sleep(self, patience_s: float = 0) -> bool:
        """End the worker once the work in flight is done. False if that takes longer than `patience_s`."""
        with suppress(TimeoutError):
            async with asyncio.timeout(patience_s):
                while self._users:
                    await self._unused.wait()
        if self._users:
            return False
        await self.shut_down()
        return True

    async def shut_down(self) -> None:
        """End the worker now, whatever it is doing."""
        if awake := self._awake:
            self._forget(awake)
            await awake.worker.close()

    async def _ready(self, parts: Sequence[Part]) -> W:
        awake = self._awake
        if awake is None or any(part not in awake.loaded or part in awake.parked for part in parts):
            # Shielded: a caller that gives up must not leave a load half accounted for.
            awake = await asyncio.shield(self._chore(self._bring_up(parts)))
        awake.loaded.sort(key=lambda part: part in parts)
        return awake.worker

    async def _bring_up(self, parts: Sequence[Part]) -> _Awake[W]:
        self._loads += 1
        self._announce()
        try:
            with self.using(parts):
                awake = await self._started()
                for part in parts:
                    await self._load(awake, part)
                return awake
        finally:
            self._loads -= 1
            self._announce()

    async def _started(self) -> _Awake[W]:
        async with self._start_lock:
            if self._awake is None:
                worker = await self._start_worker(lambda: self._forget(awake))
                self._awake = awake = _Awake(worker)
            return self._awake

    async def _load(self, awake: _Awake[W], part: Part) -> None:
        async with awake.load_locks[part]:
            if part in awake.loaded and part not in awake.parked:
                return
            await self._make_room(awake, part)
            await awake.worker.load(part)
            awake.parked.discard(part)
            if part not in awake.loaded:
                awake.loaded.append(part)

    async def _make_room(self, awake: _Awake[W], newcomer: Part) -> None:
        for part in list(awake.loaded):
            if sum(each.memory_mb for each in {*awake.loaded, newcomer}) <= self.memory_budget_mb:
                return
            if part in awake.loaded and not self._parts_in_use[part]:
                awake.loaded.remove(part)
                awake.parked.discard(part)
                await awake.worker.unload(part)

    def _forget(self, awake: _Awake[W]) -> None:
        if self._awake is awake:
            self._awake = None
            self._plan_sleep()
            self._announce()

    def _announce(self) -> None:
        power: Power = "sleep"
        if self._loads:
            power = "loading"
        elif self._awake and set(self._awake.loaded) - self._awake.parked:
            power = "active"
        if power != self.power:
            self.power = power
            log.info("power: %s", power)
            self._on_power(power)

    def _parkable(self) -> list[Part]:
        if self._awake is None or self.unified_memory:
            return []
        return [part for part in self._awake.loaded if part.on_gpu and part not in self._awake.parked]

    def _next_deadline(self) -> float:
        return self._last_use + min(
            self._timing.deep_s, self._timing.idle_s if self._parkable() else math.inf
        )

    def _plan_sleep(self) -> None:
        if self._deadline:
            self._deadline.cancel()
            self._deadline = None
        if self._awake and not self._users and math.isfinite(when := self._next_deadline()):
            self._deadline = self._loop.call_at(when, self._on_deadline, self._last_use)

    def _on_deadline(self, last_use: float) -> None:
        self._deadline = None
        if (awake := self._awake) is None or self._users:
            return
        if last_use == self._last_use:
            parkable = self._parkable()
            if not parkable or self._timing.deep_s <= self._timing.idle_s:
                self._forget(awake)
                self._chore(awake.worker.close())
                return
            for part in parkable:
                awake.parked.add(part)
                self._chore(awake.worker.park(part))
            self._announce()
        self._plan_sleep()

    def _chore(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        def finished(task: asyncio.Task[T]) -> None:
            self._chores.discard(task)
            # A SaykeyError is for whoever asked to report, if they still care.
            if not task.cancelled() and (error := task.exception()) and not isinstance(error, SaykeyError):
                log.error("the sleep scheduler failed", exc_info=error)

        task = asyncio.create_task(work)
        self._chores.add(task)
        task.add_done_callback(finished)
        return task
