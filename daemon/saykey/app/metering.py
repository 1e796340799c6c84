"""The microphone, shared between a dictation and whoever watches its level."""

from collections import deque
from collections.abc import Callable

from saykey.audio.input_device import InputDevice
from saykey.audio.microphone import PRE_ROLL_S, Listener, Microphone
from saykey.audio.pcm import FRAME, peak_of, samples
from saykey.settings.schema import AudioSettings

# It is given a peak from 0 to 1, or what is wrong.
Meter = Callable[[float | str], None]


class MeteredMicrophone(Microphone):
    """It is its own only listener, and passes on what it hears, so the device is never opened twice."""

    def __init__(self, device: InputDevice, settings: AudioSettings) -> None:
        super().__init__(device, settings)
        self._dictation: Listener | None = None
        self._meters: set[Meter] = set()
        self._may_meter = True
        self._heard_meanwhile: deque[bytes] = deque(maxlen=samples(PRE_ROLL_S) // FRAME)

    def watch(self, meter: Meter) -> Callable[[], None]:
        """Returns its undoing."""

        def unwatch() -> None:
            self._meters.remove(meter)
            self._follow_demand()

        self._meters.add(meter)
        self._follow_demand()
        return unwatch

    def configure(self, settings: AudioSettings, available: bool) -> None:
        if settings.device != self._settings.device and not self._dictation:
            super().detach(self)
        super().configure(settings, available)
        self._may_meter = available
        self._follow_demand()

    def attach(self, listener: Listener) -> None:
        self._dictation = listener
        while self._heard_meanwhile:
            listener.hear(self._heard_meanwhile.popleft())
        super().attach(self)

    def detach(self, listener: Listener) -> None:
        if self._dictation is listener:
            self._dictation = None
            self._follow_demand()

    def hear(self, pcm: bytes) -> None:
        if self._dictation:
            self._dictation.hear(pcm)
        elif self._settings.keep_open:
            self._heard_meanwhile.append(pcm)
        if self._meters:
            self._show(peak_of(pcm))

    def warn(self, message: str) -> None:
        if self._dictation:
            self._dictation.warn(message)
        self._show(message)

    def lose_microphone(self, message: str) -> None:
        dictation, self._dictation = self._dictation, None
        if dictation:
            dictation.lose_microphone(message)
        self._show(message)

    def _show(self, reading: float | str) -> None:
        for meter in list(self._meters):
            meter(reading)

    def _follow_demand(self) -> None:
        if self._dictation:
            return
        self._heard_meanwhile.clear()
        if self._meters and self._may_meter:
            super().attach(self)
        else:
            super().detach(self)
