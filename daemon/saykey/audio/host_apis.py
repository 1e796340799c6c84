"""What differs between the systems' sound interfaces, by PortAudio's name for each."""

import ctypes
from collections.abc import Callable
from ctypes import byref, c_size_t, c_uint32
from typing import NamedTuple

_CORE_AUDIO = "/System/Library/Frameworks/CoreAudio.framework/CoreAudio"
_SYSTEM_OBJECT = 1
# kAudioHardwarePropertyDefaultInputDevice, in the global scope and the main element.
_DEFAULT_INPUT = (int.from_bytes(b"dIn "), int.from_bytes(b"glob"), 0)
_WAVE_MAPPER, _MAPPER_PREFERRED_GET = 0xFFFFFFFF, 0x2015
_WAVEINCAPSW_BYTES = 80


class HostApi(NamedTuple):
    # What to try when no microphone opens.
    advice: str
    # PortAudio lists devices only as it starts, which is slow. It is restarted when this value changes.
    devices: Callable[[], object] = lambda: None


def _core_audio_default() -> object:
    device, address = c_uint32(), (c_uint32 * 3)(*_DEFAULT_INPUT)
    size = c_uint32(ctypes.sizeof(device))
    ask = ctypes.CDLL(_CORE_AUDIO).AudioObjectGetPropertyData
    ask(_SYSTEM_OBJECT, address, 0, None, byref(size), byref(device))
    return device.value


def _mme_devices() -> object:
    """MME knows a device by its place in a list, which shifts when one is plugged in or made the default."""
    winmm, listed = ctypes.CDLL("winmm"), []
    for number in range(winmm.waveInGetNumDevs()):
        capabilities = ctypes.create_string_buffer(_WAVEINCAPSW_BYTES)
        winmm.waveInGetDevCapsW(c_size_t(number), capabilities, _WAVEINCAPSW_BYTES)
        listed.append(capabilities.raw)
    default, flags = c_uint32(), c_uint32()
    winmm.waveInMessage(c_size_t(_WAVE_MAPPER), _MAPPER_PREFERRED_GET, byref(default), byref(flags))
    return listed, default.value


_HOST_APIS = {
    "Core Audio": HostApi(
        "Plug one in, and check that Saykey is allowed in System Settings > Privacy & Security > Microphone.",
        _core_audio_default,
    ),
    "MME": HostApi(
        "Plug one in, and check that desktop apps are allowed in Settings > Privacy & security > Microphone.",
        _mme_devices,
    ),
}
_OTHER = HostApi(
    "Plug one in, and check that the sound server is running and that no other program holds the device."
)


def host_api_named(name: str) -> HostApi:
    return _HOST_APIS.get(name, _OTHER)
