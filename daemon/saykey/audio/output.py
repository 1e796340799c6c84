"""Which speakers to use. Only the processes that play import this, as it starts PortAudio."""

import sounddevice


def default_speakers() -> tuple[int | None, int]:
    """The device and its own rate. Raises PortAudioError if there is none."""
    # On Arch, ALSA's default is the first card, unless a package points it at the sound server.
    device = next((each["index"] for each in sounddevice.query_devices() if each["name"] == "pulse"), None)
    return device, int(sounddevice.query_devices(device, "output")["default_samplerate"])
