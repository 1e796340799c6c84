"""Records from a device through PortAudio. Any call here may block, even for ever."""

import atexit
import ctypes
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import product
from threading import Event, Lock
from typing import Any

from saykey.audio.host_apis import host_api_named
from saykey.audio.pcm import FRAME, RATE
from saykey.errors import MicrophoneError, SaykeyError

# MME cuts a name to this many characters.
_CUT_NAME = 31
# ALSA's converters take any number of channels, and claim this many or more.
_ANY_CHANNELS = 32

# Given the number of channels and the rate, it returns the callback for each block.
MakeCallback = Callable[[int, int], Callable[[bytes], None]]


class _AlsaSilence:
    """ALSA complains on descriptor 2 about every device that isn't there. The last thread out restores it."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._threads = self._saved = 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._threads:
                self._saved = os.dup(2)
                with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
                    os.dup2(nowhere.fileno(), 2)
            self._threads += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._threads -= 1
            if not self._threads:
                os.dup2(self._saved, 2)
                os.close(self._saved)


_alsa_silenced = _AlsaSilence()


def _unload_alsa_plugins() -> None:
    """Listing devices loads every plugin, FFmpeg's 11 MB among them. ALSA reloads the one that is used."""
    with suppress(OSError, AttributeError):
        ctypes.CDLL("libasound.so.2").snd_config_update_free_global()


class PortAudio:
    def __init__(self) -> None:
        try:
            with _alsa_silenced:
                import sounddevice
        except OSError as error:
            raise SaykeyError(
                "PortAudio is not installed, so Saykey can't record. Install it: libportaudio2 on Debian "
                "and Ubuntu, portaudio elsewhere."
            ) from error
        _unload_alsa_plugins()
        # It would wait at exit for a device that is stuck.
        atexit.unregister(sounddevice._exit_handler)
        self._library = sounddevice
        self._opening = Lock()
        self._streams: list[object] = []
        self._host_api = host_api_named(next((each["name"] for each in sounddevice.query_hostapis()), ""))
        self._devices_seen = self._host_api.devices()

    def names(self) -> list[str]:
        """Windows lists each device under four interfaces, so these are only the first one's."""
        return [each["name"] for each in self._inputs() if each["hostapi"] == 0]

    @contextmanager
    def recording(self, name: str | None, make_callback: MakeCallback, stop: Event) -> Iterator[None]:
        """Raises LookupError if no device has that name. The end of the device sets `stop`."""
        # An earlier opening may be stuck, and PortAudio is not made for two at once.
        while not self._opening.acquire(timeout=0.1):
            if stop.is_set():
                raise MicrophoneError("The microphone is still being opened.")
        try:
            with _alsa_silenced:
                stream = self._open(name, make_callback, stop)
        except self._library.PortAudioError as error:
            raise MicrophoneError(f"No microphone could be opened. {self._host_api.advice}") from error
        finally:
            self._opening.release()
        try:
            yield
        finally:
            with _alsa_silenced:
                stream.close(ignore_errors=True)
            self._streams.remove(stream)

    def _open(self, name: str | None, make_callback: MakeCallback, stop: Event) -> Any:
        if self._host_api.devices() == self._devices_seen:
            with suppress(self._library.PortAudioError, LookupError):
                return self._start(self._find(name), make_callback, stop)
        self._rescan()
        return self._start(self._find(name), make_callback, stop)

    def _rescan(self) -> None:
        # Restarting would free memory that a stream still uses, if one is stuck in closing.
        if self._streams:
            return
        self._devices_seen = self._host_api.devices()
        # PortAudio lists devices only when it starts, and sounddevice has no public way to restart it.
        with suppress(self._library.PortAudioError):
            self._library._terminate()
        self._library._initialize()
        _unload_alsa_plugins()

    def _inputs(self) -> list[dict[str, Any]]:
        inputs = [each for each in self._library.query_devices() if each["max_input_channels"]]
        names = {each["name"] for each in inputs}
        for each in inputs:
            whole = [name for name in names if name[:_CUT_NAME] == each["name"] != name]
            if len(whole) == 1:
                each["name"] = whole[0]
        return inputs

    def _find(self, name: str | None) -> int | None:
        if name is None:
            return None
        for each in sorted(self._inputs(), key=lambda each: (each["hostapi"], len(each["name"]))):
            if name.casefold() in each["name"].casefold():
                return int(each["index"])
        raise LookupError(name)

    def _start(self, device: int | None, make_callback: MakeCallback, stop: Event) -> Any:
        native = self._library.query_devices(device, "input")
        native_rate, most = int(native["default_samplerate"]), native["max_input_channels"]
        is_alsa = self._library.query_hostapis(native["hostapi"])["name"] == "ALSA"
        if is_alsa and most >= _ANY_CHANNELS and "(hw:" not in native["name"]:
            most = 2
        for channels, rate in product((most, min(2, most), 1), (RATE, native_rate)):
            with suppress(self._library.PortAudioError):
                self._library.check_input_settings(device, channels, "int16", samplerate=rate)
                break
        on_block = make_callback(channels, rate)
        stream = self._library.RawInputStream(
            rate,
            FRAME * rate // RATE,
            device,
            channels,
            "int16",
            callback=lambda block, *_: on_block(bytes(block)),
            finished_callback=stop.set,
        )
        try:
            stream.start()
        except self._library.PortAudioError:
            stream.close(ignore_errors=True)
            raise
        self._streams.append(stream)
        return stream
