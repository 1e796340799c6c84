"""The audio that belongs to one dictation.

The daemon may be held up for seconds, stopped or swapped out, and then get keys and audio all at once. So
what belongs is decided by when things happened, on the event loop's clock, and not by when they are handled.
"""

import asyncio
import math
from collections.abc import AsyncIterator, Callable
from typing import NamedTuple

from saykey.audio.mixing import LeftOutSound
from saykey.audio.pcm import SAMPLE_BYTES

# A microphone that is kept open gives this much from before the press.
PRE_ROLL_S = 0.5
# How long after the stop the microphone stays open for speech that is still going on.
TAIL_S = 0.5
# Anything that is handled this late, or a gap this long in the audio, shows a hold-up.
LATE_S = 0.5
# After a hold-up, the key events that happened during it get this long to arrive.
_CATCH_UP_S = 0.05
# If only left-out channels have sound, the user is told after 4 s, or at the end if it lasted 1 s.
_LEFT_OUT_S, _LEFT_OUT_AT_THE_END_S = 4.0, 1.0


class Block(NamedTuple):
    pcm: bytes
    # When it arrived from the device.
    time: float
    # The channels that had sound, and are not in it.
    left_out: tuple[int, ...] = ()


def is_late(time: float) -> bool:
    return asyncio.get_running_loop().time() - time > LATE_S


class Listener:
    """Iterating gives blocks, and warnings for the user, until it is closed or the microphone is lost."""

    def __init__(self, since: float, on_close: Callable[["Listener"], None]) -> None:
        self.samples = 0
        self.missed_some = is_late(since)
        self._since, self._until = since, math.inf
        self._on_close = on_close
        self._loop = asyncio.get_running_loop()
        self._queue: asyncio.Queue[Block | str | None] = asyncio.Queue()
        self._is_closed = self._held_up_before_audio = False
        self._watch_for_hold_up(since)

    @property
    def deadline(self) -> float:
        """Audio that arrives after this is not given."""
        return self._until + TAIL_S

    def stop_at(self, time: float) -> None:
        self._until = min(self._until, time)

    def give_up(self, time: float) -> None:
        """All that was said after `time` counts as missed."""
        self.stop_at(time)
        self.missed_some = True

    def put(self, block: Block) -> None:
        if block.time >= self._since - PRE_ROLL_S:
            self.samples += len(block.pcm) // SAMPLE_BYTES
            self._queue.put_nowait(block)

    def warn(self, message: str) -> None:
        self._queue.put_nowait(message)

    def close(self) -> None:
        """What has arrived so far is still given."""
        if not self._is_closed:
            self._is_closed = True
            self._queue.put_nowait(None)
            self._on_close(self)

    async def __aiter__(self) -> AsyncIterator[Block | str]:
        heard_at, caught_up_at = self._since, -math.inf
        left_out_sound, has_told = LeftOutSound(), False
        while (heard := await self._queue.get()) is not None:
            if isinstance(heard, Block):
                if heard.time > caught_up_at and (is_late(heard.time) or heard.time - heard_at > LATE_S):
                    # A release may be waiting behind this audio, and what was said after it is private.
                    await asyncio.sleep(_CATCH_UP_S)
                    caught_up_at = self._loop.time()
                if heard.time > self.deadline:
                    break
                self._note_gap(heard_at, heard.time)
                heard_at = heard.time
                left_out_sound.note(heard.pcm, heard.left_out)
            yield heard
            if not has_told and heard_at - self._since >= _LEFT_OUT_S and left_out_sound.warning:
                has_told = True
                yield left_out_sound.warning
        self._note_gap(heard_at, min(self.deadline, self._loop.time()))
        self.close()
        if not has_told and heard_at - self._since >= _LEFT_OUT_AT_THE_END_S and left_out_sound.warning:
            yield left_out_sound.warning

    def _note_gap(self, start: float, end: float) -> None:
        # A headset may be slow to give its first audio. That is no loss, as the cue to speak waits for it.
        if (
            end - start > LATE_S
            and start < self._until
            and (start != self._since or self._held_up_before_audio)
        ):
            self.missed_some = True

    def _watch_for_hold_up(self, due: float) -> None:
        self._held_up_before_audio |= is_late(due)
        if not (self.samples or self._is_closed):
            due = self._loop.time() + LATE_S / 4
            self._loop.call_at(due, self._watch_for_hold_up, due)
