"""The scheduler: the only way to run a model. It loads models on demand, and unloads them when idle."""

import asyncio
import logging
import math
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from typing import Literal, TypeVar, cast

from msgspec.structs import replace

from saykey.engines.cuda import GpuProblem
from saykey.engines.engine import A, Answer, Question
from saykey.engines.interfaces import Part
from saykey.errors import SaykeyError
from saykey.events import Events, first_of
from saykey.resources.fair_lock import FairLock, Priority
from saykey.resources.hardware import Hardware
from saykey.resources.limits import apply_limits
from saykey.resources.worker import Load, Order, Park, Unload, Worker, WorkerFailed, WorkerLost
from saykey.settings.schema import NEVER, Settings, SleepSettings

log = logging.getLogger(__name__)

T = TypeVar("T")
Power = Literal["sleep", "loading", "active"]

ATTEMPTS = 3
# The share of the machine's RAM in which parts may stay loaded while they are not in use.
_BUDGET_SHARE = 0.25


@dataclass(frozen=True)
class PowerChanged:
    power: Power


@dataclass(frozen=True)
class GpuFailed:
    """From now on, parts that are meant for the GPU run on the CPU."""


class Resources:
    """A part whose `memory_mb` is 0 is too small to count, in the budget and in `power`."""

    def __init__(
        self, settings: Settings, hardware: Hardware, events: Events, worker: Callable[..., Worker] = Worker
    ) -> None:
        self.hardware = hardware
        self.power: Power = "sleep"
        self.gpu_failure: GpuProblem | None = None
        self._events = events
        self._new_worker = worker
        self._loop = asyncio.get_running_loop()
        self._workers: dict[str, Worker] = {}
        self._stopping: set[asyncio.Task[None]] = set()
        self._has_started = self._closed = False
        self._lanes: dict[str, FairLock] = defaultdict(FairLock)
        # The least recently used first.
        self._loaded: list[Part] = []
        self._loading: dict[Part, asyncio.Future[Answer]] = {}
        self._parked: set[Part] = set()
        self._verified: set[str] = set()
        self._noticed: set[str] = set()
        self._in_use: Counter[Part] = Counter()
        self._unused = asyncio.Event()
        self._urgent = 0
        self._is_urgent, self._is_calm = asyncio.Event(), asyncio.Event()
        self._last_use = self._loop.time()
        self._deadline: asyncio.TimerHandle | None = None
        self.configure(settings)

    @property
    def worker_pids(self) -> list[int]:
        return [worker.pid for worker in self._workers.values() if worker.pid]

    def pid_of(self, host: str) -> int | None:
        return self._workers[host].pid if host in self._workers else None

    def configure(self, settings: Settings) -> None:
        self._timing, self._limits = settings.sleep, settings.limits
        self.budget_mb = settings.limits.ram_mb or self.hardware.ram_mb * _BUDGET_SHARE
        for pid in self.worker_pids:
            self._limit(pid)
        self._plan_sleep()

    async def run(self, part: Part, question: Question[A], priority: Priority = Priority.NORMAL) -> A:
        """Load `part` if need be, wait for the turn in its lane, and ask. A lost worker is replaced."""
        if priority is Priority.BACKGROUND:
            return await self._in_background(lambda: self.run(part, question))
        with self.using([part]):
            if priority is Priority.IF_FREE:
                return await self._ask(part, question, priority)
            return await _retrying(lambda: self._ask(part, question, priority))

    async def wake(self, parts: Sequence[Part], priority: Priority = Priority.NORMAL) -> None:
        async def load_all() -> None:
            await asyncio.gather(*map(self._ready, parts))

        if priority is Priority.BACKGROUND:
            await self._in_background(lambda: self.wake(parts))
            return
        with self.using(parts):
            await _retrying(load_all)

    @contextmanager
    def using(self, parts: Sequence[Part]) -> Iterator[None]:
        """Meanwhile nothing sleeps, and `parts` are not unloaded."""
        self._in_use.update(parts)
        self._plan_sleep()
        try:
            yield
        finally:
            self._in_use -= Counter(parts)
            self._note_use()

    @contextmanager
    def urgent(self) -> Iterator[None]:
        """Meanwhile BACKGROUND work waits. Any that is running is abandoned, and asked for again later.

        Going next would not be enough for a dictation: it would still wait for the pass that is running,
        and its previews would never find the lane free.
        """
        self._urgent += 1
        self._is_calm.clear()
        self._is_urgent.set()
        try:
            yield
        finally:
            self._urgent -= 1
            if not self._urgent:
                self._is_urgent.clear()
                self._is_calm.set()

    async def until_calm(self) -> None:
        while self._urgent:
            await self._is_calm.wait()

    async def sleep(self, patience_s: float = 0) -> bool:
        """End the workers once the work in flight is done. False if that takes longer than `patience_s`."""
        with suppress(TimeoutError):
            async with asyncio.timeout(patience_s):
                while self._is_in_use:
                    self._unused.clear()
                    await self._unused.wait()
        if self._is_in_use:
            return False
        await self.sleep_now()
        return True

    async def sleep_now(self) -> None:
        """End the workers whatever they are doing. That work fails, and is not tried again."""
        self._stop_workers()
        if self._stopping:
            await asyncio.wait(self._stopping)

    async def close(self) -> None:
        self._closed = True
        await self.sleep_now()

    async def _in_background(self, work: Callable[[], Awaitable[T]]) -> T:
        while True:
            await self.until_calm()
            await first_of(attempt := asyncio.ensure_future(work()), self._is_urgent.wait())
            if not attempt.cancelled():
                return attempt.result()

    async def _ask(self, part: Part, question: Question[A], priority: Priority) -> A:
        await self._ready(part)
        lane = self._lanes[part.lane]
        await lane.acquire(priority)
        try:
            # The worker may have died during the wait.
            part = await self._ready(part)
        except BaseException:
            lane.release()
            raise
        worker = self._workers[part.host]
        reply = self._request(part, cast(Order, question))
        # The turn ends when the worker has answered, even if the caller has gone by then.
        reply.add_done_callback(lambda _: lane.release())
        try:
            return cast(A, await asyncio.shield(reply))
        except asyncio.CancelledError:
            worker.abandon(reply)
            raise

    async def _ready(self, wanted: Part) -> Part:
        """Loads the part if need be. Returns it, or its CPU version if the GPU has failed."""
        while (part := self._on_working_device(wanted)) not in self._loaded or part in self._parked:
            # Not awaited itself: a caller that gives up must not cancel the load for the others.
            await asyncio.wait([loading := self._loading.get(part) or self._load(part)])
            loading.result()
        self._loaded.remove(part)
        self._loaded.append(part)
        return part

    def _on_working_device(self, part: Part) -> Part:
        if part.on_gpu and self.gpu_failure:
            return replace(part, device="cpu", compute_type="int8", beam_size=1)
        return part

    def _load(self, part: Part) -> asyncio.Future[Answer]:
        def on_reply(reply: asyncio.Future[Answer]) -> None:
            # If its worker has ended, it is forgotten already.
            if self._loading.get(part) is reply:
                del self._loading[part]
                if not reply.exception():
                    self._verified.add(part.path)
                    self._parked.discard(part)
                    self._loaded = [*(each for each in self._loaded if each != part), part]
                self._update_power()
                self._note_use()

        self._make_room(part)
        if part.host not in self._workers:
            self._start_worker(part.host)
        reply = self._loading[part] = self._request(part, Load(verify=part.path not in self._verified))
        reply.add_done_callback(on_reply)
        self._update_power()
        return reply

    def _make_room(self, newcomer: Part) -> None:
        needed = {*map(self._on_working_device, self._in_use), *self._loading}
        for part in [each for each in self._loaded if each.memory_mb and each not in needed]:
            if sum(each.memory_mb for each in {*self._loaded, *self._loading, newcomer}) <= self.budget_mb:
                return
            self._loaded.remove(part)
            self._parked.discard(part)
            self._request(part, Unload())

    def _request(self, part: Part, order: Order) -> asyncio.Future[Answer]:
        def on_reply(reply: asyncio.Future[Answer]) -> None:
            if not (error := reply.exception()):
                self.notice(reply.result().notice)
            elif isinstance(error, WorkerLost):
                # The cause may be a damaged file of the right size.
                self._verified.clear()
                if part.on_gpu and not self.gpu_failure:
                    self._give_up_gpu(error)

        reply = self._workers[part.host].request(part, order)
        reply.add_done_callback(on_reply)
        return reply

    def _give_up_gpu(self, cause: WorkerLost) -> None:
        fix = "free the GPU's memory or choose a smaller model, and start Saykey again"
        self.gpu_failure = GpuProblem(f"on it {cause}", fix)
        self.notice(f"Using the CPU until the next start, since on the GPU {cause}. To go back to it, {fix}.")
        self._events.publish(GpuFailed())

    def notice(self, message: str) -> None:
        """Tell the user, unless they have been told the same before."""
        if message and message not in self._noticed:
            self._noticed.add(message)
            self._events.notify("Speech engine", message)

    def _start_worker(self, host: str) -> None:
        def on_end() -> None:
            del self._workers[host]
            self._loaded = [part for part in self._loaded if part.host != host]
            self._loading = {part: reply for part, reply in self._loading.items() if part.host != host}
            self._parked.intersection_update(self._loaded)
            self._update_power()
            self._note_use()

        if self._closed:
            raise SaykeyError("Saykey is ending.")
        self._workers[host] = self._new_worker(host, not self._has_started, self._limit, on_end)
        self._has_started = True

    def _limit(self, pid: int) -> None:
        apply_limits(pid, self._limits, self.hardware)
        self._events.changed()

    def _stop_workers(self) -> None:
        for worker in list(self._workers.values()):
            self._stopping.add(stopping := worker.stop())
            stopping.add_done_callback(self._stopping.discard)

    def _update_power(self) -> None:
        power: Power = "sleep"
        if any(part.memory_mb for part in self._loading):
            power = "loading"
        elif any(part.memory_mb and part not in self._parked for part in self._loaded):
            power = "active"
        if power != self.power:
            self.power = power
            log.info("power: %s", power)
            self._events.publish(PowerChanged(power))
        self._events.changed()

    @property
    def _is_in_use(self) -> bool:
        return bool(self._in_use or self._loading)

    def _note_use(self) -> None:
        if not self._is_in_use:
            self._last_use = self._loop.time()
            self._unused.set()
            self._plan_sleep()

    def _plan_sleep(self) -> None:
        if self._deadline:
            self._deadline.cancel()
            self._deadline = None
        if self._is_in_use or not self._workers:
            return
        idle_s = self._timing.idle_s if self._parkable() else math.inf
        if idle_s < self._timing.deep_s:
            self._deadline = self._loop.call_at(self._last_use + idle_s, self._park)
        elif math.isfinite(self._timing.deep_s):
            self._deadline = self._loop.call_at(self._last_use + self._timing.deep_s, self._stop_workers)

    def _parkable(self) -> list[Part]:
        if self.hardware.unified_memory:
            return []
        return [part for part in self._loaded if part.on_gpu and part not in self._parked]

    def _park(self) -> None:
        for part in self._parkable():
            self._parked.add(part)
            self._request(part, Park())
        self._update_power()
        self._plan_sleep()


async def _retrying(work: Callable[[], Awaitable[T]]) -> T:
    for _ in range(ATTEMPTS):
        try:
            return await work()
        except WorkerLost as error:
            cause = error
    way_out = (
        "Run `saykey doctor`."
        if isinstance(cause, WorkerFailed)
        else "Memory may be short; try a smaller model."
    )
    raise SaykeyError(f"Gave up after {ATTEMPTS} tries: {cause}. {way_out}")


@asynccontextmanager
async def own_resources(settings: Settings, hardware: Hardware, events: Events) -> AsyncIterator[Resources]:
    """For a command that needs no daemon. They never sleep, and keep only the part that is in use."""
    resources = Resources(replace(settings, sleep=SleepSettings(NEVER, NEVER)), hardware, events)
    resources.budget_mb = 0
    try:
        yield resources
    finally:
        await resources.close()
