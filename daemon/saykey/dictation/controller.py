"""Starts and ends dictations."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from saykey.desktop.interfaces import Typist
from saykey.dictation.delivery import Delivery
from saykey.dictation.dictation import Dictation, Entry
from saykey.dictation.history import History
from saykey.dictation.recording import Recording, Surroundings
from saykey.errors import SaykeyError
from saykey.settings.schema import Settings
from saykey.text.interpreting import Utterance
from saykey.transcription.stream import StreamOptions


class DictationController:
    def __init__(
        self,
        around: Surroundings,
        delivery: Delivery,
        memory: History,
        typist: Typist,
        plan: Callable[[bool], tuple[StreamOptions, Settings]],
        on_refusal: Callable[[SaykeyError], None],
    ) -> None:
        """`plan` is told whether to translate. It raises a SaykeyError when there can be no dictation."""
        self._around = around
        self._delivery = delivery
        self._memory = memory
        self._typist = typist
        self._plan = plan
        self._on_refusal = on_refusal
        self._previews = False
        self._current: Recording | None = None
        self._refusal: SaykeyError | None = None
        self._running: dict[Recording, asyncio.Task[None]] = {}
        self._recent_language: str | None = None

    @property
    def state(self) -> Literal["idle", "tentative", "held", "hands-free"]:
        if self._current is None or self._current.stopped:
            return "idle"
        if not self._current.confirmed:
            return "tentative"
        return "hands-free" if self._current.hands_free else "held"

    @property
    def recording(self) -> bool:
        return self.state in ("held", "hands-free")

    @property
    def audio_flows(self) -> bool:
        return self.recording and self._current is not None and self._current.audio_flows

    @property
    def busy(self) -> bool:
        return bool(self._running or self._delivery.pending)

    def want_previews(self, wanted: bool) -> None:
        self._previews = wanted
        for recording in self._running:
            recording.stream.loop.previews = wanted

    def begin(self, translate: bool = False) -> None:
        previous, self._refusal = self._current, None
        try:
            options, settings = self._plan(translate)
        except SaykeyError as refusal:
            self._refusal = refusal
            return
        options = replace(options, recent_language=self._recent_language)
        self._current = Recording(self._around, options, settings)
        # Only now, so that the microphone stays open from one to the next.
        if previous:
            previous.close()

    def confirm(self, hands_free: bool) -> None:
        if refusal := self._refusal:
            self._refusal = None
            self._on_refusal(refusal)
        if (recording := self._current) is None or recording.stopped:
            return
        recording.hands_free = hands_free
        if not recording.confirmed:
            recording.confirm()
            recording.stream.loop.previews = self._previews
            self._running[recording] = asyncio.create_task(self._run(recording))
            self._memory.remember(recording.dictation)
            self._delivery.enqueue(recording.dictation)
            self._typist.prepare()
        self._around.on_change()

    def finish(self) -> None:
        if self._current and self.recording:
            self._current.release()
        else:
            self.discard()

    def cancel(self) -> None:
        """Stop, and keep what is left for `saykey last` instead of typing it."""
        if self._current and self.state != "idle":
            self._current.dictation.cancelled = True
            self._current.close()

    def discard(self) -> None:
        if (recording := self._current) and self.state != "idle":
            self.cancel()
            self._memory.forget(recording.dictation)

    def cancel_all(self) -> None:
        self.cancel()
        for recording in self._running:
            recording.dictation.cancelled = True
            recording.close()

    async def settled(self) -> None:
        """Until no dictation is being recorded, decoded or typed."""
        while self._running:
            await asyncio.wait(self._running.values())
        await self._delivery.drained()

    async def abort(self) -> None:
        """Stop decoding. The audio without text is kept."""
        if tasks := list(self._running.values()):
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    async def last(self) -> str:
        if ending := [task for recording, task in self._running.items() if recording.stopped]:
            await asyncio.wait(ending)
        return await self._memory.last()

    async def type_last(self, settings: Settings) -> None:
        if self.recording:
            raise SaykeyError("A dictation is being recorded. End it first.")
        entry = Entry(Utterance(await self.last(), ""), self._around.focus.current(), is_last=True)
        again = Dictation(settings, is_repeat=True)
        again.append(entry)
        again.close()
        self._delivery.enqueue(again)
        await self._delivery.drained()
        if entry.problem:
            raise SaykeyError(f"{entry.problem} `saykey last` prints the text.")

    async def undo(self) -> None:
        if self.state == "idle":
            await self.settled()
        await self._delivery.undo()

    async def _run(self, recording: Recording) -> None:
        try:
            await recording.run()
        finally:
            del self._running[recording]
            self._recent_language = recording.stream.loop.language or self._recent_language
            self._around.on_change()
