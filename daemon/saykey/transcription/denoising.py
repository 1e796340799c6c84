"""Cleans what the voice detector hears. Whatever becomes of the denoiser, every frame comes out, in order.

The recogniser hears the original, as it makes more mistakes on denoised audio: see docs/performance.md.
"""

import asyncio
from array import array
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from saykey.audio.pcm import FRAME, SAMPLE_BYTES
from saykey.engines.engine import Denoise
from saykey.engines.interfaces import Part
from saykey.errors import SaykeyError
from saykey.resources.fair_lock import Priority
from saykey.resources.scheduler import Resources

WITHOUT_DENOISING = "Saykey goes on with the sound as it is."
# The timeout for a live stream. The scheduler would take minutes to give up on a worker that hangs.
_PATIENCE_S = 8
# Without some of the original, the detector would miss a quiet voice that the denoiser takes for noise.
_ORIGINAL_SHARE = 0.25


class Denoising:
    """For one stream. After a failure, the rest of that stream passes unchanged."""

    def __init__(self, resources: Resources, part: Part, priority: Priority, live: bool) -> None:
        self._resources, self._part, self._priority = resources, part, priority
        self._patience_s = _PATIENCE_S if live else None
        self._has_failed = False
        self._state = b""
        # The original of what has gone in and not come out.
        self._held = b""
        self._part_of_frame = b""

    async def wake(self) -> None:
        async with self._guarded():
            await self._resources.wake([self._part], self._priority)

    async def frames(self, pcm: bytes, is_last: bool) -> bytes:
        """The whole frames that are ready. The newest come with a later call, unless this is the last."""
        ready = self._part_of_frame + await self._cleaned(pcm, is_last)
        size = len(ready) - len(ready) % (FRAME * SAMPLE_BYTES)
        self._part_of_frame = ready[size:]
        return ready[:size]

    async def _cleaned(self, pcm: bytes, is_last: bool) -> bytes:
        self._held += pcm
        if not self._has_failed:
            async with self._guarded():
                question = Denoise(pcm, self._state, is_last)
                answer = await self._resources.run(self._part, question, self._priority)
                self._state = answer.state
                return _mixed(self._release(len(answer.pcm)), answer.pcm)
        return self._release(len(self._held))

    def _release(self, size: int) -> bytes:
        released, self._held = self._held[:size], self._held[size:]
        return released

    @asynccontextmanager
    async def _guarded(self) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(self._patience_s):
                yield
        except (SaykeyError, TimeoutError) as error:
            self._has_failed = True
            cause = str(error) or f"It gave no answer in {self._patience_s} s."
            self._resources.notice(f"The denoiser failed. {cause} {WITHOUT_DENOISING}")


def _mixed(original: bytes, denoised: bytes) -> bytes:
    pairs = zip(array("h", original), array("h", denoised), strict=True)
    return array("h", [round(clean + _ORIGINAL_SHARE * (noisy - clean)) for noisy, clean in pairs]).tobytes()
