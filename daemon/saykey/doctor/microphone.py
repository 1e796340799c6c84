"""Listens to the microphone for a moment. Only its level is kept."""

import math
import queue
from array import array
from collections.abc import Callable
from contextlib import suppress

from saykey.audio.device import DEFAULT, Fallbacks, InputDevice
from saykey.audio.mixing import LeftOutSound
from saykey.audio.pcm import duration_s
from saykey.checks import Check
from saykey.desktop.system import system
from saykey.errors import MicrophoneError, SaykeyError
from saykey.settings.schema import AudioSettings

# Gets dBFS as the audio comes, and None at its end.
ShowLevel = Callable[[float | None], None]

LISTEN_S = 3.0
# A Bluetooth headset can take seconds to switch to its microphone.
_PATIENCE_S = 6.0
_SILENT_DB, _FAINT_DB = -99.0, -50.0
_WHERE = system.sound_settings


def level_dbfs(pcm: bytes) -> float:
    values = array("h", pcm)
    power = sum(value * value for value in values) / max(1, len(values)) / 32768**2
    return max(_SILENT_DB, 10 * math.log10(power)) if power else _SILENT_DB


def check_microphone(settings: AudioSettings, show_level: ShowLevel) -> Check:
    try:
        device = InputDevice()
    except SaykeyError as error:
        return Check("microphone", "failed", str(error), system.portaudio_command())
    try:
        fallbacks, left_out_sound, loudest = _listen(device, settings, show_level)
    except MicrophoneError as error:
        return Check("microphone", "failed", str(error), f"Choose an input that works in {_WHERE}.")
    if loudest is None:
        fix = f"Plug it in again, or choose another in {_WHERE}."
        return Check("microphone", "failed", "It opens, but no audio comes.", fix)
    if any(fallbacks):
        reset = "audio.device default" if fallbacks.device else "audio.channel auto"
        return Check("microphone", "warning", str(fallbacks), f"saykey config set {reset}")
    if left_out_sound.warning:
        fix = f"If you were speaking, run: saykey config set audio.channel {min(left_out_sound.channels)}"
        return Check("microphone", "warning", left_out_sound.warning, fix)
    if loudest <= _SILENT_DB and settings.device.casefold() == DEFAULT and (fix := system.unmute_command()):
        return Check("microphone", "failed", "It is muted.", fix)
    # Only a warning, as a noise gate sounds the same while nobody speaks.
    if loudest < _FAINT_DB:
        heard = "nothing at all" if loudest <= _SILENT_DB else f"at most {loudest:.0f} dBFS"
        fix = f"Speak during the check. If you did, unmute or turn up the input in {_WHERE}."
        return Check("microphone", "warning", f"{settings.device}: heard {heard} in {LISTEN_S:g} s.", fix)
    return Check("microphone", "ok", f"{settings.device}, up to {loudest:.0f} dBFS")


def _listen(
    device: InputDevice, settings: AudioSettings, show_level: ShowLevel
) -> tuple[Fallbacks, LeftOutSound, float | None]:
    """The last value is the level of the loudest block, or None if no audio came."""
    blocks: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    levels, heard_s, left_out_sound = [], 0.0, LeftOutSound()

    def take(pcm: bytes, left_out: tuple[int, ...]) -> None:
        left_out_sound.note(pcm, left_out)
        blocks.put(pcm)

    try:
        fallbacks = device.open(settings, take, lambda: blocks.put(b""))
        with suppress(queue.Empty):
            while heard_s < LISTEN_S and (block := blocks.get(timeout=_PATIENCE_S)):
                heard_s += duration_s(block)
                levels.append(level_dbfs(block))
                show_level(levels[-1])
    finally:
        device.close()
        show_level(None)
    return fallbacks, left_out_sound, max(levels, default=None)
