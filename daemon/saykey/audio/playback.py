"""The inside of the process that speakers.py plays through."""

import os
import queue
import threading
from collections import deque
from typing import Any

import msgspec

from saykey.audio.pcm import SAMPLE_BYTES
from saykey.audio.resampling import resampled
from saykey.audio.speakers import ADVICE, Piece, Report, default_speakers
from saykey.child import Parent

# Enough to play on while a voice takes every core. What is buffered is dropped when the process is killed.
_BUFFER_S = 0.12
# The latency that a driver reports is believed up to this.
_LONGEST_DELAY_S = 1.0


class _Playback:
    """One stream for all the pieces. While it waits for the next, it plays silence."""

    def __init__(self, parent: Parent) -> None:
        import sounddevice

        self._parent = parent
        self._open = sounddevice.RawOutputStream
        self._device, _ = default_speakers()
        self._stream: Any = None
        self._rate = 0
        self._waiting: deque[bytes] = deque()
        self._playing = memoryview(b"")
        self._is_complete = False
        # How long until the last sample that was handed over is heard.
        self._buffered_s = 0.0
        self._took_sound = threading.Event()

    def add(self, piece: Piece) -> None:
        self._rate = self._rate or piece.rate
        self._waiting.append(resampled(piece.pcm, piece.rate, self._rate))
        if self._stream is None:
            self._stream = self._open(
                self._rate,
                device=self._device,
                channels=1,
                dtype="int16",
                latency=_BUFFER_S,
                callback=self._fill,
                finished_callback=lambda: self._parent.send(
                    Report("failed", f"The speakers were lost. {ADVICE}")
                ),
            )
            self._stream.start()

    def finish(self) -> None:
        self._is_complete = True
        if self._stream is None:
            self._parent.send(Report("heard"))

    def wait_for_speakers(self) -> None:
        """Returns when the speakers next take a block."""
        if self._stream:
            self._took_sound.wait()
            self._took_sound.clear()

    def _fill(self, output: Any, frames: int, time: Any, status: object) -> None:
        # Read first, as a last piece may be added while this runs.
        is_complete, block = self._is_complete, b""
        while len(block) < len(output) and (self._playing or self._waiting):
            if not self._playing:
                self._playing = memoryview(self._waiting.popleft())
                self._parent.send(Report("begun"))
            room = len(output) - len(block)
            block, self._playing = block + self._playing[:room], self._playing[room:]
        output[:] = block.ljust(frames * SAMPLE_BYTES, b"\0")
        if block:
            delay_s = min(time.outputBufferDacTime - time.currentTime, _LONGEST_DELAY_S)
            self._buffered_s = max(delay_s, self._stream.latency) + 2 * frames / self._rate
        else:
            self._buffered_s -= frames / self._rate
            if is_complete and self._buffered_s <= 0:
                self._parent.send(Report("heard"))
        self._took_sound.set()


def main() -> None:
    parent = Parent()
    lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def read() -> None:
        for line in parent.lines():
            lines.put(line)
        os._exit(0)

    # On a thread of its own, so that this process ends with its parent even while it is stuck in a driver.
    threading.Thread(target=read).start()
    try:
        playback = _Playback(parent)
        while True:
            if not parent.is_message(line := lines.get()):
                # If the speakers have stalled, later pings go unanswered and the parent kills this.
                playback.wait_for_speakers()
            elif piece := msgspec.json.decode(line, type=Piece | None):
                playback.add(piece)
            else:
                playback.finish()
    except Exception as error:
        parent.send(Report("failed", f"No sound can be played ({error}). {ADVICE}"))


if __name__ == "__main__":
    main()
