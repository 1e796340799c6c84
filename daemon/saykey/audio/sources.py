"""Wraps a file or a pipe for FFmpeg, and keeps its first bytes for a look at the header."""

import io
import os
import stat
import tempfile
import time
from contextlib import ExitStack
from pathlib import PurePath
from typing import BinaryIO, cast

from saykey.audio import headers
from saykey.errors import SaykeyError

LARGEST_COPY = 4 << 30
_BLOCK, _LARGEST_HEAD = 1 << 20, 1 << 25


class Source:
    """A pipe is read as it comes, unless its format needs seeking. Then it is copied to a temporary file."""

    def __init__(self, file: BinaryIO, name: str, opened: ExitStack) -> None:
        self._file, self._name = file, name
        # FFmpeg goes by this suffix for a format that has no header.
        self.name = f"audio{PurePath(name).suffix}"
        # For a pipe, only what has been read so far.
        self.size = 0
        self._is_seekable = _can_seek(file)
        if self._is_seekable:
            file.seek(0)
        self.head = self._read_head()
        self.data = headers.data_chunk(self.head) or headers.DataChunk()
        self._unread, self._given = memoryview(self.head), 0
        # Whether FFmpeg is to read past a WAV's declared end. For a pipe, `read` decides when it gets there.
        self.reads_past_end = self.data.is_wav
        if not self._is_seekable and headers.needs_seeking(self.head):
            self._file, self._is_seekable = self._copy(opened), True
        if self._is_seekable:
            if self.reads_past_end and self.data.end:
                self._file.seek(self.data.end)
                self.reads_past_end = headers.is_sound(self._exactly(headers.TAIL_BYTES), self.head)
            self.size, self._unread = self._file.seek(0, os.SEEK_END), memoryview(b"")
            self._file.seek(0)

    def read(self, count: int) -> bytes:
        if self.reads_past_end and self.data.end and not self._is_seekable:
            if (left := self.data.end - self._given) > 0:
                count = min(count, left)
            elif not left and not headers.is_sound(self._peek(headers.TAIL_BYTES), self.head):
                return b""
        data, self._unread = bytes(self._unread[:count]), self._unread[count:]
        data = data or self._more(count)
        self._given += len(data)
        return data

    def seekable(self) -> bool:
        return self._is_seekable

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        try:
            return self._file.seek(offset, whence)
        except (OSError, OverflowError, ValueError):
            # A damaged header can point anywhere. PyAV would print the exception; FFmpeg understands this.
            return -1

    def tell(self) -> int:
        return self._file.tell() if self._is_seekable else self._given

    def _read_head(self) -> bytes:
        head = self._exactly(headers.HEAD_BYTES)
        head += self._exactly(headers.id3_bytes(head))
        while (
            not headers.data_chunk(head) and len(head) < _LARGEST_HEAD and (more := self._exactly(len(head)))
        ):
            head += more
        return head

    def _peek(self, count: int) -> bytes:
        self._unread = memoryview(bytes(self._unread) + self._exactly(count - len(self._unread)))
        return bytes(self._unread[:count])

    def _more(self, count: int) -> bytes:
        # A pipe that its writer made non-blocking gives None while it is empty.
        while (data := self._file.read(count)) is None:
            time.sleep(0.02)
        if not self.seekable():
            self.size += len(data)
        return data

    def _exactly(self, count: int) -> bytes:
        data = bytearray()
        while len(data) < count and (more := self._more(count - len(data))):
            data += more
        return bytes(data)

    def _copy(self, opened: ExitStack) -> BinaryIO:
        advice = "Save it, and give the path of the file."
        try:
            copy = opened.enter_context(tempfile.TemporaryFile(buffering=0))  # noqa: SIM115
            while data := self.read(_BLOCK):
                if self.size > LARGEST_COPY:
                    limit = f"at most {LARGEST_COPY >> 30} GB of this format can come through a pipe"
                    raise SaykeyError(f"{self._name}: {limit}. {advice}")
                while data:
                    data = data[copy.write(data) :]
        except OSError as error:
            raise SaykeyError(
                f"{self._name}: can't make a temporary copy ({error.strerror}). {advice}"
            ) from error
        return cast(BinaryIO, copy)


def _can_seek(file: BinaryIO) -> bool:
    """On Windows a pipe claims that it can. Asking an upload for its descriptor would put it on disk."""
    return stat.S_ISREG(os.fstat(file.fileno()).st_mode) if isinstance(file, io.FileIO) else file.seekable()
