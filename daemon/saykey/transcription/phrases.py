"""Cuts a stream into phrases, from the voice detector's verdict on each frame."""

import itertools
import math
from dataclasses import dataclass

from saykey.audio.pcm import FRAME, samples
from saykey.settings.schema import CommitSettings

# Silero's own thresholds: speech starts above the first, and goes on above the second.
_STARTS, _GOES_ON = 0.5, 0.35
# A phrase gets this many frames from before its speech, as the detector is late to hear a soft first sound.
_LEAD = samples(0.5) // FRAME
# If the detector is unsure of a sound before the speech, the lead grows to take it in, up to this length.
_MAYBE, _LONGEST_LEAD = 0.2, samples(2.5) // FRAME
# This much silence is a pause, which may turn out to be the end. It is also all that is kept after speech.
_PAUSE = 3
# Past this share of the longest phrase, a breath ends it: the wait for text grows with the phrase's length.
_LONG_SHARE, _BREATH = 0.5, samples(0.2) // FRAME
# A phrase that is too long is cut at the best pause in this last part of it.
_CUT_SEARCH_SHARE = 0.3
# A phrase with less speech than this, none of it clear, is doubtful: it may be a cough or a mumbled word.
_BLIP_FRAMES = samples(0.3) // FRAME
_CLEARLY_SPEECH = 0.9


@dataclass(frozen=True)
class Phrase:
    """Positions are in samples."""

    start: int
    end: int
    speech_start: int
    doubtful: bool


class PhraseFinder:
    """Its result depends on the frames alone, not on how they are batched, so files and microphones agree."""

    def __init__(self, settings: CommitSettings) -> None:
        self._silence = max(_PAUSE, math.ceil(samples(settings.silence_s) / FRAME))
        self._longest = samples(settings.max_phrase_s) // FRAME
        # From frame `_start` on: the open phrase, or else what would be the next one's lead.
        self._probabilities: list[float] = []
        self._start = 0
        self._speech_start: int | None = None
        self._speech_end = 0

    @property
    def _now(self) -> int:
        return self._start + len(self._probabilities)

    @property
    def _closing_silence(self) -> int:
        is_long = self._speech_end - self._start >= self._longest * _LONG_SHARE
        return min(self._silence, _BREATH) if is_long else self._silence

    @property
    def judged(self) -> int:
        return self._now * FRAME

    @property
    def needed_from(self) -> int:
        """No phrase still to come has audio before this."""
        return self._start * FRAME

    @property
    def silent_for(self) -> int:
        return (self._now - self._speech_end) * FRAME

    @property
    def paused(self) -> bool:
        return self._now - self._speech_end >= _PAUSE

    @property
    def is_between_phrases(self) -> bool:
        return self._speech_start is None

    @property
    def open_phrase(self) -> Phrase | None:
        """The phrase as it would be if it ended here."""
        return self._phrase(min(self._now, self._speech_end + _PAUSE))

    def hear(self, probability: float) -> Phrase | None:
        """Returns the phrase that this frame closes."""
        speaking = self._speech_start is not None and self._speech_end == self._now
        self._probabilities.append(probability)
        if probability >= (_GOES_ON if speaking else _STARTS):
            self._speech_end = self._now
            if self._speech_start is None:
                self._speech_start = self._now - 1
        if self._speech_start is None:
            self._drop_before(self._lead_start())
        elif self._now - self._speech_end >= self._closing_silence:
            return self.close()
        elif len(self._probabilities) >= self._longest:
            return self.close() if self.paused else self._cut()
        return None

    def close(self) -> Phrase | None:
        if phrase := self.open_phrase:
            self._drop_before(phrase.end // FRAME)
            self._speech_start = None
        return phrase

    def _lead_start(self) -> int:
        frames = enumerate(self._probabilities, self._start)
        first = next((frame for frame, probability in frames if probability >= _MAYBE), self._now)
        return max(first - _LEAD, self._now - min(_LONGEST_LEAD, self._longest // 2))

    def _cut(self) -> Phrase | None:
        assert self._speech_start is not None
        at = self._best_pause(max(self._speech_start + 1, self._now - int(self._longest * _CUT_SEARCH_SHARE)))
        phrase = self._phrase(at)
        self._drop_before(at)
        self._speech_start = at if self._speech_end > at else None
        return phrase

    def _best_pause(self, earliest: int) -> int:
        """The middle of the longest silence, or else the frame least like speech."""
        frames = list(enumerate(self._probabilities, self._start))[earliest - self._start :]
        runs = itertools.groupby(frames, key=lambda frame: frame[1] < _GOES_ON)
        if silences := [list(run) for silent, run in runs if silent]:
            longest = max(reversed(silences), key=len)
            # The detector trails the sound, so the middle is rounded down.
            return longest[(len(longest) - 1) // 2][0]
        return min(frames, key=lambda frame: frame[1], default=(self._now, 0))[0]

    def _phrase(self, end: int) -> Phrase | None:
        if self._speech_start is None:
            return None
        voiced = [each for each in self._probabilities[: end - self._start] if each >= _STARTS]
        doubtful = len(voiced) < _BLIP_FRAMES and max(voiced, default=0) < _CLEARLY_SPEECH
        return Phrase(self._start * FRAME, end * FRAME, self._speech_start * FRAME, doubtful)

    def _drop_before(self, frame: int) -> None:
        if frame > self._start:
            del self._probabilities[: frame - self._start]
            self._start = frame
