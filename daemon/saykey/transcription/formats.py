"""Writes timed words as text or subtitles, as in `srt(timed_words(finals, settings))`."""

import html
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from saykey.transcription.subtitles import Cue, cues
from saykey.transcription.words import TimedWord, joined, sentences

# The pause that ends a paragraph shrinks from this to nothing, as the paragraph grows to this many letters.
_PARAGRAPH_PAUSE_S, _LONG_PARAGRAPH = 2.0, 800
# SRT has no escapes. An invisible word joiner keeps players from seeing a tag, a style or a time here.
_SRT_MARKUP = re.compile(r"(?<=<)(?=\S)|(?<=[{\\])(?=\S)|(?<=--)(?=>)|(?<=&)(?=#?\w+;)")


def text(words: Sequence[TimedWord]) -> str:
    """One line, with no line break at its end."""
    return " ".join(joined(words).splitlines())


def paragraphs(words: Sequence[TimedWord]) -> str:
    """Whole sentences, parted by an empty line at the longer pauses. No line break is at its end."""
    found: list[str] = []
    end = -math.inf
    for sentence in sentences(words):
        pause_s = sentence[0].start - end
        if not found or pause_s >= _PARAGRAPH_PAUSE_S * (1 - len(found[-1]) / _LONG_PARAGRAPH):
            found.append("")
        found[-1] += joined(sentence)
        end = sentence[-1].end
    return "\n\n".join(map(str.strip, found))


def srt(words: Sequence[TimedWord], seconds: float = math.inf) -> str:
    """A whole SubRip file. `seconds` is the recording's length."""
    return "".join(
        f"{number}\n{_times(cue, ',')}\n" + "\n".join(cue.lines) + "\n\n"
        for number, cue in enumerate(cues(list(_without_markup(words)), seconds), 1)
    )


def vtt(words: Sequence[TimedWord], seconds: float = math.inf) -> str:
    """A whole WebVTT file. `seconds` is the recording's length."""
    return "WEBVTT\n\n" + "".join(
        f"{_times(cue, '.')}\n" + html.escape("\n".join(cue.lines), quote=False) + "\n\n"
        for cue in cues(words, seconds)
    )


def _without_markup(words: Sequence[TimedWord]) -> Iterator[TimedWord]:
    """Before the layout, as a joiner counts towards the length of its line."""
    for place, word in enumerate(words, 1):
        following = joined(words[place : place + 1])[:1]
        yield replace(word, text=_SRT_MARKUP.sub("\u2060", word.text + following).removesuffix(following))


def _times(cue: Cue, point: str) -> str:
    return " --> ".join(
        f"{ms // 3_600_000:02}:{ms // 60_000 % 60:02}:{ms // 1000 % 60:02}{point}{ms % 1000:03}"
        for ms in (round(cue.start * 1000), round(cue.end * 1000))
    )
