"""Opens an input device through PortAudio. Everything here may block, so it runs on one thread of its own."""

import ctypes
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import msgspec

from saykey.audio.pcm import FRAME, RATE
from saykey.child import output_of, python_command, run_async
from saykey.errors import SaykeyError

DEFAULT = "default"
_LISTING_S = 8


class MicrophoneError(SaykeyError):
    """No audio can be had just now."""


@contextmanager
def _alsa_silenced() -> Iterator[None]:
    """ALSA complains on descriptor 2 about every device that isn't there."""
    saved = os.dup(2)
    with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


def _unload_alsa_plugins() -> None:
    """Listing devices loads every plugin, FFmpeg's 11 MB among them. ALSA reloads the one that is used."""
    with suppress(OSError, AttributeError):
        ctypes.CDLL("libasound.so.2").snd_config_update_free_global()


class InputDevice:
    def __init__(self) -> None:
        try:
            with _alsa_silenced():
                import sounddevice
        except OSError as error:
            raise SaykeyError(
                "PortAudio is not installed, so Saykey can't record. Install it: libportaudio2 on Debian "
                "and Ubuntu, portaudio elsewhere."
            ) from error
        _unload_alsa_plugins()
        self._portaudio = sounddevice
        self._stream: Any = None
        self._users_source = os.environ.get("PULSE_SOURCE")

    def open(self, name: str, on_audio: Callable[[bytes], None], on_end: Callable[[], None]) -> str:
        """Returns a warning, if the default had to stand in for the device that is named."""
        self.close()
        with _alsa_silenced():
            with suppress(self._portaudio.PortAudioError, LookupError):
                self._start(self._find(name), on_audio, on_end)
                return ""
            try:
                self._rescan()
                with suppress(LookupError):
                    self._start(self._find(name), on_audio, on_end)
                    return ""
                self._start(self._find(DEFAULT), on_audio, on_end)
            except self._portaudio.PortAudioError as error:
                raise MicrophoneError(
                    "No microphone could be opened. Plug one in, and check that the sound server is running "
                    "and that no other program holds the device."
                ) from error
            known = ", ".join([*sound_server_sources().values(), *self.inputs().values()])
            return f'No microphone is called "{name}", so the default is used. audio.device can be: {known}.'

    def close(self) -> None:
        if stream := self._stream:
            self._stream = None
            with _alsa_silenced():
                stream.close(ignore_errors=True)

    def _rescan(self) -> None:
        # PortAudio lists devices only when it starts, and sounddevice has no public way to restart it.
        with suppress(self._portaudio.PortAudioError):
            self._portaudio._terminate()
        self._portaudio._initialize()
        _unload_alsa_plugins()

    def inputs(self) -> dict[int, str]:
        return {
            each["index"]: each["name"]
            for each in self._portaudio.query_devices()
            if each["max_input_channels"]
        }

    def _find(self, name: str) -> int | None:
        os.environ.pop("PULSE_SOURCE", None)
        if name.casefold() == DEFAULT:
            os.environ.update({"PULSE_SOURCE": self._users_source} if self._users_source else {})
            return None
        inputs, wanted = self.inputs(), name.casefold()
        # PortAudio sees a sound server as one device, and the hardware behind it as busy.
        for source, description in sound_server_sources().items():
            if wanted in source.casefold() or wanted in description.casefold():
                os.environ["PULSE_SOURCE"] = source
                return next((index for index, each in inputs.items() if each == "pulse"), None)
        for index, each in sorted(inputs.items(), key=lambda entry: len(entry[1])):
            if wanted in each.casefold():
                return index
        raise LookupError(name)

    def _start(
        self, device: int | None, on_audio: Callable[[bytes], None], on_end: Callable[[], None]
    ) -> None:
        native = self._portaudio.query_devices(device, "input")
        native_rate, most_channels = int(native["default_samplerate"]), native["max_input_channels"]
        shapes = [
            (RATE, 1),
            (native_rate, 1),
            (native_rate, min(2, most_channels)),
            (native_rate, most_channels),
        ]
        for rate, channels in shapes:
            with suppress(self._portaudio.PortAudioError):
                self._portaudio.check_input_settings(device, channels, "int16", samplerate=rate)
                break
        convert = _converter(rate, channels)
        self._stream = self._portaudio.RawInputStream(
            rate,
            FRAME * rate // RATE,
            device,
            channels,
            "int16",
            callback=lambda block, *_: on_audio(convert(bytes(block))),
            finished_callback=on_end,
        )
        try:
            self._stream.start()
        except self._portaudio.PortAudioError:
            self.close()
            raise


class NoInputDevice(InputDevice):
    """For a daemon without the desktop, which does not load PortAudio."""

    def __init__(self, reason: str) -> None:
        self._reason = reason
        self._stream = None

    def open(self, name: str, on_audio: Callable[[bytes], None], on_end: Callable[[], None]) -> str:
        raise MicrophoneError(self._reason)


def _converter(rate: int, channels: int) -> Callable[[bytes], bytes]:
    if (rate, channels) == (RATE, 1):
        return lambda pcm: pcm
    # Only now, as numpy would add half again to the daemon's memory.
    from saykey.audio.resampling import Resampler

    return Resampler(rate, channels).convert


class _Source(msgspec.Struct):
    name: str
    description: str | None = None


def sound_server_sources() -> dict[str, str]:
    """Names and descriptions from PulseAudio or PipeWire, real inputs before the monitors of outputs."""
    try:
        sources = msgspec.json.decode(
            output_of("pactl", "-f", "json", "list", "sources", timeout_s=2) or "", type=list[_Source]
        )
    except (msgspec.DecodeError, UnicodeError):
        return {}
    sources.sort(key=lambda source: source.name.endswith(".monitor"))
    return {source.name: source.description or source.name for source in sources}


async def microphone_names() -> list[str]:
    """Values for audio.device, from a child: PortAudio can't look again while it has a device open."""
    try:
        listing = await run_async(*python_command(__name__), timeout_s=_LISTING_S)
        return msgspec.json.decode(listing.output, type=list[str])
    except (OSError, msgspec.DecodeError):
        raise MicrophoneError("The microphones could not be listed. Run `saykey doctor`.") from None


if __name__ == "__main__":
    # Behind a sound server, what PortAudio lists is the same hardware again, and busy.
    found = list(sound_server_sources().values())
    with suppress(SaykeyError):
        found = found or list(InputDevice().inputs().values())
    sys.stdout.buffer.write(msgspec.json.encode([name for name in dict.fromkeys(found) if name != DEFAULT]))
