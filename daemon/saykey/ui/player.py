"""The process that plays the cues, with a PortAudio of its own: the microphone restarts the daemon's."""

import json

import sounddevice

from saykey.audio.speakers import default_speakers
from saykey.ui.cues import synthesise
from saykey.ui.feed import Feed


def main() -> None:
    try:
        device, rate = default_speakers()
    except sounddevice.PortAudioError:
        return
    feed = Feed()
    while True:
        if cue := feed.newest():
            # Opened for each cue, so that the speakers can sleep in between.
            with sounddevice.RawOutputStream(
                rate, device=device, channels=1, dtype="int16", latency=0.06
            ) as speakers:
                speakers.write(synthesise(json.loads(cue), rate))


if __name__ == "__main__":
    main()
