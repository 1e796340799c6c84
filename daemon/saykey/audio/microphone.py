"""The microphone, on the event loop: open only when wanted, and opened again when it drops out."""

import asyncio
import math
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from saykey.audio.device import Fallbacks, InputDevice
from saykey.audio.listener import PRE_ROLL_S, Block, Listener
from saykey.audio.pcm import FRAME, peak_of, samples
from saykey.errors import MicrophoneError
from saykey.events import Events, post_to, within
from saykey.settings.schema import AudioSettings

# A Bluetooth headset can take 3 s to switch to its microphone.
_FIRST_AUDIO_S = 6.0
_STALLED_S = 2.0
_REOPEN_TRIES, _REOPEN_PAUSE_S = 20, 0.25

# It is given a peak from 0 to 1, or what is wrong.
Meter = Callable[[float | str], None]


class Microphone:
    def __init__(self, device: InputDevice, settings: AudioSettings) -> None:
        self._device = device
        self._settings = settings
        self._loop = asyncio.get_running_loop()
        self._thread = ThreadPoolExecutor(1, "microphone")
        self._listeners: set[Listener] = set()
        self._capture: asyncio.Task[None] | None = None
        self._pre_roll: deque[Block] = deque(maxlen=samples(PRE_ROLL_S) // FRAME)
        self._meters: set[Meter] = set()
        self._available = False
        self._ignored_until = -math.inf
        self._fallbacks = Fallbacks()
        self._opened_for = settings.device, settings.channel

    def configure(self, settings: AudioSettings, available: bool) -> None:
        """Unless `available`, only a dictation opens the microphone."""
        is_another = (settings.device, settings.channel) != self._opened_for
        if is_another and not self._listeners:
            self._close()
        self._settings = settings
        self._available = available
        self._open_or_close()

    def listen(self, since: float) -> Listener:
        if self._fallbacks.device and not self._listeners:
            # The named microphone may be back.
            self._close()
        self._listeners.add(listener := Listener(since, self._detach))
        if warning := str(self._fallbacks):
            listener.warn(warning)
        while self._pre_roll:
            listener.put(self._pre_roll.popleft())
        self._open_or_close()
        return listener

    def ignore_for(self, seconds: float) -> None:
        """What it has heard so far, and hears in that time, reaches no dictation."""
        self._pre_roll.clear()
        self._ignored_until = self._loop.time() + seconds

    def watch(self, meter: Meter) -> Callable[[], None]:
        """Keep the microphone open to show its level. Returns a function that stops that."""

        def unwatch() -> None:
            self._meters.remove(meter)
            self._open_or_close()

        self._meters.add(meter)
        if warning := str(self._fallbacks):
            meter(warning)
        self._open_or_close()
        return unwatch

    async def check(self, events: Events) -> None:
        """Tell the user what is wrong with the microphone, if anything."""

        def probe() -> str:
            try:
                return str(self._device.open(self._settings, lambda *_: None, lambda: None))
            except MicrophoneError as error:
                return str(error)
            finally:
                self._device.close()

        if not self._capture and (problem := await self._loop.run_in_executor(self._thread, probe)):
            events.notify("Microphone", problem)

    def _detach(self, listener: Listener) -> None:
        if listener in self._listeners:
            self._listeners.remove(listener)
            self._open_or_close()

    def _open_or_close(self) -> None:
        standing_by = self._available and (self._settings.keep_open or self._meters)
        if not (self._listeners or standing_by):
            self._close()
        elif self._capture is None:
            self._capture = asyncio.create_task(self._keep_capturing())

    def _close(self) -> None:
        self._pre_roll.clear()
        self._fallbacks = Fallbacks()
        if self._capture:
            self._capture.cancel()
            self._capture = None
            self._loop.run_in_executor(self._thread, self._device.close)

    async def _keep_capturing(self) -> None:
        problem, tries = "The microphone gives no audio. Check that it is plugged in and selected.", 1
        while tries:
            tries -= 1
            try:
                heard = await self._capture_once()
            except MicrophoneError as error:
                problem, heard = str(error), False
            if heard:
                tries = _REOPEN_TRIES
                self._warn("The microphone dropped out. Check the text for missing words.")
            elif tries:
                await asyncio.sleep(_REOPEN_PAUSE_S)
        self._warn(problem)
        listeners, self._listeners = self._listeners, set()
        self._close()
        for listener in listeners:
            listener.close()

    async def _capture_once(self) -> bool:
        """Until the device ends or stalls. Returns whether it gave anything."""
        capture, ended = self._capture, asyncio.Event()
        heard_at: float | None = None

        def pass_on(block: Block) -> None:
            nonlocal heard_at
            if self._capture is capture:
                heard_at = block.time
                self._pass_on(block)

        self._opened_for = self._settings.device, self._settings.channel
        self._fallbacks = await self._loop.run_in_executor(
            self._thread,
            self._device.open,
            self._settings,
            lambda pcm, left_out: post_to(self._loop, pass_on, Block(pcm, self._loop.time(), left_out)),
            lambda: post_to(self._loop, ended.set),
        )
        if warning := str(self._fallbacks):
            self._warn(warning)
        opened_at = self._loop.time()
        while not ended.is_set():
            deadline = opened_at + _FIRST_AUDIO_S if heard_at is None else heard_at + _STALLED_S
            if self._loop.time() >= deadline:
                break
            await within(min(deadline - self._loop.time(), _STALLED_S), ended.wait())
        return heard_at is not None

    def _pass_on(self, block: Block) -> None:
        if block.time > self._ignored_until:
            for listener in self._listeners:
                listener.put(block)
            if self._settings.keep_open and not self._listeners:
                self._pre_roll.append(block)
        if self._meters:
            self._show(peak_of(block.pcm))

    def _warn(self, message: str) -> None:
        for listener in self._listeners:
            listener.warn(message)
        self._show(message)

    def _show(self, reading: float | str) -> None:
        for meter in list(self._meters):
            meter(reading)
