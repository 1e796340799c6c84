"""The microphone, on the event loop: open only when wanted, and opened again when it drops out."""

import asyncio
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Protocol

from saykey.audio.device import InputDevice, MicrophoneError
from saykey.audio.pcm import FRAME, peak_of, samples
from saykey.settings.schema import AudioSettings

PRE_ROLL_S = 0.5
# A Bluetooth headset can take 3 s to switch to its microphone.
_FIRST_AUDIO_S = 6.0
_STALLED_S = 2.0
_REOPEN_TRIES, _REOPEN_PAUSE_S = 20, 0.25

# It is given a peak from 0 to 1, or what is wrong.
Meter = Callable[[float | str], None]


class Listener(Protocol):
    def hear(self, pcm: bytes) -> None: ...
    def warn(self, message: str) -> None: ...
    def lose_microphone(self, message: str) -> None: ...


class Microphone:
    def __init__(self, device: InputDevice, settings: AudioSettings) -> None:
        self._device = device
        self._settings = settings
        self._loop = asyncio.get_running_loop()
        self._thread = ThreadPoolExecutor(1, "microphone")
        self._listener: Listener | None = None
        self._capture: asyncio.Task[None] | None = None
        self._pre_roll: deque[bytes] = deque(maxlen=samples(PRE_ROLL_S) // FRAME)
        self._meters: set[Meter] = set()
        self._available = False
        self._warning = ""

    def configure(self, settings: AudioSettings, available: bool) -> None:
        """Unless `available`, only a dictation opens the microphone."""
        if settings.device != self._settings.device and not self._listener:
            self._close()
        self._settings = settings
        self._available = available
        self._settle()

    def attach(self, listener: Listener) -> None:
        self._listener = listener
        if self._capture and self._warning:
            listener.warn(self._warning)
        while self._pre_roll:
            listener.hear(self._pre_roll.popleft())
        self._settle()

    def detach(self, listener: Listener) -> None:
        if self._listener is listener:
            self._listener = None
            self._settle()

    def watch(self, meter: Meter) -> Callable[[], None]:
        """Keep the microphone open to show its level. Returns its undoing."""

        def unwatch() -> None:
            self._meters.remove(meter)
            self._settle()

        self._meters.add(meter)
        self._settle()
        return unwatch

    async def check(self) -> str:
        """What is wrong with the microphone, if anything."""

        def probe() -> str:
            try:
                return self._device.open(self._settings.device, lambda _: None, lambda: None)
            except MicrophoneError as error:
                return str(error)
            finally:
                self._device.close()

        return "" if self._capture else await self._loop.run_in_executor(self._thread, probe)

    def _settle(self) -> None:
        standing_by = self._available and (self._settings.keep_open or self._meters)
        if not (self._listener or standing_by):
            self._close()
        elif self._capture is None:
            self._capture = asyncio.create_task(self._keep_capturing())

    def _close(self) -> None:
        self._pre_roll.clear()
        if self._capture:
            self._capture.cancel()
            self._capture = None
            self._thread.submit(self._device.close)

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
        listener, self._listener = self._listener, None
        self._close()
        self._show(problem)
        if listener:
            listener.lose_microphone(problem)

    async def _capture_once(self) -> bool:
        """Until the device ends or stalls. Returns whether it gave anything."""
        blocks: asyncio.Queue[bytes | None] = asyncio.Queue()

        def post(block: bytes | None = None) -> None:
            with suppress(RuntimeError):  # The loop has closed.
                self._loop.call_soon_threadsafe(blocks.put_nowait, block)

        opening = self._loop.run_in_executor(
            self._thread, self._device.open, self._settings.device, post, post
        )
        self._warning = await opening
        if self._warning:
            self._warn(self._warning)
        heard = False
        with suppress(TimeoutError):
            async with asyncio.timeout(_FIRST_AUDIO_S) as deadline:
                while (block := await blocks.get()) is not None:
                    heard = True
                    deadline.reschedule(self._loop.time() + _STALLED_S)
                    self._pass_on(block)
        return heard

    def _pass_on(self, block: bytes) -> None:
        if self._listener:
            self._listener.hear(block)
        elif self._settings.keep_open:
            self._pre_roll.append(block)
        if self._meters:
            self._show(peak_of(block))

    def _warn(self, message: str) -> None:
        if self._listener:
            self._listener.warn(message)
        self._show(message)

    def _show(self, reading: float | str) -> None:
        for meter in list(self._meters):
            meter(reading)
