"""What of a dictation has not been typed, kept in files so that it outlives the daemon.

The files are in the user's runtime folder, which is RAM and is emptied at logout. Where there is none,
audio is never written, and text only once Saykey has failed to type it.

Each dictation is named after the nanosecond at which it began. NAME.json is its `_Record`. Its audio is in
pieces, NAME.pcm and then NAME-POSITION.pcm, so that dropping what has been typed rewrites nothing.
"""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec
from msgspec.structs import replace

from saykey.audio.pcm import SAMPLE_BYTES, samples
from saykey.dictation.history_file import HistoryItem
from saykey.settings.paths import data_dir
from saykey.settings.schema import Settings

DAYS_ON_DISK = 7
_PIECE = samples(10)
_PAUSE = bytes(samples(1) * SAMPLE_BYTES)


class _Record(msgspec.Struct):
    time: float
    language: str | tuple[str, ...]
    task: Literal["transcribe", "translate"]
    app: str = ""
    text: str = ""
    # The audio before this position is in `text`, or was typed.
    start: int = 0
    cancelled: bool = False
    # A later daemon has told the user of it.
    announced: bool = False
    said: str = ""
    translate_to: str = "none"


def _folder_in_ram() -> Path | None:
    runtime = Path(os.environ.get("XDG_RUNTIME_DIR", ""))
    return runtime / "saykey" / "unheard" if runtime.is_absolute() else None


def _folder() -> Path:
    return _folder_in_ram() or data_dir() / "untyped"


class Recovery:
    """Failing to write is never an error: it is all in memory too."""

    def __init__(self, settings: Settings, name: str = "") -> None:
        self.settings = settings
        # Of its text. Empty if that is not known.
        self.language = ""
        self.undecoded = b""
        self.is_kept = self.is_unwanted = False
        # Its speech that gave no text. That is an entry of its own, as the rest may have been typed.
        self.missed: Recovery | None = None
        # The models that have tried `undecoded` again, in vain, and what might help.
        self.tried: object = None
        self.advice = ""
        self._name = name or f"{time.time_ns():020}"
        self._record = _Record(
            time.time(), settings.language, settings.task, translate_to=settings.translation.to
        )
        self._folder: Path | None = None
        # Where each piece starts, and where the last one ends.
        self._pieces: list[int] = []
        self._end = 0
        # Not made anew for each block: pathlib interns each name, and Python's table of those would grow.
        self._last_piece = Path()

    @classmethod
    def left_behind(cls, settings: Settings) -> list["Recovery"]:
        """By earlier daemons, the oldest first. `settings` stand in for those that were not stored."""
        names = {file.stem.partition("-")[0] for file in _folder().glob("*")}
        found = [cls._read(name, settings) for name in sorted(filter(str.isdecimal, names))]
        # Missed speech is named after its last try, and has the time of its dictation.
        return sorted(found, key=lambda each: each.item.time)

    @property
    def item(self) -> HistoryItem:
        return HistoryItem(self._record.time, self._record.app, self._record.text, self._record.said)

    @item.setter
    def item(self, item: HistoryItem) -> None:
        self._record.app, self._record.text, self._record.said = item.app, item.text, item.said

    @property
    def has_expired(self) -> bool:
        return not _folder_in_ram() and time.time() - self._record.time > DAYS_ON_DISK * 86_400

    def begin(self, pcm: bytes) -> None:
        self._folder = _folder_in_ram()
        self._write_record()
        self.append(pcm)

    def append(self, pcm: bytes) -> None:
        if self._folder and pcm:
            if not self._pieces or self._end - self._pieces[-1] >= _PIECE:
                self._pieces.append(self._end)
                self._last_piece = self._piece(self._end)
            self._end += len(pcm) // SAMPLE_BYTES
            with suppress(OSError), self._last_piece.open("ab") as file:
                file.write(pcm)

    def drop_before(self, position: int) -> None:
        if position > self._record.start:
            self._record.start = position
            self._write_record()
            self._drop_pieces()

    def keep(self, item: HistoryItem, undecoded: bytes) -> None:
        """The dictation is over. `item` has its text so far, and `undecoded` is the end of its audio."""
        self.is_kept, self.undecoded, self.item = True, undecoded, item
        self._folder = _folder_in_ram() if self.is_unwanted else _folder()
        self._record.start = max(0, self._end - len(undecoded) // SAMPLE_BYTES)
        self._record.cancelled = self.is_unwanted
        self._write_record()
        self._drop_pieces()

    def keep_missed(self, pcm: bytes) -> None:
        if self.missed is None:
            self.missed = Recovery(self.settings)
            self.missed._record.time = self._record.time
            self.missed.begin(b"")
        self.missed.append(pcm + _PAUSE)
        self.missed.undecoded += pcm + _PAUSE

    def take_missed(self) -> "Recovery | None":
        """Once the dictation is over, as only then is it known whether the user wanted it."""
        missed, self.missed = self.missed, None
        if missed:
            missed.is_kept, missed.is_unwanted = True, self.is_unwanted
            missed._record.cancelled = self.is_unwanted
            missed._write_record()
        return missed

    def announce(self) -> bool:
        """Whether the user needs telling of it, now that a new daemon has found it."""
        was_known, self._record.announced = self._record.announced, True
        self._write_record()
        return not self.is_unwanted and (bool(self.undecoded) or not was_known)

    def discard(self) -> None:
        self.is_kept = False
        if folder := self._folder:
            self._folder, self._pieces = None, []
            for file in folder.glob(f"{self._name}*"):
                with suppress(OSError):
                    file.unlink()

    @classmethod
    def _read(cls, name: str, settings: Settings) -> "Recovery":
        self, folder = cls(settings, name), _folder()
        self._folder, self._record.time, self.is_kept = folder, int(name) / 1e9, True
        with suppress(OSError, ValueError, msgspec.DecodeError):
            self._record = msgspec.json.decode((folder / f"{name}.json").read_bytes(), type=_Record)
            record, translation = self._record, replace(settings.translation, to=self._record.translate_to)
            self.settings = replace(
                settings, language=record.language, task=record.task, translation=translation
            )
            self.is_unwanted = self._record.cancelled
        audio = bytearray()
        with suppress(OSError, ValueError):
            self._pieces = sorted(
                int(file.stem[len(name) + 1 :] or 0) for file in folder.glob(f"{name}*.pcm")
            )
            for start in self._pieces:
                pcm = self._piece(start).read_bytes()
                self._end = start + len(pcm) // SAMPLE_BYTES
                audio += pcm[
                    max(0, self._record.start - start) * SAMPLE_BYTES : (self._end - start) * SAMPLE_BYTES
                ]
        self.undecoded = bytes(audio)
        return self

    def _piece(self, start: int) -> Path:
        assert self._folder
        return self._folder / (f"{self._name}-{start}.pcm" if start else f"{self._name}.pcm")

    def _drop_pieces(self) -> None:
        while self._pieces and [*self._pieces, self._end][1] <= self._record.start:
            with suppress(OSError):
                self._piece(self._pieces.pop(0)).unlink()

    def _write_record(self) -> None:
        if self._folder:
            draft = self._folder / f"{self._name}.new"
            with suppress(OSError):
                # Not mkdir's mode: on Windows that would close an administrator's folder to the user.
                self._folder.mkdir(parents=True, exist_ok=True)
                self._folder.chmod(0o700)
                draft.write_bytes(msgspec.json.encode(self._record))
                draft.replace(draft.with_suffix(".json"))
