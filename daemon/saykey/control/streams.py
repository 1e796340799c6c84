"""The `stream` command: audio from a client, and its words back to that client alone."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass, replace

from msgspec import structs

from saykey.audio.pcm import RATE, SAMPLE_BYTES
from saykey.control.commands import Request, Send
from saykey.control.frames import read_frame
from saykey.dictation.controller import PAUSED
from saykey.dictation.status import Status, StatusBoard
from saykey.errors import SaykeyError
from saykey.events import Events, first_of
from saykey.models.catalogue import Catalogue
from saykey.models.manager import ModelManager
from saykey.settings.schema import Settings
from saykey.settings.values import Problem, read_setting
from saykey.text.reading import Reader
from saykey.transcription.events import Final, Interim, Missed
from saykey.transcription.options import StreamOptions
from saykey.transcription.stream import Stream
from saykey.transcription.timing import PhraseTiming

MOST_STREAMS = 8


@dataclass
class Streams:
    models: ModelManager
    catalogue: Catalogue
    board: StatusBoard
    events: Events
    ending: asyncio.Event
    _open: int = 0

    async def serve(
        self,
        request: Request,
        reader: asyncio.StreamReader,
        send: Send,
        hung_up: Callable[[], Awaitable[None]],
    ) -> None:
        try:
            if self._open >= MOST_STREAMS:
                raise SaykeyError(f"Saykey serves {MOST_STREAMS} streams at most. Wait for one to end.")
            if self.board.status().paused:
                raise SaykeyError(PAUSED)
            model = self.catalogue.allowed(request.model or "auto")
            settings = _own_settings(self.models.settings, request)
            if model != "auto":
                settings = structs.replace(settings, model=model)
        except SaykeyError as error:
            send({"ok": False, "error": str(error)})
            return
        send({"ok": True})
        self._open += 1
        try:
            await first_of(
                self._transcribe(model, settings, reader, send), hung_up(), self._refuse_to_go_on()
            )
            send({"type": "end"})
        except SaykeyError as error:
            send({"type": "error", "message": str(error)})
        finally:
            self._open -= 1

    async def _refuse_to_go_on(self) -> None:
        await self.ending.wait()
        raise SaykeyError("Saykey is ending, or starting again. The last phrase may be missing.")

    async def _transcribe(
        self, model: str, settings: Settings, reader: asyncio.StreamReader, send: Send
    ) -> None:
        """A stream that is cut short commits what it has, and then raises."""
        stream: Stream | None = None
        power, was_paused = "", False

        def on_status(status: Status) -> None:
            nonlocal power, was_paused
            if status.power != power:
                send({"type": "power", "state": (power := status.power)})
            was_paused |= status.paused
            if was_paused and stream:
                stream.finish()

        unfollow = self.board.follow(on_status)
        try:
            options = StreamOptions.of(await self.catalogue.model(model), settings, self.models.helpers)
            if was_paused:
                raise SaykeyError(PAUSED)
            self.models.keep_awake()
            stream = Stream(self.models.resources, replace(options, live=True, bridges=False))
            stream.previews = True
            async for event in stream.transcribe(_audio(reader)):
                if isinstance(event, Final | Interim):
                    language = stream.language or (*options.languages, *options.likely, "en")[0]
                    text = Reader(language, settings).transcript(event.text).text
                    # A phrase of nothing but fillers only withdraws its interim.
                    send({"type": "final" if text and isinstance(event, Final) else "interim", "text": text})
                elif isinstance(event, Missed):
                    send({"type": "missed", "start": event.start / RATE, "end": event.end / RATE})
                elif isinstance(event, PhraseTiming):
                    self.events.publish(event)
        finally:
            unfollow()
        if was_paused:
            raise SaykeyError(PAUSED)


def _own_settings(settings: Settings, request: Request) -> Settings:
    language, commit = settings.language, settings.commit
    try:
        if request.language is not None:
            language = read_setting("language", request.language)[1]
        if request.silence is not None:
            commit = structs.replace(commit, silence_s=read_setting("commit.silence_s", request.silence)[1])
    except Problem as problem:
        raise SaykeyError(str(problem).replace("commit.silence_s", "silence", 1)) from None
    return structs.replace(settings, language=language, commit=commit, task="transcribe")


async def _audio(reader: asyncio.StreamReader) -> AsyncIterator[bytes]:
    half_sample = b""
    while frame := await read_frame(reader):
        pcm = half_sample + frame
        whole = len(pcm) - len(pcm) % SAMPLE_BYTES
        half_sample = pcm[whole:]
        yield pcm[:whole]
