"""Typed requests to the worker, and the move to the CPU when the GPU fails."""

import logging
from collections.abc import Callable
from typing import TypeVar

from msgspec.structs import replace

from saykey.engines import messages as m
from saykey.engines.interfaces import ModelError, Part
from saykey.resources.process import WorkerLost, WorkerProcess

log = logging.getLogger(__name__)

_A = TypeVar("_A", bound=m.Answer)
# Loading holds the worker's interpreter, so it can't answer pings: allow for a slow disk.
_SLOWEST_LOAD_MB_PER_S = 50


def _pass_limit_s(model: Part) -> float:
    """Some 30 times what a full window takes on two cores, for a pass that hangs in a worker that lives."""
    return max(60, model.memory_mb / 10)


class Workers:
    """Starts workers, and remembers what one of them found out for the next."""

    def __init__(
        self, on_notice: Callable[[str], None], on_start: Callable[[int], None] | None = None
    ) -> None:
        self.gpu_failed = False
        self.verified: set[str] = set()
        self._on_notice = on_notice
        self._on_start = on_start
        self._noticed: set[str] = set()
        self._has_started = False

    async def start(self, on_exit: Callable[[], None]) -> "Worker":
        process = await WorkerProcess.start(on_exit, is_first=not self._has_started)
        self._has_started = True
        if self._on_start:
            self._on_start(process.pid)
        return Worker(process, self)

    def notice(self, message: str) -> None:
        if message and message not in self._noticed:
            self._noticed.add(message)
            self._on_notice(message)

    def placed(self, model: Part) -> Part:
        if model.on_gpu and self.gpu_failed:
            return replace(model, device="cpu", compute_type="int8", beam_size=1)
        return model


class Worker:
    def __init__(self, process: WorkerProcess, workers: Workers) -> None:
        self.pid = process.pid
        self._process = process
        self._workers = workers

    async def load(self, model: Part) -> None:
        ask = m.Load(self._workers.placed(model), verify=model.path not in self._workers.verified)
        done = await self._ask(m.Done, ask, patience=model.memory_mb // _SLOWEST_LOAD_MB_PER_S)
        self._workers.verified.add(model.path)
        self._workers.notice(done.notice)

    async def unload(self, model: Part) -> None:
        await self._ask(m.Done, m.Unload(self._workers.placed(model)))

    async def park(self, model: Part) -> None:
        if self._workers.placed(model).on_gpu:
            await self._ask(m.Done, m.Park(model))

    async def detect_voice(self, pcm: bytes, state: bytes) -> m.Voice:
        return await self._ask(m.Voice, m.DetectVoice(state), pcm)

    async def transcribe(self, ask: m.Transcribe, pcm: bytes) -> m.Transcript:
        transcript = await self._ask(m.Transcript, replace(ask, model=self._workers.placed(ask.model)), pcm)
        self._workers.notice(transcript.notice)
        return transcript

    async def close(self) -> None:
        await self._process.close()

    async def _ask(self, expected: type[_A], ask: m.Ask, pcm: bytes = b"", patience: int = 0) -> _A:
        try:
            limit_s = _pass_limit_s(ask.model) if isinstance(ask, m.Transcribe) else None
            answer = await self._process.ask(ask, pcm, patience, limit_s)
            if isinstance(answer, m.Failure):
                if answer.lasting:
                    raise ModelError(answer.message)
                raise self._process.abort(f"the speech worker failed ({answer.message})")
        except WorkerLost as error:
            # The cause may be a damaged file of the right size.
            self._workers.verified.clear()
            if isinstance(ask, m.Load | m.Transcribe) and ask.model.on_gpu and not self._workers.gpu_failed:
                self._workers.gpu_failed = True
                self._workers.notice(
                    f"Using the CPU until the next start, since on the GPU {error}. If CUDA's libraries are "
                    "missing, install Saykey's `cuda` extra; if memory is short, choose a smaller model."
                )
            raise
        assert isinstance(answer, expected)
        return answer
