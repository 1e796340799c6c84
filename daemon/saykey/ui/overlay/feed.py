"""A child's end of the pipes that `child.Child` holds."""

import os
import queue
import sys
import threading
import time
from contextlib import suppress

# Enough for a sound to end.
_GRACE_S = 1.0


class Feed:
    """Making one tells the daemon that this process is ready. The process ends when its input does."""

    def __init__(self) -> None:
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._owed = 1
        threading.Thread(target=self._read, daemon=True).start()

    def take(self, timeout_s: float | None = None) -> list[bytes]:
        """All the lines that are waiting. Coming back for more confirms the ones before."""
        os.write(1, b"." * self._owed)
        lines = []
        with suppress(queue.Empty):
            lines.append(self._lines.get(timeout=timeout_s))
            while True:
                lines.append(self._lines.get_nowait())
        if lines == [b""]:
            os._exit(0)
        if b"" in lines:
            self._lines.put(lines.pop())
        self._owed = len(lines)
        return lines

    def _read(self) -> None:
        # Not sys.stdin's own buffer, whose lock would abort an interpreter that is exiting.
        with suppress(OSError), open(sys.stdin.fileno(), "rb", closefd=False) as lines:
            for line in lines:
                self._lines.put(line)
        self._lines.put(b"")
        # The main thread may be stuck, and the daemon no longer there to end it.
        time.sleep(_GRACE_S)
        os._exit(0)
