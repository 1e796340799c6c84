"""A copy of the audio whose text has not been delivered yet, so that a killed daemon loses no words.

It lives in the user's runtime folder, which is RAM and is emptied at logout, or else nowhere.
"""

import os
import time
from contextlib import suppress
from pathlib import Path

from saykey.audio.pcm import SAMPLE_BYTES


def _folder() -> Path | None:
    runtime = Path(os.environ.get("XDG_RUNTIME_DIR", ""))
    return runtime / "saykey" / "unheard" if runtime.is_absolute() else None


class Recovery:
    """Failing to write is never an error: the audio is in memory too."""

    def __init__(self, path: Path | None = None) -> None:
        folder = _folder()
        self._path = path or (folder / f"{time.time_ns():020}.pcm" if folder else None)
        # Where in the recording the file starts, in samples.
        self.start = 0

    @classmethod
    def left_behind(cls) -> list["Recovery"]:
        folder = _folder()
        return [cls(path) for path in sorted(folder.glob("*.pcm"))] if folder else []

    def read(self) -> bytes:
        with suppress(OSError):
            pcm = self._path.read_bytes() if self._path else b""
            return pcm[: len(pcm) // SAMPLE_BYTES * SAMPLE_BYTES]
        return b""

    def append(self, pcm: bytes) -> None:
        if self._path:
            with suppress(OSError):
                self._path.parent.mkdir(mode=0o700, exist_ok=True)
                with self._path.open("ab") as file:
                    file.write(pcm)

    def drop_before(self, position: int) -> None:
        dropped, self.start = max(0, position - self.start), max(position, self.start)
        if self._path and dropped:
            with suppress(OSError), self._path.open("rb") as file:
                file.seek(dropped * SAMPLE_BYTES)
                fresh = self._path.with_suffix(".new")
                fresh.write_bytes(file.read())
                fresh.replace(self._path)

    def discard(self) -> None:
        if path := self._path:
            self._path = None
            with suppress(OSError):
                path.unlink()
