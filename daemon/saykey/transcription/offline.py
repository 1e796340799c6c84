"""Puts audio that is already recorded through the commit loop."""

import asyncio
from collections.abc import AsyncIterator, Callable

from saykey.audio.pcm import samples
from saykey.resources.client import Worker
from saykey.resources.scheduler import Resources
from saykey.transcription.events import Event, Final
from saykey.transcription.stream import Stream, StreamOptions

# Longer than any phrase, so reading ahead this far can't stall the loop.
_READ_AHEAD = samples(45)


async def transcribe_recording(
    chunks: AsyncIterator[bytes],
    resources: Resources[Worker],
    options: StreamOptions,
    on_final: Callable[[Final], None],
    on_progress: Callable[[int], None] = lambda _: None,
) -> None:
    """Progress is in samples. If `chunks` fails, what came before is transcribed first."""

    def on_event(event: Event) -> None:
        if isinstance(event, Final):
            on_final(event)

    stream = Stream(resources, options, on_event)

    async def feed() -> None:
        try:
            async for chunk in chunks:
                stream.feed(chunk)
                await stream.until(lambda: stream.loop.held < _READ_AHEAD)
                on_progress(stream.loop.position - stream.loop.held)
        finally:
            stream.end()

    feeding = asyncio.create_task(feed())
    try:
        await stream.run()
        await feeding
    finally:
        feeding.cancel()


async def transcribe_pcm(pcm: bytes, resources: Resources[Worker], options: StreamOptions) -> list[Final]:
    async def audio() -> AsyncIterator[bytes]:
        yield pcm

    finals: list[Final] = []
    await transcribe_recording(audio(), resources, options, finals.append)
    return finals
