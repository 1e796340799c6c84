"""Audio in, events out. The microphone, files and sockets all come through here.

Someone calls `feed` and at last `finish`, while someone else takes the events: `async for event in stream`.
"""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator, Callable, Coroutine
from contextlib import suppress
from typing import Any

from saykey.audio.pcm import RATE, samples
from saykey.engines.engine import Bridge, DetectVoice, Transcribe, Transcript
from saykey.engines.interfaces import Part
from saykey.engines.registry import VOICE_DETECTOR
from saykey.errors import SaykeyError
from saykey.resources.fair_lock import Busy, Priority
from saykey.resources.scheduler import Resources
from saykey.resources.worker import WorkerLost
from saykey.transcription.commit_loop import CommitLoop, Pass, Purpose
from saykey.transcription.denoising import WITHOUT_DENOISING, Denoising
from saykey.transcription.events import Event
from saykey.transcription.options import StreamOptions
from saykey.transcription.timing import PhraseTiming

# Longer than any phrase with the longest pause after it, so holding the source back can't stall the loop.
_BACKLOG = samples(45)
# The most for the denoiser at once, as a dictation may be waiting behind a file.
_DENOISING_BATCH = samples(1)


class Stream:
    """Positions count samples from its start."""

    def __init__(self, resources: Resources, options: StreamOptions) -> None:
        # Whether anyone wants interims, which cost a pass each.
        self.previews = False
        # The audio before this has had all its events.
        self.decoded_until = 0
        self._resources = resources
        self._options = options
        self._commit_loop = CommitLoop(options)
        self._voice_state = b""
        self._is_finished = False
        self._timings: list[PhraseTiming] = []
        self._tasks: set[asyncio.Task[None]] = set()
        self._failure: BaseException | None = None
        self._has_work = asyncio.Event()
        self._has_progressed = asyncio.Event()

    @property
    def position(self) -> int:
        return self._commit_loop.position

    @property
    def undecoded(self) -> bytes:
        """The audio that has no text yet. After a failure, it is what to try again."""
        return b"" if self._commit_loop.done else self._commit_loop.audio(self.decoded_until, self.position)

    @property
    def has_speech_left(self) -> bool:
        """Whether a final may yet come of the audio so far."""
        return self._commit_loop.has_speech_left

    @property
    def silent_for(self) -> int:
        return self._commit_loop.silent_for

    @property
    def language(self) -> str | None:
        """The language that was spoken in the last final."""
        return self._commit_loop.language

    def feed(self, pcm: bytes) -> None:
        self._commit_loop.feed(pcm)
        self._has_work.set()

    def finish(self) -> None:
        self._commit_loop.end()
        self._is_finished = True
        self._has_work.set()

    async def drain(self) -> None:
        """Wait until the recogniser is not too far behind."""
        await self._until(lambda: self.position - self.decoded_until < _BACKLOG)

    async def pause_after(self, position: int) -> None:
        """Wait until the speaker has paused, at `position` or later."""
        await self._until(lambda: self._commit_loop.speech_is_over(position))

    async def __aiter__(self) -> AsyncIterator[Event]:
        """Ends after the last final, or raises a SaykeyError. Nothing is computed until this is iterated."""
        commit_loop, parts = self._commit_loop, [VOICE_DETECTOR, self._commit_loop.model]
        running: asyncio.Task[None] | None = None
        with self._resources.using(parts):
            try:
                self._start(self._resources.wake(parts, self._options.priority))
                denoiser = self._options.denoiser
                self._start(self._detect_voice_through(denoiser) if denoiser else self._detect_voice())
                while True:
                    self._has_work.clear()
                    while events := [*commit_loop.take_events(), *self._timings]:
                        self._timings = []
                        for event in events:
                            yield event
                    self.decoded_until = commit_loop.decoded_until
                    if commit_loop.done:
                        return
                    if self._failure:
                        raise self._failure
                    commit_loop.previews = self.previews
                    wanted = commit_loop.start_pass()
                    if running and (wanted or not commit_loop.running):
                        running.cancel()
                    if wanted:
                        running = self._start(self._run_pass(wanted, commit_loop.question_for(wanted)))
                    self._has_progressed.set()
                    await self._has_work.wait()
            except asyncio.CancelledError:
                # The commit loop has dropped the audio of these events already, so they must still go out.
                for event in commit_loop.take_events():
                    yield event
                self.decoded_until = commit_loop.decoded_until
                raise
            finally:
                for task in self._tasks:
                    task.cancel()

    async def transcribe(self, source: AsyncIterable[bytes]) -> AsyncIterator[Event]:
        """For a source that can be held back. If `source` fails, what came before is transcribed first."""

        async def feed_all() -> None:
            try:
                async for pcm in source:
                    self.feed(pcm)
                    await self.drain()
                    # Audio that is already here would otherwise keep the event loop from the hotkey.
                    await asyncio.sleep(0)
            finally:
                self.finish()

        feeding = asyncio.create_task(feed_all())
        try:
            async for event in self:
                yield event
            if feeding.done():
                feeding.result()
        finally:
            feeding.cancel()
            await asyncio.gather(feeding, return_exceptions=True)

    def _start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        def on_done(task: asyncio.Task[None]) -> None:
            self._tasks.discard(task)
            if not task.cancelled() and (error := task.exception()):
                self._failure = self._failure or error
                self._has_work.set()

        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(on_done)
        return task

    async def _until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            self._has_progressed.clear()
            await self._has_progressed.wait()

    async def _detect_voice(self) -> None:
        if self._options.denoiser_problem:
            self._resources.notice(f"{self._options.denoiser_problem} {WITHOUT_DENOISING}")
        while True:
            await self._until(lambda: self._commit_loop.has_unjudged)
            await self._judge(self._commit_loop.unjudged())

    async def _detect_voice_through(self, denoiser: Part) -> None:
        """The commit loop keeps the original, which is what the recogniser hears."""
        denoising = Denoising(self._resources, denoiser, self._options.priority, self._options.live)
        sent, is_last = 0, False

        def has_more() -> bool:
            return self.position > sent or self._is_finished

        with self._resources.using([denoiser]):
            await denoising.wake()
            while not is_last:
                await self._until(has_more)
                start, sent = sent, min(sent + _DENOISING_BATCH, self.position)
                is_last = self._is_finished and sent == self.position
                if frames := await denoising.frames(self._commit_loop.audio(start, sent), is_last):
                    await self._judge(frames)

    async def _judge(self, frames: bytes) -> None:
        question = DetectVoice(frames, self._voice_state)
        voice = await self._resources.run(VOICE_DETECTOR, question, self._options.priority)
        self._voice_state = voice.state
        self._commit_loop.judge(voice.probabilities)
        self._has_work.set()

    async def _run_pass(self, wanted: Pass, question: Transcribe | Bridge) -> None:
        clock, model = asyncio.get_running_loop(), wanted.model
        started, was_loading = clock.time(), self._resources.power != "active"
        # Only a preview raises these, as other passes are tried again. The next preview will do.
        with suppress(Busy, WorkerLost):
            heard = await self._ask(wanted, question)
            self._commit_loop.complete_pass(wanted, heard)
            if wanted.purpose in (Purpose.FINAL, Purpose.EARLY_FINAL):
                audio_s = (wanted.phrase.end - wanted.phrase.start) / RATE
                seconds = (audio_s, clock.time() - started, heard.elapsed_s, heard.cpu_s)
                causes = (was_loading, heard.decoded_twice, model.on_gpu)
                self._timings.append(PhraseTiming(model.name, model.threads, *seconds, *causes))
        self._commit_loop.drop_pass(wanted)
        self._has_work.set()

    async def _ask(self, wanted: Pass, question: Transcribe | Bridge) -> Transcript:
        priority = Priority.IF_FREE if wanted.purpose is Purpose.PREVIEW else self._options.priority
        try:
            return await self._resources.run(wanted.model, question, priority)
        except SaykeyError as error:
            if wanted.purpose is not Purpose.SECOND_OPINION:
                raise
            # The first opinion stands.
            self._resources.notice(f'"{wanted.model.name}" could not give a second opinion. {error}')
            return Transcript("", "")
