"""Checks that a phrase's words cover its speech, and decodes again what they don't.

Every recogniser now and then skips a sentence, above all when the voice or the room changes within a phrase.
Heard alone, that sentence usually comes out right.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from saykey.audio.pcm import FRAME, RATE, samples
from saykey.engines.engine import Transcript, Word, shifted, text_of
from saykey.engines.runtime import Floats
from saykey.engines.silero import SPEECH, Silero
from saykey.engines.splicing import spliced

# Seconds of speech in a gap: enough to decode it again, and enough to tell the user if that gives nothing.
_SKIPPED_S, _MISSED_S = 0.8, 1.0
# In a phrase that has no word at all, this is enough for both.
_WORDLESS_S = 0.3
# Nothing is reported without this probability of speech, for this long: it may have been a cough.
_CLEARLY_SPEECH, _CLEAR_S = 0.9, 0.3
_MARGIN = samples(0.25)
_SHORTEST_HALVED = samples(2)
_MAX_TRIES = 6
_DIGIT_S = 0.5


@dataclass
class Coverage:
    """For one phrase. `decode` gives the words of a piece of its audio, or none if it has any doubt."""

    audio: Floats
    decode: Callable[[Floats], list[Word]]
    silero: Silero
    tries: int = 0
    missed: list[tuple[float, float]] = field(default_factory=list)

    def completed(self, heard: Transcript, words: list[Word]) -> Transcript:
        """Fills in `heard` with the first pass's `words`, and with any that are found in their gaps."""
        words = words if any(each.isalnum() for word in words for each in word.text) else []
        heard.words = self._fill_gaps(words, 0, len(self.audio), _SKIPPED_S if words else _WORDLESS_S)
        heard.text, heard.missed = text_of(heard.words), self.missed
        heard.decoded_twice |= self.tries > 0
        return heard

    def _fill_gaps(self, words: list[Word], start: int, end: int, enough_s: float = _SKIPPED_S) -> list[Word]:
        filled: list[Word] = []
        for number in range(len(words) + 1):
            after = words[number:]
            first = samples(filled[-1].end + _extra_s(filled[-1])) if filled else start
            last = samples(after[0].start - _extra_s(after[0])) if after else end
            filled += spliced(filled, self._words_in_gap(first, last, enough_s), after) + after[:1]
        return filled

    def _words_in_gap(self, start: int, end: int, enough_s: float) -> list[Word]:
        if end - start < samples(enough_s) + FRAME:
            return []
        frames = self.audio[start : end - (end - start) % FRAME]
        probabilities = np.array(self.silero.judge(frames).probabilities)
        voiced = np.flatnonzero(probabilities >= SPEECH) * FRAME + start
        if len(voiced) * FRAME < samples(enough_s):
            return []
        start, end = max(start, int(voiced[0]) - _MARGIN), min(end, int(voiced[-1]) + FRAME + _MARGIN)
        words = self._decode_again(start, end)
        if not words and end - start > _SHORTEST_HALVED:
            middle = start + quietest_middle(self.audio[start:end])
            words = self._decode_again(start, middle) + self._decode_again(middle, end)
        if words:
            return self._fill_gaps(words, start, end)
        is_clear = np.count_nonzero(probabilities >= _CLEARLY_SPEECH) * FRAME >= samples(_CLEAR_S)
        if is_clear and (enough_s == _WORDLESS_S or len(voiced) * FRAME >= samples(_MISSED_S)):
            self.missed.append((start / RATE, end / RATE))
        return []

    def _decode_again(self, start: int, end: int) -> list[Word]:
        if self.tries == _MAX_TRIES:
            return []
        self.tries += 1
        return shifted(self.decode(self.audio[start:end]), start / RATE)


def quietest_middle(audio: Floats) -> int:
    span = RATE // 10
    starts = range(len(audio) // 3, 2 * len(audio) // 3, span // 4)
    return min(starts, key=lambda start: float(np.abs(audio[start : start + span]).sum())) + span // 2


def _extra_s(word: Word) -> float:
    """A number in figures takes longer to say than its few tokens show."""
    spoken_s = _DIGIT_S * sum(each.isdigit() or each in "$€£%" for each in word.text)
    return max(0, spoken_s - (word.end - word.start))
