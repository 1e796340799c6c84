"""Runs one commit loop against the worker. The microphone and files both come through here."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from saykey.audio.pcm import duration_s
from saykey.engines.interfaces import Part
from saykey.engines.messages import Transcribe, Transcript
from saykey.errors import SaykeyError
from saykey.resources.client import Worker
from saykey.resources.process import WorkerLost
from saykey.resources.scheduler import Busy, Resources, Turn
from saykey.settings.schema import CommitSettings
from saykey.transcription.commit_loop import CommitLoop, Pass, Purpose
from saykey.transcription.events import Event, Final
from saykey.transcription.timing import PhraseTiming, TimingMonitor

log = logging.getLogger(__name__)

T = TypeVar("T")
ATTEMPTS = 3


@dataclass(frozen=True)
class StreamOptions:
    model: Part
    languages: tuple[str, ...]
    commit: CommitSettings
    translate: bool = False
    vocabulary: tuple[str, ...] = ()
    recent_language: str | None = None
    # Whether anyone joins the finals into prose.
    bridges: bool = True
    live: bool = False
    turn: Turn = Turn.IN_ORDER


async def retrying(work: Callable[[], Awaitable[T]]) -> T:
    """Do `work` again in a new worker if one is lost, but not for ever."""
    for _ in range(ATTEMPTS):
        try:
            return await work()
        except WorkerLost as error:
            cause = error
    raise SaykeyError(f"Gave up after {ATTEMPTS} tries: {cause}. Memory may be short; try a smaller model.")


class Stream:
    def __init__(
        self,
        resources: Resources[Worker],
        options: StreamOptions,
        on_event: Callable[[Event], None],
        monitor: TimingMonitor | None = None,
    ) -> None:
        self.loop = CommitLoop(options.commit, options.live, options.bridges)
        self._resources = resources
        self._options = options
        self._on_event = on_event
        self._monitor = monitor
        self._running = False
        self._voice_state = b""
        self._changed = asyncio.Event()
        self._waiters: list[tuple[Callable[[], bool], asyncio.Future[None]]] = []

    def feed(self, pcm: bytes) -> None:
        self.loop.feed(pcm)
        if self._running:
            self._resources.touch()
        self._changed.set()

    def end(self) -> None:
        self.loop.end()
        self._changed.set()

    async def until(self, condition: Callable[[], bool]) -> None:
        """`condition` is looked at whenever the loop has moved on."""
        if not condition():
            waiter = (condition, asyncio.get_running_loop().create_future())
            self._waiters.append(waiter)
            try:
                await waiter[1]
            finally:
                self._waiters.remove(waiter)

    async def run(self) -> None:
        """Returns after the last final. After a SaykeyError the loop still holds the audio without text."""
        self._running = True
        parts = [self._options.model]
        with self._resources.using(parts):
            try:
                async with asyncio.TaskGroup() as tasks:
                    helpers = [
                        tasks.create_task(retrying(lambda: self._resources.wake(parts))),
                        tasks.create_task(self._detect_voice()),
                    ]
                    await self._drive(tasks)
                    for helper in helpers:
                        helper.cancel()
            except* SaykeyError as errors:
                raise errors.exceptions[0] from None

    async def _drive(self, tasks: asyncio.TaskGroup) -> None:
        running: asyncio.Task[None] | None = None
        while True:
            self._changed.clear()
            for event in self.loop.take_events():
                if self._options.translate and isinstance(event, Final):
                    event = replace(event, language="en")
                self._on_event(event)
            for condition, waiter in self._waiters:
                if not waiter.done() and condition():
                    waiter.set_result(None)
            wanted = self.loop.start_pass()
            if running and (wanted or self.loop.done or not self.loop.running):
                running.cancel()
            if self.loop.done:
                return
            if wanted:
                running = tasks.create_task(self._run_pass(wanted, self.loop.audio_for(wanted)))
            await self._changed.wait()

    async def _detect_voice(self) -> None:
        async def detect(worker: Worker) -> None:
            voice = await worker.detect_voice(self.loop.unjudged(), self._voice_state)
            self._voice_state = voice.state
            self.loop.judge(voice.probabilities)
            self._changed.set()

        while True:
            await self.until(lambda: self.loop.has_unjudged)
            await retrying(lambda: self._resources.run((), detect, Turn.NONE))

    async def _run_pass(self, wanted: Pass, pcm: bytes) -> None:
        options, preview = self._options, wanted.purpose is Purpose.PREVIEW
        languages = (wanted.language,) if wanted.language else options.languages
        ask = Transcribe(
            options.model,
            languages,
            options.recent_language,
            wanted.draft,
            wanted.phrase.doubtful,
            preview,
            options.translate,
            options.vocabulary,
            wanted.prefix,
        )

        def transcribe() -> Awaitable[Transcript]:
            turn = Turn.IF_FREE if preview else options.turn
            return self._resources.run([options.model], lambda worker: worker.transcribe(ask, pcm), turn)

        started, was_loading = time.monotonic(), self._resources.power != "active"
        try:
            result = await (transcribe() if preview else retrying(transcribe))
        except (Busy, WorkerLost):
            self.loop.drop_pass(wanted)
        else:
            self.loop.complete_pass(wanted, result.text, result.language)
            if wanted.purpose in (Purpose.FINAL, Purpose.EARLY_FINAL):
                self._record_timing(result, duration_s(pcm), time.monotonic() - started, was_loading)
        self._changed.set()

    def _record_timing(self, result: Transcript, audio_s: float, total_s: float, was_loading: bool) -> None:
        if self._monitor:
            model = self._options.model
            seconds = (audio_s, total_s, result.elapsed_s, result.cpu_s)
            self._monitor.record(
                PhraseTiming(
                    model.name, model.threads, *seconds, was_loading, result.decoded_twice, model.on_gpu
                )
            )
