"""Hears what is played to a desktop's sink `mic`."""

import subprocess
import threading
import time

import numpy as np

from tests.rig.desktop import wait_until


class Recording:
    def __init__(self, desktop, rate=48_000, source="@DEFAULT_SOURCE@"):
        self.rate, self._blocks = rate, []
        options = ("-d", source, "--raw", "--format=s16le", "--channels=1", f"--rate={rate}")
        self._process = desktop.spawn("parec", *options, "--latency-msec=10", stdout=subprocess.PIPE)
        threading.Thread(target=self._read, daemon=True).start()
        wait_until(lambda: self._blocks, "the recording to start")

    def _read(self):
        while block := self._process.stdout.read(self.rate // 200 * 2):
            self._blocks.append((time.monotonic(), np.frombuffer(block, "<i2")))

    @property
    def sound_times(self):
        """When each 5 ms that was not silent arrived, by time.monotonic."""
        return [at for at, block in [*self._blocks] if block.any()]

    def sound(self):
        """From the first sound to the last, once there has been 0.3 s of silence from now on."""
        count = len(self._blocks) + 60
        wait_until(
            lambda: len(self._blocks) >= count and not any(block.any() for _, block in self._blocks[-60:]),
            "silence",
        )
        return np.trim_zeros(np.concatenate([block for _, block in self._blocks]))
