"""Asks whether a pause ended a sentence, by letting Whisper hear across it.

Whisper is given the end of one phrase with its words, less the closing mark, and the start of the next.
What it writes next is the bridge. Neither phrase's own words depend on it.
"""

from dataclasses import dataclass

from saykey.audio.pcm import SAMPLE_BYTES, samples
from saykey.text.casing import split_closing_mark
from saykey.transcription.phrases import Phrase

# Together these fit the shortest window.
BEFORE, AFTER = samples(6.5), samples(2)
# The pause is all but taken out, or it would itself sound like the end of a sentence.
_LEAD = samples(0.15)
# The words given should not start before the audio does.
_SURE_SHARE = 0.85


@dataclass(frozen=True)
class Ending:
    pcm: bytes
    words: str

    @classmethod
    def of(cls, pcm: bytes, text: str) -> "Ending":
        words, _ = split_closing_mark(text)
        kept = pcm[-BEFORE * SAMPLE_BYTES :]
        if len(kept) < len(pcm):
            words = words[-max(1, int(len(words) * _SURE_SHARE * len(kept) / len(pcm))) :]
            words = words.partition(" ")[2] or words
        return cls(kept, words)


def opening_of(phrase: Phrase) -> tuple[int, int]:
    return max(phrase.start, phrase.speech_start - _LEAD), min(phrase.end, phrase.speech_start + AFTER)
