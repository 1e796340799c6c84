"""One file of `saykey transcribe` on its way through a stream, with a progress bar."""

import asyncio
import math
import sys
import threading
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import Future
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import click
from tqdm import tqdm

from saykey.audio.pcm import RATE
from saykey.settings.schema import Channel
from saykey.transcription.events import Final, Missed
from saykey.transcription.stream import Stream

_BAR = "{desc}: {percentage:3.0f}%|{bar}| {n:.0f}/{total:.0f} s [{elapsed}<{remaining}]"
_COUNTER = "{desc}: {n:.0f} s [{elapsed}]"


class Recording:
    def __init__(self, file: str, channel: Channel, stream: Stream) -> None:
        """A `file` of "-" is standard input."""
        self.file = click.format_filename(Path(file))
        self.name = "standard input" if file == "-" else self.file
        self.finals: list[Final] = []
        self.missed: list[Missed] = []
        self.warnings: list[str] = []
        self.stream = stream
        self._path = None if file == "-" else Path(file)
        self._channel = channel
        self._seconds: float | None = None

    async def transcribe(self) -> None:
        """If it raises, what was heard until then is still here."""
        async for event in self.stream.transcribe(self._with_progress()):
            if isinstance(event, Final):
                self.finals.append(event)
            elif isinstance(event, Missed):
                self.missed.append(replace(event, pcm=b""))
                span = f"from {event.start / RATE:.1f} to {event.end / RATE:.1f} s"
                self.warnings.append(f"{self.name}: the speech {span} gave no text. {event.advice}".strip())

    async def _with_progress(self) -> AsyncIterator[bytes]:
        chunks = self._chunks()
        with tqdm(desc=Path(self.name).name, bar_format=_COUNTER, delay=1, leave=False, disable=None) as bar:
            while (chunk := await _next_in_thread(chunks)) is not None:
                yield chunk
                bar.total, bar.bar_format = self._seconds, _BAR if self._seconds else _COUNTER
                bar.update(min(self.stream.decoded_until / RATE, self._seconds or math.inf) - bar.n)

    def _chunks(self) -> Iterator[bytes]:
        from saykey.audio.files import AudioFile  # Late, as FFmpeg would slow `--help`.

        source = self._path or open(sys.stdin.fileno(), "rb", buffering=0, closefd=False)  # noqa: SIM115
        with closing(AudioFile(source, self._channel, self.name)) as file:
            self._seconds = file.seconds
            try:
                yield from file.chunks()
            finally:
                self.warnings += file.warnings()


async def _next_in_thread(chunks: Iterator[bytes]) -> bytes | None:
    """A pipe may be silent for ever, and the program would wait at its end for a thread of asyncio's."""
    result: Future[bytes | None] = Future()
    result.set_running_or_notify_cancel()

    def read() -> None:
        try:
            result.set_result(next(chunks, None))
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=read, name="reading", daemon=True).start()
    return await asyncio.wrap_future(result)
