"""Standard output and standard error."""

import io
import os
import sys
from typing import Any, BinaryIO

import click

from saykey.errors import SaykeyError


def tell(message: str) -> None:
    click.echo(f"saykey: {message}", err=True)


def guard_standard_output() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        output = _Output(sys.stdout.buffer)
        sys.stdout = io.TextIOWrapper(output, "utf-8", "surrogateescape", write_through=True)


class _Output(io.RawIOBase):
    """Standard output, on which a failed write is an error like any other."""

    name = "<stdout>"

    def __init__(self, file: BinaryIO) -> None:
        self._file = file

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._file.fileno()

    def isatty(self) -> bool:
        return self._file.isatty()

    def write(self, data: Any) -> int:
        try:
            left = memoryview(data)
            while left:
                left = left[self._file.write(left) :]
            self._file.flush()
        except OSError as error:
            # What is still in the buffer would fail again at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.fileno())
            if isinstance(error, BrokenPipeError):
                sys.exit(1)  # Quietly: a reader such as `head` has had enough.
            raise SaykeyError(
                f"can't write to standard output: {error.strerror}. Send it elsewhere."
            ) from error
        return len(data)
