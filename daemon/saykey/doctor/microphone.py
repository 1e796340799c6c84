"""Listens to the microphone for a moment. Only its level is kept."""

import math
import queue
import shutil
import sys
from array import array
from collections.abc import Callable
from contextlib import suppress

from saykey.audio.device import DEFAULT, InputDevice, MicrophoneError
from saykey.audio.pcm import duration_s
from saykey.checks import Check
from saykey.errors import SaykeyError
from saykey.resources.hardware.gpus import run_tool
from saykey.settings.schema import AudioSettings

# Gets dBFS as the audio comes, and None at its end.
ShowLevel = Callable[[float | None], None]

LISTEN_S = 3.0
# A Bluetooth headset can take seconds to switch to its microphone.
_PATIENCE_S = 6.0
_SILENT_DB, _FAINT_DB = -99.0, -50.0
_WHERE = {
    "win32": "Settings > System > Sound > Input",
    "darwin": "System Settings > Sound > Input",
}.get(sys.platform, "the desktop's sound settings, or `pavucontrol`")
_PORTAUDIO_FIXES = {
    "apt-get": "sudo apt-get install libportaudio2 libasound2-plugins",
    "dnf": "sudo dnf install portaudio alsa-plugins-pulseaudio",
    "pacman": "sudo pacman -S portaudio alsa-plugins",
    "zypper": "sudo zypper install libportaudio2 alsa-plugins-pulse",
}


def level_dbfs(pcm: bytes) -> float:
    values = array("h", pcm)
    power = sum(value * value for value in values) / max(1, len(values)) / 32768**2
    return max(_SILENT_DB, 10 * math.log10(power)) if power else _SILENT_DB


def check_microphone(settings: AudioSettings, show_level: ShowLevel) -> Check:
    try:
        device = InputDevice()
    except SaykeyError as error:
        fix = next((fix for tool, fix in _PORTAUDIO_FIXES.items() if shutil.which(tool)), "")
        return Check("microphone", "failed", str(error), fix)
    try:
        warning, loudest = _listen(device, settings.device, show_level)
    except MicrophoneError as error:
        return Check("microphone", "failed", str(error), f"Choose an input that works in {_WHERE}.")
    if loudest is None:
        fix = f"Plug it in again, or choose another in {_WHERE}."
        return Check("microphone", "failed", "It opens, but no audio comes.", fix)
    if warning:
        return Check("microphone", "warning", warning, "saykey config set audio.device default")
    if loudest <= _SILENT_DB and settings.device.casefold() == DEFAULT and _default_is_muted():
        return Check("microphone", "failed", "It is muted.", "pactl set-source-mute @DEFAULT_SOURCE@ 0")
    # Only a warning, as a noise gate sounds the same while nobody speaks.
    if loudest < _FAINT_DB:
        heard = "nothing at all" if loudest <= _SILENT_DB else f"at most {loudest:.0f} dBFS"
        fix = f"Speak during the check. If you did, unmute or turn up the input in {_WHERE}."
        return Check("microphone", "warning", f"{settings.device}: heard {heard} in {LISTEN_S:g} s.", fix)
    return Check("microphone", "ok", f"{settings.device}, up to {loudest:.0f} dBFS")


def _listen(device: InputDevice, name: str, show_level: ShowLevel) -> tuple[str, float | None]:
    """The device's warning, and the level of the loudest block."""
    blocks: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    levels, heard_s = [], 0.0
    try:
        warning = device.open(name, blocks.put, lambda: blocks.put(b""))
        with suppress(queue.Empty):
            while heard_s < LISTEN_S and (block := blocks.get(timeout=_PATIENCE_S)):
                heard_s += duration_s(block)
                levels.append(level_dbfs(block))
                show_level(levels[-1])
    finally:
        device.close()
        show_level(None)
    return warning, max(levels, default=None)


def _default_is_muted() -> bool:
    return "yes" in run_tool("env", "LC_ALL=C", "pactl", "get-source-mute", "@DEFAULT_SOURCE@")
