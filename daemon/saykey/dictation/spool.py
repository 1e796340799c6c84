"""A copy of the audio that has no text yet, so that a killed daemon loses no words.

It lives in the user's runtime folder, which is RAM and is emptied at logout, or else nowhere.
"""

import os
import time
from contextlib import suppress
from pathlib import Path


def _folder() -> Path | None:
    runtime = Path(os.environ.get("XDG_RUNTIME_DIR", ""))
    return runtime / "saykey" / "unheard" if runtime.is_absolute() else None


class Spool:
    """Failing to write is never an error: the audio is in memory too."""

    def __init__(self, path: Path | None = None) -> None:
        folder = _folder()
        self._path = path or (folder / f"{time.time_ns():020}.pcm" if folder else None)

    @classmethod
    def left_behind(cls) -> list["Spool"]:
        folder = _folder()
        return [cls(path) for path in sorted(folder.glob("*.pcm"))] if folder else []

    def read(self) -> bytes:
        with suppress(OSError):
            pcm = self._path.read_bytes() if self._path else b""
            return pcm[: len(pcm) // 2 * 2]
        return b""

    def append(self, pcm: bytes) -> None:
        if self._path:
            with suppress(OSError):
                _append(self._path, pcm)

    def replace(self, pcm: bytes) -> None:
        if self._path:
            with suppress(OSError):
                fresh = self._path.with_suffix(".new")
                _append(fresh, pcm)
                fresh.replace(self._path)

    def discard(self) -> None:
        if path := self._path:
            self._path = None
            with suppress(OSError):
                path.unlink()


def _append(path: Path, pcm: bytes) -> None:
    path.parent.mkdir(mode=0o700, exist_ok=True)
    with path.open("ab") as file:
        file.write(pcm)
