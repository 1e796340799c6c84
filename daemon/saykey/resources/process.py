"""The daemon's end of one worker process: requests, replies, and noticing that it died or hangs."""

import asyncio
import itertools
import logging
import os
from collections.abc import Callable
from contextlib import suppress

import msgspec

from saykey.engines import messages as m
from saykey.engines.cuda import cuda_environment
from saykey.errors import SaykeyError
from saykey.resources.interpreter import direct_interpreter

log = logging.getLogger(__name__)

# A live worker answers a ping at once, even during a pass.
UNANSWERED_PINGS = 8
# But not before its libraries have loaded, which a busy disk or a virus scanner makes slow.
_PINGS_TO_START_FIRST, _PINGS_TO_START_AGAIN = 45, 7
_LONGEST_REQUEST_S = 600
_ENVIRONMENT = {
    # ONNX Runtime otherwise reports its use to Microsoft.
    "ORT_DISABLE_TELEMETRY": "1",
    "HF_HUB_OFFLINE": "1",
    # numpy's threads would spin on the cores that the model needs.
    "OPENBLAS_NUM_THREADS": "1",
    "TOKENIZERS_PARALLELISM": "false",
}


class WorkerLost(SaykeyError):
    """The worker crashed, hung or failed in a way that a new one might not."""


class WorkerProcess:
    def __init__(
        self, process: asyncio.subprocess.Process, on_exit: Callable[[], None], is_first: bool
    ) -> None:
        assert process.stdin and process.stdout
        self.pid = process.pid
        self._process = process
        self._requests, self._replies = process.stdin, process.stdout
        self._on_exit = on_exit
        self._numbers = itertools.count(1)
        self._waiting: dict[int, asyncio.Future[m.Answer]] = {}
        self._patience: dict[int, int] = {}
        self._unanswered_pings = -(_PINGS_TO_START_FIRST if is_first else _PINGS_TO_START_AGAIN)
        self._watchdog: asyncio.TimerHandle | None = None
        self._end: str | None = None
        self._reader = asyncio.create_task(self._read())

    @classmethod
    async def start(cls, on_exit: Callable[[], None], is_first: bool) -> "WorkerProcess":
        python, python_environment = direct_interpreter()
        try:
            process = await asyncio.create_subprocess_exec(
                *(python, "-P", "-m", "saykey.resources.worker"),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                env=os.environ | python_environment | cuda_environment() | _ENVIRONMENT,
                limit=1 << 20,
            )
        except OSError as error:
            raise WorkerLost(f"the speech worker could not be started ({error.strerror})") from error
        return cls(process, on_exit, is_first)

    async def ask(
        self, ask: m.Ask, pcm: bytes = b"", patience: int = 0, limit_s: float | None = None
    ) -> m.Answer:
        """`patience` is how many more pings may go unanswered meanwhile. Cancelling abandons the work."""
        if self._end:
            raise WorkerLost(self._end)
        number = self._send(ask, pcm)
        self._waiting[number] = asyncio.get_running_loop().create_future()
        self._patience[number] = patience
        self._watch()
        try:
            async with asyncio.timeout(limit_s or _LONGEST_REQUEST_S):
                return await self._waiting[number]
        except TimeoutError:
            raise self.abort("the speech worker never finished") from None
        except asyncio.CancelledError:
            self._send(m.Abandon(number))
            raise
        finally:
            del self._waiting[number], self._patience[number]

    def abort(self, reason: str) -> WorkerLost:
        if not self._end:
            log.warning("%s", reason)
            self._stop(reason)
        return WorkerLost(reason)

    async def close(self) -> None:
        self._stop("the speech worker was put to sleep")
        await asyncio.shield(self._reader)

    def _stop(self, reason: str) -> None:
        if self._end:
            return
        self._end = reason
        if self._watchdog:
            self._watchdog.cancel()
        # It holds nothing that needs saving. After end of file it is dying anyway.
        if not self._replies.at_eof():
            with suppress(ProcessLookupError):
                self._process.kill()
        self._requests.close()
        for future in self._waiting.values():
            if not future.done():
                future.set_exception(WorkerLost(reason))
        self._on_exit()

    def _send(self, ask: m.Ask, pcm: bytes = b"") -> int:
        number = next(self._numbers)
        if not self._requests.is_closing():
            self._requests.write(msgspec.json.encode(m.Request(number, ask, len(pcm))) + b"\n" + pcm)
        return number

    async def _read(self) -> None:
        while (line := await self._replies.readline()).endswith(b"\n"):
            reply = msgspec.json.decode(line, type=m.Reply)
            self._unanswered_pings = 0
            if (future := self._waiting.get(reply.id)) and not future.done():
                future.set_result(reply.answer)
        self.abort("the speech worker ended unexpectedly")
        await self._process.wait()

    def _watch(self) -> None:
        if self._watchdog is None:
            self._watchdog = asyncio.get_running_loop().call_later(1, self._ping)

    def _ping(self) -> None:
        # Pings are counted rather than timed, so that a suspended machine is not taken for a hung worker.
        self._watchdog = None
        if not self._waiting:
            return
        if self._unanswered_pings >= UNANSWERED_PINGS + max(self._patience.values()):
            self.abort("the speech worker stopped answering")
            return
        self._unanswered_pings += 1
        self._send(m.Ping())
        self._watch()
