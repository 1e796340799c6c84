"""Starts and ends dictations, and remembers the recent ones."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Callable
from dataclasses import replace
from typing import Literal

from saykey.desktop.interfaces import Typist
from saykey.dictation.delivery import Delivery
from saykey.dictation.events import Final
from saykey.dictation.offline import transcribe_recording
from saykey.dictation.record import Dictation, Entry
from saykey.dictation.recording import Recording, Surroundings
from saykey.dictation.spool import Spool
from saykey.dictation.stream import StreamOptions
from saykey.errors import SaykeyError
from saykey.settings.schema import HotkeySettings

REMEMBERED = 20


class Dictator:
    def __init__(
        self,
        around: Surroundings,
        delivery: Delivery,
        typist: Typist,
        options: Callable[[], StreamOptions],
        limits: HotkeySettings,
    ) -> None:
        """`options` raises a SaykeyError when there is no model to dictate with."""
        self.limits = limits
        self._around = around
        self._delivery = delivery
        self._typist = typist
        self._options = options
        self._previews = False
        self._current: Recording | None = None
        self._refusal: SaykeyError | None = None
        self._running: dict[Recording, asyncio.Task[None]] = {}
        self._recent: deque[Dictation] = deque(maxlen=REMEMBERED)
        self._recent_language: str | None = None
        self._recovery = asyncio.Lock()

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
        return bool(self._running)

    @property
    def has_last(self) -> bool:
        return any(each.entries or each.unheard for each in self._recent)

    def want_previews(self, wanted: bool) -> None:
        self._previews = wanted
        for recording in self._running:
            recording.stream.loop.previews = wanted

    def begin(self) -> None:
        previous, self._refusal = self._current, None
        try:
            options = replace(self._options(), recent_language=self._recent_language)
        except SaykeyError as refusal:
            self._refusal = refusal
            return
        self._current = Recording(self._around, options, self.limits)
        # Only now, so that the microphone stays open from one to the next.
        if previous:
            previous.close()

    def confirm(self, hands_free: bool) -> None:
        if refusal := self._refusal:
            self._refusal = None
            self._around.notifier.notify("Saykey is not ready", str(refusal))
        if (recording := self._current) is None or recording.stopped:
            return
        recording.hands_free = hands_free
        if not recording.confirmed:
            recording.confirm()
            recording.stream.loop.previews = self._previews
            self._running[recording] = asyncio.create_task(self._run(recording))
            self._recent.append(recording.dictation)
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
            self._current.dictation.keep_only = True
            self._current.close()

    def discard(self) -> None:
        if (recording := self._current) and self.state != "idle":
            self.cancel()
            if recording.confirmed:
                self._recent.remove(recording.dictation)

    def cancel_all(self) -> None:
        self.cancel()
        for recording in self._running:
            recording.dictation.keep_only = True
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

    def adopt_leftovers(self) -> bool:
        """Take in the audio that an earlier daemon did not get to decode."""
        for spool in Spool.left_behind():
            if pcm := spool.read():
                self._recent.append(Dictation(unheard=pcm, spool=spool))
            else:
                spool.discard()
        return bool(self._recent)

    async def last(self) -> str:
        """The latest dictation that had words."""
        if ending := [task for recording, task in self._running.items() if recording.stopped]:
            await asyncio.wait(ending)
        async with self._recovery:
            for dictation in [each for each in self._recent if each.unheard]:
                await self._decode_again(dictation)
        for dictation in reversed(self._recent):
            if dictation.entries:
                return dictation.text
        raise SaykeyError("Nothing has been dictated since Saykey started.")

    async def type_last(self) -> None:
        if self.state != "idle":
            raise SaykeyError("A dictation is being recorded. End it first.")
        again = Dictation()
        again.add(await self.last(), self._around.focus.current())
        again.close()
        self._delivery.enqueue(again)
        await self._delivery.drained()
        if not again.entries[0].sent.endswith(again.text):
            raise SaykeyError(
                "The text could not be typed; the notification says why. `saykey last` prints it."
            )

    async def _run(self, recording: Recording) -> None:
        try:
            await recording.run()
        finally:
            del self._running[recording]
            self._recent_language = recording.stream.loop.language or self._recent_language
            dictation = recording.dictation
            if not (dictation.entries or dictation.unheard) and dictation in self._recent:
                self._recent.remove(dictation)
            self._around.on_change()

    async def _decode_again(self, dictation: Dictation) -> None:
        async def audio() -> AsyncIterator[bytes]:
            yield dictation.unheard

        finals: list[Final] = []
        await transcribe_recording(
            audio(), self._around.resources, replace(self._options(), live=False), finals.append
        )
        dictation.entries += [Entry(final.text, None) for final in finals]
        dictation.unheard = b""
        dictation.spool.discard()
