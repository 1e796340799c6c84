"""One upload. Its file is decoded here, on a thread, and the daemon recognises the speech."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING, Any, BinaryIO, TypeVar

import msgspec

from saykey.audio.pcm import RATE, SAMPLE_BYTES, samples
from saykey.control.frames import LONGEST_FRAME, as_frame
from saykey.engines.engine import Word
from saykey.errors import SaykeyError
from saykey.events import first_of
from saykey.settings.schema import Settings, parse_channel
from saykey.transcription.events import Final
from saykey.transcription.writing import transcript
from saykey.web.link import Link
from saykey.web.v1 import models
from saykey.web.v1.errors import ApiError
from saykey.web.v1.form import Form

if TYPE_CHECKING:
    from saykey.audio.files import AudioFile

LONGEST_HOURS = 2
_GONE = "Saykey stopped answering. Start it again, and send the file once more."

T = TypeVar("T")


class Transcription:
    """Call `start`, take the finals from `run`, and at last call `close`, which stops the work."""

    def __init__(self, form: Form, upload: BinaryIO, task: str, ending: asyncio.Event) -> None:
        self.form = form
        self.task = task
        # The daemon's rules for writing, as they were at the start.
        self.settings = Settings()
        self.finals: list[Final] = []
        self.missed: list[dict[str, float]] = []
        self.warnings: list[str] = []
        self.seconds = 0.0
        self._upload = upload
        self._ending = ending
        self._thread = ThreadPoolExecutor(1, "upload")
        self._on_thread, self._on_loop = ExitStack(), ExitStack()
        self._on_thread.callback(upload.close)

    def close(self) -> None:
        self._on_loop.close()
        # On the thread, as FFmpeg may be reading the file there at this moment.
        self._thread.submit(self._on_thread.close)
        self._thread.shutdown(wait=False)

    def text(self) -> str:
        return transcript(self.finals, self.settings)[0]

    async def start(self) -> None:
        """Whatever can be refused at once is refused here."""
        audio = await self._off_loop(self._open)
        self._link = self._on_loop.enter_context(closing(Link()))
        form = self.form
        request = {"command": "stream", "file": True, "model": models.own_name(form.model), "task": self.task}
        request |= {"language": form.language or None, "vocabulary": form.keywords}
        await self._link.send(json.dumps(request).encode() + b"\n")
        await self._next_message()  # The daemon's "ok".
        if (ready := await self._next_message())["type"] != "ready":
            raise SaykeyError("The running Saykey is older than this server. Quit it, and start it again.")
        self.settings = msgspec.convert(ready["settings"], Settings)
        self._sending = asyncio.create_task(self._send(audio))
        self._on_loop.callback(self._sending.cancel)

    async def run(self) -> AsyncIterator[Final]:
        """An ApiError comes after the finals before it, and carries their text."""
        advice = ""
        try:
            while (message := await self._next_message())["type"] != "end":
                if message["type"] == "final":
                    self.finals.append(_final(message))
                    yield self.finals[-1]
                elif message["type"] == "missed":
                    self.missed.append({key: round(message[key], 3) for key in ("start", "end")})
                    advice = message["advice"] or advice
            if problem := await self._sending:
                raise problem
        except SaykeyError as error:
            failure = ApiError.of(error)
            failure.text = await self._off_loop(self.text)
            raise failure from None
        if self.missed:
            spans = ", ".join(f"{each['start']:.1f} to {each['end']:.1f} s" for each in self.missed[:10])
            warning = f"The speech from {spans}{' and more' * (len(self.missed) > 10)} gave no text. {advice}"
            if not self.finals:
                raise ApiError(400, "speech_not_recognized", warning.strip(), "file")
            self.warnings.append(warning.strip())

    def _open(self) -> "AudioFile":
        from saykey.audio.files import AudioFile  # Late, as the page has no use for FFmpeg.

        try:
            audio = AudioFile(self._upload, parse_channel(self.form.channel), name="file")
        except SaykeyError as error:
            raise _bad_audio(error) from None
        self._on_thread.callback(audio.close)
        _check_length(audio.seconds or 0)
        return audio

    async def _send(self, audio: "AudioFile") -> ApiError | None:
        """Returns the error that stopped it before the end of the file, if any."""
        chunks = audio.chunks()
        try:
            while (pcm := await self._off_loop(lambda: next(chunks, None))) is not None:
                # Not every file says how long it is.
                _check_length(seconds := self.seconds + len(pcm) / SAMPLE_BYTES / RATE)
                self.seconds = seconds
                for start in range(0, len(pcm), LONGEST_FRAME):
                    await self._link.send(as_frame(pcm[start : start + LONGEST_FRAME]))
        except SaykeyError as error:
            return error if isinstance(error, ApiError) else _bad_audio(error)
        finally:
            if not self._sending.cancelling():
                await self._link.send(as_frame(b""))
        self.warnings += audio.warnings("channel", "channel=all")
        return None

    async def _next_message(self) -> dict[str, Any]:
        await first_of(reading := asyncio.ensure_future(self._link.line()), self._ending.wait())
        if self._ending.is_set():
            raise SaykeyError("`saykey web` is ending. Start it again, and send the file once more.")
        if not (line := reading.result()):
            raise SaykeyError(_GONE)
        message: dict[str, Any] = json.loads(line)
        if problem := message.get("error") or (message.get("type") == "error" and message["message"]):
            raise _refusal(message.get("code"), problem)
        return message

    async def _off_loop(self, work: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self._thread.submit(work))


def _final(message: dict[str, Any]) -> Final:
    start, end, words = samples(message["start"]), samples(message["end"]), message["words"]
    return Final(
        message["text"], message["language"], start, end, message["bridge"], words=[Word(*w) for w in words]
    )


def _check_length(seconds: float) -> None:
    if seconds > LONGEST_HOURS * 3600:
        raise ApiError(
            400,
            "audio_too_long",
            f"The audio may be {LONGEST_HOURS} hours long at most. Split it, "
            "or use `saykey transcribe`, which has no limit.",
            "file",
        )


def _bad_audio(error: SaykeyError) -> ApiError:
    return ApiError(400, "invalid_audio", str(error), "file")


def _refusal(code: str | None, message: str) -> SaykeyError:
    match code:
        case "busy":
            return ApiError(429, "rate_limit_exceeded", message)
        case "model_not_found":
            return ApiError(404, code, f"{message} {models.ADVICE}", "model")
        case "model_unsuitable":
            return ApiError(400, code, message, "model")
    return SaykeyError(message)
