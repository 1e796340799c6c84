"""The finals that the real stream gives for a clip."""

import asyncio
import os
from contextlib import AsyncExitStack, contextmanager
from functools import cache
from unittest.mock import patch

import msgspec

from benchmarks.writing.cache import kept
from saykey.cli.terminal import terminal_events
from saykey.models.choice import ModelPlan
from saykey.resources.hardware import detect_hardware
from saykey.resources.scheduler import own_resources
from saykey.settings.schema import Settings
from saykey.transcription.events import Final
from saykey.transcription.options import StreamOptions
from saykey.transcription.stream import Stream
from tests.rig.speech import STORE, install_model


@contextmanager
def recogniser(model):
    """Gives a function from PCM and its language to finals. The model is loaded only for a new clip."""
    install_model(model)
    hardware, stack = detect_hardware(), AsyncExitStack()

    @cache
    def options(language):
        settings = Settings(model=model, language=language)
        plan = ModelPlan(settings, hardware)
        return StreamOptions.of(plan.part(plan.choice()[0]), settings)

    async def finals_of(pcm, language):
        stream = Stream(resources, options(language))
        stream.feed(pcm)
        stream.finish()
        return msgspec.json.encode([event async for event in stream if isinstance(event, Final)])

    def recognise(pcm, language):
        key = language.encode() + pcm
        finals = kept(f"finals/{model}", key, lambda: loop.run(finals_of(pcm, language)))
        return msgspec.json.decode(finals, type=list[Final])

    with patch.dict(os.environ, STORE), asyncio.Runner() as loop:
        owned = own_resources(Settings(model=model), hardware, terminal_events())
        resources = loop.run(stack.enter_async_context(owned))
        try:
            yield recognise
        finally:
            loop.run(stack.aclose())
