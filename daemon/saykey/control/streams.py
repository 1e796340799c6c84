"""The `stream` command: audio from a client, and its words back to that client alone."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from msgspec import structs

from saykey.app.daemon import Daemon, News
from saykey.audio.pcm import SAMPLE_BYTES, samples
from saykey.control.commands import Request
from saykey.control.frames import read_frame
from saykey.dictation.status import Status
from saykey.errors import SaykeyError
from saykey.models.downloads import Catalogue
from saykey.resources.scheduler import Turn
from saykey.settings.schema import Settings
from saykey.settings.values import Problem, read_setting
from saykey.text.interpreting import interpret
from saykey.transcription.events import Event, Final, Interim
from saykey.transcription.options import stream_options
from saykey.transcription.stream import Stream

MOST_STREAMS = 8
# Longer than any phrase with the longest pause after it, so holding a client back can't stall the loop.
_BACKLOG = samples(45)
_PAUSED = "Saykey is paused. Run `saykey resume`."


class ClientStream:
    def __init__(
        self, daemon: Daemon, catalogue: Catalogue, request: Request, send: Callable[[dict[str, Any]], None]
    ) -> None:
        """Raises a SaykeyError if the request is refused."""
        if daemon.status().paused:
            raise SaykeyError(_PAUSED)
        self._daemon = daemon
        self._catalogue = catalogue
        self._send = send
        self._model = catalogue.allowed(request.model or "auto")
        self._settings = _own_settings(daemon.config.settings, request)
        self._power = ""
        self._language = "en"
        self._paused = asyncio.Event()

    async def run(self, reader: asyncio.StreamReader) -> None:
        """Until the last final. A stream that is cut short commits what it has, and then raises."""
        unfollow = self._daemon.follow(self._on_news)
        try:
            options = stream_options(await self._catalogue.model(self._model), self._settings)
            options = replace(options, live=True, bridges=False, turn=Turn.IN_ORDER)
            self._language = next(iter(options.languages), self._language)
            self._daemon.models.keep_awake()
            stream = Stream(self._daemon.models.resources, options, self._on_event, self._daemon.monitor)
            stream.loop.previews = True
            await self._transcribe(stream, reader)
        finally:
            unfollow()

    async def _transcribe(self, stream: Stream, reader: asyncio.StreamReader) -> None:
        feeding = asyncio.create_task(_feed(stream, reader))
        pausing = asyncio.create_task(self._paused.wait())
        feeding.add_done_callback(lambda _: stream.end())
        pausing.add_done_callback(lambda _: feeding.cancel())
        try:
            await stream.run()
            if feeding.cancelled():
                raise SaykeyError(_PAUSED)
            await feeding
        finally:
            pausing.cancel()
            feeding.cancel()
            await asyncio.gather(feeding, pausing, return_exceptions=True)

    def _on_news(self, news: News) -> None:
        if not isinstance(news, Status):
            return
        if news.paused:
            self._paused.set()
        if news.power != self._power:
            self._power = news.power
            self._send({"type": "power", "state": news.power})

    def _on_event(self, event: Event) -> None:
        if isinstance(event, Final):
            self._language = event.language
        if isinstance(event, Final | Interim):
            text = interpret(event.text, self._language, self._settings, commands=False).text
            # A phrase of nothing but fillers only withdraws its interim.
            self._send({"type": "final" if text and isinstance(event, Final) else "interim", "text": text})


def _own_settings(settings: Settings, request: Request) -> Settings:
    language, commit = settings.language, settings.commit
    try:
        if request.language is not None:
            language = read_setting("language", request.language)[1]
        if request.silence is not None:
            silence_s = read_setting("commit.silence_s", request.silence)[1]
            commit = structs.replace(commit, silence_s=silence_s)
    except Problem as problem:
        raise SaykeyError(str(problem).replace("commit.silence_s", "silence", 1)) from None
    return structs.replace(settings, language=language, commit=commit, task="transcribe")


async def _feed(stream: Stream, reader: asyncio.StreamReader) -> None:
    half_sample = b""
    while frame := await read_frame(reader):
        pcm = half_sample + frame
        whole = len(pcm) - len(pcm) % SAMPLE_BYTES
        half_sample = pcm[whole:]
        stream.feed(pcm[:whole])
        await stream.until(lambda: stream.loop.held < _BACKLOG)
        # Frames that are already here would otherwise keep the loop from the hotkey.
        await asyncio.sleep(0)
