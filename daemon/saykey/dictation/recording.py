"""One dictation, from the key press to its last final."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from saykey.audio.microphone import Microphone
from saykey.audio.pcm import peak_of, samples
from saykey.desktop.interfaces import Focus, Notifier, Window
from saykey.dictation.dictation import Dictation
from saykey.errors import SaykeyError
from saykey.resources.client import Worker
from saykey.resources.scheduler import Resources
from saykey.settings.schema import Settings
from saykey.transcription.events import Event, Final, Level, Lull
from saykey.transcription.stream import Stream, StreamOptions
from saykey.transcription.timing import TimingMonitor

# How long after the release the microphone stays open for speech that is still going on.
TAIL_S = 0.5
_SPOOLED_SILENCE = samples(10)
_FOCUS_INTERVAL = samples(0.25)
_MUTED_AFTER, _MUTED_AT_THE_END = samples(4), samples(1)
_MUTED = "The microphone gives pure silence, so it is probably muted. Unmute it, or set audio.device."


@dataclass(frozen=True)
class Surroundings:
    microphone: Microphone
    resources: Resources[Worker]
    monitor: TimingMonitor
    focus: Focus
    notifier: Notifier
    on_event: Callable[[Event | Level], None]
    on_change: Callable[[], None]


class Recording:
    """It listens from the start, but wakes, shows and stores nothing until `run`."""

    def __init__(self, around: Surroundings, options: StreamOptions, settings: Settings) -> None:
        self.dictation = Dictation(settings)
        self.stream = Stream(around.resources, options, self._on_event, around.monitor)
        self.hands_free = False
        self.confirmed = False
        self.stopped = False
        self._around = around
        self._limits = settings.hotkey
        self._closed = asyncio.Event()
        self._heard_sound = False
        self._warnings: list[str] = []
        self._windows: list[tuple[int, Window | None]] = [(0, around.focus.current())]
        self._focus_checked_at = 0
        self._tail: asyncio.Task[None] | None = None
        around.microphone.attach(self)

    @property
    def audio_flows(self) -> bool:
        return self.stream.loop.position > 0

    def confirm(self) -> None:
        self.confirmed = True
        self.dictation.recovery.append(self._audio_without_text())
        for message in self._warnings:
            self._around.notifier.notify("Microphone", message)

    async def run(self) -> None:
        try:
            await self.stream.run()
        except SaykeyError as error:
            self._around.notifier.notify(
                "Speech could not be decoded", f"{error} The audio is kept: `saykey last` tries it again."
            )
            # The user may not have seen that, and be speaking still.
            await self._closed.wait()
        finally:
            self.close()
            if not self.stream.loop.done:
                self.dictation.undecoded = self._audio_without_text()
            self.dictation.close()

    def release(self) -> None:
        """Stop once the speech that is under way has ended."""
        self.stopped = True
        self._tail = asyncio.create_task(self._hear_out())
        self._around.on_change()

    def close(self) -> None:
        """Stop at once."""
        if self._closed.is_set():
            return
        self._closed.set()
        self.stopped = True
        self._around.microphone.detach(self)
        if not self._heard_sound and self.stream.loop.position >= _MUTED_AT_THE_END:
            self.warn(_MUTED)
        self.stream.end()
        self._around.on_change()

    def hear(self, pcm: bytes) -> None:
        is_first = not self.audio_flows
        self.stream.feed(pcm)
        peak = peak_of(pcm)
        self._heard_sound = self._heard_sound or peak > 0
        if self.confirmed:
            self._spool(pcm)
            self._follow_focus()
            self._around.on_event(Level(peak))
            self._enforce_limits()
            if is_first:
                self._around.on_change()

    def warn(self, message: str) -> None:
        if message not in self._warnings:
            self._warnings.append(message)
            if self.confirmed:
                self._around.notifier.notify("Microphone", message)

    def lose_microphone(self, message: str) -> None:
        self.warn(message)
        # An unconfirmed press may still be a shortcut, which must show nothing.
        if self.confirmed:
            self.close()
        else:
            self.stream.end()

    async def _hear_out(self) -> None:
        loop = self.stream.loop
        released_at = loop.position
        with suppress(TimeoutError):
            async with asyncio.timeout(TAIL_S):
                await self.stream.until(lambda: loop.speech_is_over(released_at))
        self.close()

    def _enforce_limits(self) -> None:
        loop, limits = self.stream.loop, self._limits
        if not self._heard_sound and loop.position >= _MUTED_AFTER:
            self.warn(_MUTED)
        if self.hands_free and loop.silent_for >= samples(limits.toggle_silence_s):
            self.close()
        elif loop.position >= samples(limits.max_recording_s):
            self.close()
            self._around.notifier.notify(
                "Recording stopped",
                f"It reached its limit of {limits.max_recording_s:g} s (hotkey.max_recording_s). "
                "Press the hotkey to go on.",
            )

    def _audio_without_text(self) -> bytes:
        loop = self.stream.loop
        return loop.audio(loop.position - loop.held, loop.position)

    def _spool(self, pcm: bytes) -> None:
        loop, spool = self.stream.loop, self.dictation.recovery
        spool.append(pcm)
        # Silence has no final whose delivery would drop it.
        if not self.dictation.waiting and loop.position - loop.held - spool.start > _SPOOLED_SILENCE:
            spool.drop_before(loop.position - loop.held)

    def _follow_focus(self) -> None:
        position = self.stream.loop.position
        if position - self._focus_checked_at >= _FOCUS_INTERVAL:
            self._focus_checked_at = position
            if (window := self._around.focus.current()) != self._windows[-1][1]:
                self._windows.append((position, window))

    def _on_event(self, event: Event) -> None:
        if isinstance(event, Final):
            window = next(window for since, window in reversed(self._windows) if since <= event.speech_start)
            self.dictation.add(event, window)
        elif isinstance(event, Lull):
            self.dictation.undelivered.put_nowait(event)
        self._around.on_event(event)
