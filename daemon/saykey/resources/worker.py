"""A worker process as the daemon sees it: requests, replies, and noticing that it died or hangs."""

import asyncio
import itertools
import logging
from collections.abc import Callable
from dataclasses import dataclass

from msgspec import Struct

from saykey.child import Child
from saykey.engines.cuda import cuda_environment
from saykey.engines.engine import Answer, AnyAnswer, AnyQuestion
from saykey.engines.interfaces import ModelError, Part
from saykey.errors import SaykeyError

log = logging.getLogger(__name__)

# A live worker answers a ping at once, even while it computes.
_PATIENCE_S = 8
# But not while it loads libraries or a model, which a busy disk or a virus scanner makes slow.
_FIRST_START_S, _LATER_START_S = 45, 7
_SLOWEST_LOAD_MB_PER_S = 50
_LONGEST_LOAD_S = 600
_ENVIRONMENT = {
    "HF_HUB_OFFLINE": "1",
    # numpy's threads would spin on the cores that the model needs.
    "OPENBLAS_NUM_THREADS": "1",
    "TOKENIZERS_PARALLELISM": "false",
}


class Load(Struct, tag=True):
    # Read every byte against its checksum, rather than compare sizes.
    verify: bool


class Park(Struct, tag=True):
    """Move the part from the GPU to RAM. Load brings it back."""


class Unload(Struct, tag=True):
    pass


class Abandon(Struct, tag=True):
    """Cuts short the request with the same id, which still gets its reply."""


class Failure(Struct, tag=True):
    message: str
    # Trying again in a new worker would not help.
    is_permanent: bool


Order = Load | Park | Unload | Abandon | AnyQuestion


class Request(Struct):
    id: int
    part: Part
    order: Order


class Reply(Struct):
    id: int
    result: AnyAnswer | Failure


class WorkerLost(SaykeyError):
    """The worker crashed, hung or failed in a way that a new one might not."""


class WorkerFailed(WorkerLost):
    """The worker reported the error itself, so it was not killed for lack of memory."""


@dataclass
class _Pending:
    part: Part
    reply: asyncio.Future[Answer]
    patience_s: int
    deadline: asyncio.TimerHandle


class Worker:
    def __init__(
        self, host: str, is_first: bool, on_start: Callable[[int], object], on_end: Callable[[], None]
    ) -> None:
        """`on_start` gets the process id. `on_end` is called before any request is failed."""
        self._name = f"the {host} worker"
        self._start_s = _FIRST_START_S if is_first else _LATER_START_S
        self._on_start = on_start
        self._on_end = on_end
        self._child = Child("saykey.resources.host", environment=cuda_environment() | _ENVIRONMENT)
        self._ids = itertools.count(1)
        self._pending: dict[int, _Pending] = {}
        self._end: SaykeyError | None = None
        self._reading = asyncio.create_task(self._read())

    @property
    def pid(self) -> int | None:
        return self._child.pid

    def request(self, part: Part, order: Order) -> asyncio.Future[Answer]:
        """The future is done only once the worker is, so never cancel it: see `abandon`."""
        loop = asyncio.get_running_loop()
        reply: asyncio.Future[Answer] = loop.create_future()
        # Whoever asked may have given up, and an error that nobody reads is no bug.
        reply.add_done_callback(asyncio.Future.exception)
        if self._end:
            reply.set_exception(self._end)
            return reply
        # A question's limit is about 30 times what the slowest one takes on two cores.
        patience_s, limit_s = _PATIENCE_S, max(60, part.memory_mb / 10)
        if isinstance(order, Load):
            patience_s += self._start_s + part.memory_mb // _SLOWEST_LOAD_MB_PER_S
            limit_s = _LONGEST_LOAD_S
        deadline = loop.call_later(limit_s, self._lose, WorkerLost(f"{self._name} never finished"))
        self._pending[number := next(self._ids)] = _Pending(part, reply, patience_s, deadline)
        self._set_watchdog()
        self._child.send(Request(number, part, order))
        return reply

    def abandon(self, reply: asyncio.Future[Answer]) -> None:
        for number, pending in self._pending.items():
            if pending.reply is reply:
                self._child.send(Request(number, pending.part, Abandon()))

    def stop(self) -> asyncio.Task[None]:
        """Kill it: it holds nothing that needs saving. The task is done once the process is gone."""
        self._finish(SaykeyError(f"{self._name.capitalize()} was put to sleep. Try again."))
        return self._reading

    async def _read(self) -> None:
        try:
            await self._child.start()
        except OSError as error:
            self._lose(WorkerLost(f"{self._name} could not be started ({error.strerror})"))
            return
        assert self._child.pid
        self._on_start(self._child.pid)
        async for reply in self._child.messages(Reply):
            self._on_reply(reply)
        how = "stopped answering" if self._child.hung else "ended unexpectedly"
        self._lose(WorkerLost(f"{self._name} {how}"))

    def _on_reply(self, reply: Reply) -> None:
        if isinstance(reply.result, Failure) and not reply.result.is_permanent:
            self._lose(WorkerFailed(f"{self._name} failed ({reply.result.message})"))
        elif pending := self._pending.pop(reply.id, None):
            pending.deadline.cancel()
            self._set_watchdog()
            if isinstance(reply.result, Failure):
                pending.reply.set_exception(ModelError(reply.result.message))
            else:
                pending.reply.set_result(reply.result)

    def _set_watchdog(self) -> None:
        self._child.patience_s = max((each.patience_s for each in self._pending.values()), default=None)
        self._child.watch(bool(self._pending))

    def _lose(self, error: WorkerLost) -> None:
        if not self._end:
            log.warning("%s", error)
            self._finish(error)

    def _finish(self, error: SaykeyError) -> None:
        if self._end:
            return
        self._end = error
        self._child.kill()
        self._on_end()
        while self._pending:
            _, pending = self._pending.popitem()
            pending.deadline.cancel()
            pending.reply.set_exception(error)
        self._set_watchdog()
