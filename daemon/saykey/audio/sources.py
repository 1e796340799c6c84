"""Makes a file or a pipe fit for FFmpeg, with a look at its first bytes."""

import os
import tempfile
import time
from contextlib import ExitStack
from pathlib import PurePath
from typing import BinaryIO

from saykey.audio.headers import HEAD_BYTES, id3_bytes, needs_seeking
from saykey.errors import SaykeyError

LARGEST_COPY = 4 << 30
_BLOCK = 1 << 20


class Source:
    """A pipe is read as it comes, unless its format needs seeking. Then it is copied to a temporary file."""

    def __init__(self, file: BinaryIO, name: str, opened: ExitStack) -> None:
        self._file, self._name = file, name
        # FFmpeg knows a format that has no header by this.
        self.name = f"audio{PurePath(name).suffix}"
        # Of a pipe, only as much as has been read.
        self.size = 0
        if file.seekable():
            file.seek(0)
        self.head = self._exactly(HEAD_BYTES)
        self.head += self._exactly(id3_bytes(self.head))
        self._unread = memoryview(self.head)
        if not file.seekable() and needs_seeking(self.head):
            self._file = self._copy(opened)
        if self._file.seekable():
            self.size, self._unread = self._file.seek(0, os.SEEK_END), memoryview(b"")
            self._file.seek(0)

    def read(self, count: int) -> bytes:
        data, self._unread = bytes(self._unread[:count]), self._unread[count:]
        return data or self._more(count)

    def seekable(self) -> bool:
        return self._file.seekable()

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return self._file.seek(offset, whence)

    def tell(self) -> int:
        return self._file.tell()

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
        return copy
