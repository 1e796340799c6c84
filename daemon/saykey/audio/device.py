"""Finds and opens the microphone. Each opening has a thread, which is left behind if the device hangs."""

import sys
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import NamedTuple

import msgspec

from saykey.audio.mixing import Mixer
from saykey.audio.pcm import RATE
from saykey.audio.portaudio import PortAudio
from saykey.audio.pulse import ServerGone, sound_server
from saykey.audio.resampling import resampler
from saykey.child import python_command, run_async
from saykey.errors import MicrophoneError, SaykeyError
from saykey.settings.schema import AudioSettings

DEFAULT = "default"
OPEN_S, CLOSE_S = 10.0, 1.0
_LISTING_S = 8
_STUCK = "The microphone does not answer. Plug it in again. If that does not help, restart Saykey."
_NO_SERVER = "The sound server gives no microphone. Check that it is running, and that one is plugged in."

# It is given a block, and the channels that had sound and were left out of it.
OnAudio = Callable[[bytes, tuple[int, ...]], None]


class Fallbacks(NamedTuple):
    """For each setting, a warning if what it names is missing and the default is used."""

    device: str = ""
    channel: str = ""

    def __str__(self) -> str:
        return " ".join(self).strip()


class InputDevice:
    """`open` and `close` block, for at most OPEN_S and CLOSE_S."""

    def __init__(self) -> None:
        self._portaudio = PortAudio()
        self._recording: _Recording | None = None
        self._is_shut = False

    def open(self, settings: AudioSettings, on_audio: OnAudio, on_end: Callable[[], None]) -> Fallbacks:
        """If it was on a sound server and has not been closed since, it does not fall back to PortAudio."""
        # While the server restarts, PortAudio would take the card from under it.
        needs_server = self._recording is not None and self._recording.needs_server
        self.close()
        self._recording = recording = _Recording(self._portaudio, settings, on_audio, on_end, needs_server)
        if self._is_shut:
            recording.abandon()
        recording.start()
        try:
            outcome = recording.outcome.get(timeout=OPEN_S)
        except Empty:
            outcome = MicrophoneError(_STUCK)
        if isinstance(outcome, Exception):
            recording.abandon()
            raise outcome
        return outcome

    def close(self) -> None:
        if recording := self._recording:
            self._recording = None
            recording.abandon()
            recording.join(CLOSE_S)

    def shut(self) -> None:
        """For quitting, from any thread: `open` gives up at once, now and from now on."""
        self._is_shut = True
        if recording := self._recording:
            recording.abandon()


class NoInputDevice(InputDevice):
    """For a daemon without the desktop, which does not load PortAudio."""

    def __init__(self, reason: str) -> None:
        self._reason = reason
        self._recording = None

    def open(self, settings: AudioSettings, on_audio: OnAudio, on_end: Callable[[], None]) -> Fallbacks:
        raise MicrophoneError(self._reason)


class _Recording(Thread):
    """Opens the device, waits for its end, and closes it. One that opens too late is closed at once."""

    def __init__(
        self,
        portaudio: PortAudio,
        settings: AudioSettings,
        on_audio: OnAudio,
        on_end: Callable[[], None],
        needs_server: bool,
    ) -> None:
        super().__init__(name="recording", daemon=True)
        # Only the first entry is read: the warnings once it is open, or why it did not open.
        self.outcome: SimpleQueue[Fallbacks | Exception] = SimpleQueue()
        self.needs_server = needs_server
        self._portaudio = portaudio
        self._settings = settings
        self._on_audio, self._on_end = on_audio, on_end
        self._ended = Event()
        self._has_opened = self._is_listed = False
        self._device_warning = self._channel_warning = ""
        self._sources: list[str] = []

    def abandon(self) -> None:
        self._ended.set()
        self.outcome.put(MicrophoneError(_STUCK))

    def run(self) -> None:
        name = self._settings.device
        try:
            try:
                self._record(None if name.casefold() == DEFAULT else name)
            except LookupError:
                self._device_warning = self._why_not(name)
                self._record(None)
        except Exception as error:
            if self._has_opened:
                raise
            self.outcome.put(error)

    def _why_not(self, name: str) -> str:
        if self._is_listed:
            return f'The sound server would not open "{name}", so the default is used. Plug it in again.'
        known = ", ".join([*self._sources, *self._portaudio.names()])
        return f'No microphone is called "{name}", so the default is used. audio.device can be: {known}.'

    def _record(self, name: str | None) -> None:
        # PortAudio sees a sound server as one device, and the hardware behind it as busy.
        with suppress(ServerGone):
            self._record_from_server(name)
        if self._has_opened:
            self._on_end()
        elif self.needs_server:
            raise LookupError(name) if name else MicrophoneError(_NO_SERVER)
        elif not self._ended.is_set():
            with self._portaudio.recording(name, self._make_callback, self._ended):
                self._note_opened()
                self._ended.wait()
                self._on_end()

    def _record_from_server(self, name: str | None) -> None:
        def on_open(channels: int) -> Callable[[bytes], None]:
            on_block = self._make_callback(channels, RATE)
            self.needs_server = True
            self._note_opened()
            return on_block

        with sound_server(self._ended) as server:
            if name is None:
                source = server.source()
            else:
                sources, wanted = server.sources(), name.casefold()
                self._sources = [each.description for each in sources]
                named = (
                    s for s in sources if wanted in s.name.casefold() or wanted in s.description.casefold()
                )
                # A whole name may be a part of another.
                source = min(named, key=lambda each: each.description.casefold() != wanted, default=None)
                self._is_listed = source is not None
            if source:
                server.record(source, name is None, on_open)

    def _note_opened(self) -> None:
        self._has_opened = True
        self.outcome.put(Fallbacks(self._device_warning, self._channel_warning))

    def _make_callback(self, channels: int, rate: int) -> Callable[[bytes], None]:
        mixer, resample = Mixer(channels, self._settings.channel), resampler(rate)
        self._channel_warning = ""
        if mixer.lacks_choice:
            self._channel_warning = (
                f"The microphone has no channel {self._settings.channel}, so Saykey chose by itself. "
                f'Set audio.channel to "auto", or to at most {channels}.'
            )

        def take(pcm: bytes) -> None:
            if not self._ended.is_set():
                self._on_audio(resample(mixer.mix(pcm)), mixer.left_out)

        return take


async def microphone_names() -> list[str]:
    """Values for audio.device, from a child: PortAudio can't look again while it has a device open."""
    try:
        listing = await run_async(*python_command(__name__), timeout_s=_LISTING_S)
        return msgspec.json.decode(listing.output, type=list[str])
    except (OSError, msgspec.DecodeError):
        raise MicrophoneError("The microphones could not be listed. Run `saykey doctor`.") from None


if __name__ == "__main__":
    found: list[str] = []
    with suppress(ServerGone), sound_server(Event()) as running:
        found = [source.description for source in running.sources()]
    # Behind a sound server, what PortAudio lists is the same hardware again, and busy.
    with suppress(SaykeyError):
        found = found or PortAudio().names()
    sys.stdout.buffer.write(msgspec.json.encode([name for name in dict.fromkeys(found) if name != DEFAULT]))
