"""How the overlay's and the sounds' processes take their orders."""

import os
import queue
import threading
import time
from contextlib import suppress

from saykey.child import Parent

# Enough for a sound to end.
_GRACE_S = 1.0


class Feed:
    """Making one tells the daemon that this process is ready. The process ends when its input does."""

    def __init__(self) -> None:
        self._parent = Parent()
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._read, daemon=True).start()
        self._parent.send(True)

    def newest(self, timeout_s: float | None = None) -> bytes | None:
        """Older orders are out of date. Pings are answered only here, so a stuck caller is noticed."""
        newest = None
        with suppress(queue.Empty):
            line = self._lines.get(timeout=timeout_s)
            while line:
                newest = line if self._parent.is_message(line) else newest
                line = self._lines.get_nowait()
            if newest is None:
                os._exit(0)
            self._lines.put(line)
        return newest

    def _read(self) -> None:
        for line in self._parent.lines():
            self._lines.put(line)
        self._lines.put(b"")
        # The main thread may be stuck, and the daemon no longer there to end it.
        time.sleep(_GRACE_S)
        os._exit(0)
