"""A transcript as written words with their times, from which every format is made."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import accumulate, pairwise

from saykey.audio.pcm import RATE
from saykey.settings.schema import Settings
from saykey.text.sentences import split_sentences
from saykey.transcription.events import Final
from saykey.transcription.writing import transcript

# Chinese and Japanese have no spaces, so each letter is a word, with the signs that may not begin a line.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff"
_WIDE_OPENERS, _WIDE_CLOSERS = "「『（《〈【", "，、；：。！？」』）》〉】"
_LETTER = rf"""[“‘("]*[{_UNSPACED}][ぁぃぅぇぉっゃゅょァィゥェォッャュョー々・,.;:!?…”’)]*"""
# French has a space inside its quotes, and before some marks.
_SPACED = rf"(?:«\s)?[^\s{_UNSPACED}{_WIDE_OPENERS}{_WIDE_CLOSERS}]+(?:[^\S\n][»?!;:]+(?!\w)[.,]?)*"
_WORD = re.compile(rf"\s*[{_WIDE_OPENERS}]*(?:{_LETTER}|{_SPACED}|\S)[{_WIDE_CLOSERS}”]*(?:\s+\Z)?")
# Too long for a pause to think in.
_LULL_S = 5.0
# The voice detector hears a word begin about this much late.
_ONSET_S = 0.1


@dataclass(frozen=True)
class TimedWord:
    # With its marks, and with the space or line break before it.
    text: str
    # In seconds.
    start: float
    end: float
    language: str


def timed_words(finals: Sequence[Final], settings: Settings) -> list[TimedWord]:
    """Joined, they are the transcript. They are in order, and none overlaps the next."""
    text, starts = transcript(finals, settings)
    phrases: list[list[str]] = [[] for _ in finals]
    for found in _WORD.finditer(text):
        phrases[bisect_right(starts, found.end() - len(found[0].lstrip())) - 1].append(found[0])
    words = [word for each in zip(phrases, finals, strict=True) for word in _aligned(*each)]
    starts_s = list(accumulate((word.start for word in words), max))
    return [
        replace(word, start=start, end=min(max(word.end, start), following))
        for word, (start, following) in zip(words, pairwise([*starts_s, float("inf")]), strict=True)
    ]


def spread(text: str, start: float, end: float, language: str) -> list[TimedWord]:
    """For text with no times of its own. Each word gets a share of the span, by its length.

    Begin `text` with a space if one is to part it from the words before.
    """
    return _spread(_WORD.findall(text), start, end, language)


def joined(words: Sequence[TimedWord]) -> str:
    return "".join(word.text for word in words)


def sentences(words: Sequence[TimedWord]) -> list[list[TimedWord]]:
    """A pause to think does not split one. A line break, a lull or a change of language does."""
    found: list[list[TimedWord]] = []
    for word in words:
        if not found or is_sentence_break(found[-1][-1], word):
            found.append([])
        found[-1].append(word)
    return found


def is_sentence_break(before: TimedWord, after: TimedWord) -> bool:
    if "\n" in after.text or before.language != after.language or after.start - before.end >= _LULL_S:
        return True
    # With no word before it, a number would be taken for that of an item in a list.
    ending = f"and{before.text}" if before.text.startswith(" ") else before.text.lstrip()
    return split_sentences(ending + after.text, before.language)[0] == ending.rstrip()


def _aligned(written: list[str], final: Final) -> Iterator[TimedWord]:
    """Words that the rules changed share the time of those that they replaced."""
    start, end, language = final.speech_start / RATE, final.end / RATE, final.language
    heard = [
        part
        for word in final.words
        for part in spread(word.text, min(word.start, end), min(word.end, end), language)
    ]
    if not heard:
        yield from _spread(written, start, end, language)
        return
    # Whisper lets its first word begin in the silence before the voice.
    if (early := bisect_right(heard, start - _ONSET_S, key=lambda word: word.start) - 1) >= 0:
        word = heard[early]
        heard[early] = replace(word, start=start - _ONSET_S, end=max(word.end, start + _ONSET_S))
    matcher = SequenceMatcher(None, [_bare(word.text) for word in heard], list(map(_bare, written)), False)
    for change, first, last, new_first, new_last in matcher.get_opcodes():
        said, texts = heard[first:last], written[new_first:new_last]
        if change == "equal":
            yield from (replace(word, text=text) for word, text in zip(said, texts, strict=True))
        elif said:
            yield from _spread(texts, said[0].start, said[-1].end, language)
        else:
            at = heard[first - 1].end if first else heard[0].start
            yield from _spread(texts, at, at, language)


def _spread(texts: Sequence[str], start: float, end: float, language: str) -> list[TimedWord]:
    lengths = list(accumulate(map(len, texts), initial=0))
    times = (start + (end - start) * length / max(1, lengths[-1]) for length in lengths)
    return [TimedWord(text, *span, language) for text, span in zip(texts, pairwise(times), strict=True)]


def _bare(text: str) -> str:
    return re.sub(r"\W", "", text.casefold())
