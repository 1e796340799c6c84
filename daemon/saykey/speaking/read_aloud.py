"""Reads one text aloud at a time. It can be stopped at once, and its echo is kept out of dictations."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing

from saykey.audio.microphone import Microphone
from saykey.audio.speakers import play
from saykey.events import Events
from saykey.models.add_ons import AddOns
from saykey.speaking.speech import speech

# For this long after a reading has stopped, it may still come from the speakers or echo in the room.
ECHO_S = 0.3

# Gives a text and its language, which is empty if it is not known.
Source = Callable[[], Awaitable[tuple[str, str]]]


class ReadAloud:
    def __init__(self, add_ons: AddOns, microphone: Microphone, events: Events) -> None:
        self._add_ons = add_ons
        self._microphone = microphone
        self._events = events
        self._reading: asyncio.Task[None] | None = None
        self._has_sounded = False

    @property
    def is_reading(self) -> bool:
        return self._reading is not None

    async def read(self, source: Source) -> None:
        """Returns once it has been heard, or was stopped. It takes the place of an earlier reading."""
        self.stop()
        reading = self._reading = asyncio.create_task(self._read(source))
        self._events.changed()
        try:
            await asyncio.wait([reading])
        finally:
            if self._reading is reading:
                self.stop()
        if not reading.cancelled():
            reading.result()

    def stop(self) -> None:
        if self._reading:
            self._reading.cancel()
            self._reading = None
            if self._has_sounded:
                self._microphone.ignore_for(ECHO_S)
            self._has_sounded = False
            self._events.changed()

    async def _read(self, source: Source) -> None:
        async def sounding() -> AsyncIterator[tuple[bytes, int]]:
            async for piece in pieces:
                self._has_sounded = True
                yield piece

        async with aclosing(speech(self._add_ons, *await source())) as pieces:
            await play(sounding())
