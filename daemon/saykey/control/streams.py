"""The `stream` command: audio from a client, and its words back to that client alone."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Literal

from msgspec import structs, to_builtins

from saykey.audio.pcm import RATE, SAMPLE_BYTES
from saykey.control.frames import read_frame
from saykey.control.request import Message, Request, Send
from saykey.dictation.controller import PAUSED
from saykey.dictation.status import Status, StatusBoard
from saykey.engines.interfaces import ModelError
from saykey.errors import SaykeyError
from saykey.events import Events, first_of
from saykey.models.catalogue import Catalogue
from saykey.models.manager import ModelManager
from saykey.models.store import find_model
from saykey.resources.fair_lock import Priority
from saykey.settings.schema import Settings, TranslationSettings
from saykey.settings.values import Problem, read_setting
from saykey.text.reading import Reader
from saykey.transcription.events import Final, Interim, Missed
from saykey.transcription.options import StreamOptions
from saykey.transcription.stream import Stream
from saykey.transcription.timing import PhraseTiming

MAX_STREAMS = 8


class _Refusal(SaykeyError):
    """The sender of a file is also told which kind it is."""

    def __init__(self, code: Literal["busy", "model_not_found", "model_unsuitable"], message: str) -> None:
        super().__init__(message)
        self.code = code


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
            if self._open >= MAX_STREAMS:
                raise _Refusal("busy", f"Saykey serves {MAX_STREAMS} streams at most. Wait for one to end.")
            if self.board.status().paused:
                raise SaykeyError(PAUSED)
            model = (self._installed if request.file else self.catalogue.allowed)(request.model or "auto")
            settings = _settings_for(self.models.settings, request)
            if model != "auto":
                settings = structs.replace(settings, model=model)
        except SaykeyError as error:
            send({"ok": False, "error": str(error), **_code_of(error, request)})
            return
        send({"ok": True})
        self._open += 1
        try:
            if request.file:
                work = first_of(self._transcribe_file(model, settings, reader, send), self._refuse_at_pause())
            else:
                work = self._transcribe(model, settings, reader, send)
            await first_of(work, hung_up(), self._raise_when_ending())
            send({"type": "end"})
        except SaykeyError as error:
            send({"type": "error", "message": str(error), **_code_of(error, request)})
        finally:
            self._open -= 1

    def _installed(self, name: str) -> str:
        """Nobody is watching a file being sent, so it starts no download."""
        try:
            model = self.catalogue.allowed(name)
            if model != "auto" and not find_model(model):
                raise ModelError(f'"{model}" is not installed. Run `saykey models download {model}`.')
        except ModelError as error:
            raise _Refusal("model_not_found", str(error)) from None
        return model

    async def _refuse_at_pause(self) -> None:
        """The sender still has the file, so the audio that is waiting need not be finished."""
        paused = asyncio.Event()
        unfollow = self.board.follow(lambda status: paused.set() if status.paused else None)
        try:
            await paused.wait()
        finally:
            unfollow()
        raise SaykeyError(PAUSED)

    async def _raise_when_ending(self) -> None:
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

    async def _transcribe_file(
        self, model: str, settings: Settings, reader: asyncio.StreamReader, send: Send
    ) -> None:
        """Finals go out as they were recognised. Joining an hour of them would hold up the hotkey here."""
        if model == "auto" and not self.models.current and self.models.download:
            raise SaykeyError(f"{self.models.download.rstrip('.')}. Try again when the model is ready.")
        try:
            options = StreamOptions.of(await self.catalogue.model(model), settings, self.models.helpers)
        except ModelError as error:
            raise _Refusal("model_unsuitable", str(error)) from None
        self.models.keep_awake()
        rules = {"language": settings.language, "text": settings.text, "spoken": settings.spoken}
        send({"type": "ready", "model": options.model.name, "settings": to_builtins(rules)})
        stream = Stream(self.models.resources, replace(options, priority=Priority.BACKGROUND))
        missed: list[float] = []
        # Timings are not published: a pass that stood back for a dictation is no slow phrase.
        async for event in stream.transcribe(_audio(reader)):
            if isinstance(event, Final):
                said = {"text": event.text, "language": event.language, "bridge": event.bridge}
                span = {"start": event.speech_start / RATE, "end": event.end / RATE}
                send({"type": "final", **said, **span, "words": to_builtins(event.words)})
            elif isinstance(event, Missed):
                missed.append(event.start / RATE)
                send({"type": "missed", "start": missed[-1], "end": event.end / RATE, "advice": event.advice})
        # The program that sent it is unlikely to show more than the text.
        if missed:
            places = f"in {len(missed)} places, the first " if missed[1:] else ""
            self.events.notify(
                "Part of a recording gave no text",
                f"The transcript of a file that a program sent lacks speech {places}at {missed[0]:.0f} s.",
            )


def _code_of(error: SaykeyError, request: Request) -> Message:
    return {"code": error.code} if request.file and isinstance(error, _Refusal) else {}


def _settings_for(settings: Settings, request: Request) -> Settings:
    language, commit = settings.language, settings.commit
    try:
        if request.language is not None:
            language = read_setting("language", request.language)[1]
        if request.silence is not None:
            commit = structs.replace(commit, silence_s=read_setting("commit.silence_s", request.silence)[1])
    except Problem as problem:
        raise SaykeyError(str(problem).replace("commit.silence_s", "silence", 1)) from None
    settings = structs.replace(
        settings, language=language, commit=commit, task="transcribe", translation=TranslationSettings()
    )
    if not request.file:
        return settings
    text = structs.replace(settings.text, vocabulary=(*request.vocabulary, *settings.text.vocabulary))
    return structs.replace(settings, task=request.task or "transcribe", text=text)


async def _audio(reader: asyncio.StreamReader) -> AsyncIterator[bytes]:
    half_sample = b""
    while frame := await read_frame(reader):
        pcm = half_sample + frame
        whole = len(pcm) - len(pcm) % SAMPLE_BYTES
        half_sample = pcm[whole:]
        yield pcm[:whole]
