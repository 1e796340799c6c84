"""Cuts timed words into subtitles.

Each way to end a cue or a line has a cost, and the cheapest way through all the words is taken. Filling one
cue after another would leave the last word of a sentence alone.
"""

import math
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from saykey.text.spoken import built_in
from saykey.text.tokens import Token
from saykey.transcription.words import TimedWord, is_sentence_break, joined

# A Chinese or Japanese letter counts as two.
LINE_WIDTH = 42
LONGEST_S = 7.0
# No cue stays up through a pause this long.
_PAUSE_S = 1.5
# Where there is room, a cue stays for this long, and for long enough to read at this many letters a second.
_READABLE_S, _READING_SPEED = 1.0, 17
# A shorter gap between two cues would be a flicker.
_SHORTEST_GAP_S = 0.3
# Words that were given one and the same time still get this much.
_SHORTEST_S = 0.1
_CLAUSE_ENDS = tuple(",;:—–…，、；：،")

# The costs. Ending a cue after a comma, before "and" or "of", just anywhere, after "the", and inside a word:
_AT_CLAUSE, _BEFORE_PHRASE, _ANYWHERE, _IN_PHRASE, _IN_WORD = 1.0, 3.0, 5.0, 9.0, 14.0
# A pause this long is as good a place as a comma.
_BREATH_S = 0.5
# Any cue; one with two sentences; a second of silence in one; one with a lone word; one that only flashes.
_CUE, _TWO_SENTENCES, _SILENCE, _ORPHAN, _FLASH = 2.0, 8.0, 8.0, 7.0, 20.0
# The end of a line matters less than that of a cue. Lines differ by at most LINE_WIDTH.
_LINE_SHARE, _UNEVEN = 0.4, 4.0


@dataclass(frozen=True)
class Cue:
    # In seconds, to the millisecond.
    start: float
    end: float
    lines: tuple[str, ...]


def cues(words: Sequence[TimedWord], seconds: float = math.inf) -> list[Cue]:
    """In order, with no overlap. `seconds` is the recording's length, past which no cue lingers."""
    pieces = [piece for word in words for piece in _pieces(word)]
    found: list[Cue] = []
    for cue, following in pairwise([*_Layout(pieces).cues(), Cue(seconds, seconds, ())]):
        start = max(cue.start, found[-1].end if found else 0.0)
        end = max(cue.end, start + max(_READABLE_S, sum(map(_width, cue.lines)) / _READING_SPEED))
        if end > following.start - _SHORTEST_GAP_S:
            end = following.start
        start = round(start, 3)
        found.append(Cue(start, round(min(max(end, start + _SHORTEST_S), start + LONGEST_S), 3), cue.lines))
    return found


class _Layout:
    """A place is the index of the word after it."""

    def __init__(self, words: Sequence[TimedWord]) -> None:
        self._words = words
        self._widths = list(accumulate((_width(word.text) for word in words), initial=0))
        # The cost of a break at each place, and the running sum of the costs of not breaking.
        self._breaks = [0.0, *(_break_cost(*pair) for pair in pairwise(words)), 0.0]
        self._joins = list(accumulate((_join_cost(*pair) for pair in pairwise(words)), initial=0.0))

    def cues(self) -> list[Cue]:
        # For each place: the least cost up to it, and where its last cue and that cue's second line begin.
        best = [(0.0, 0, 0)]
        for end in range(1, len(self._words) + 1):
            options = self._cues_ending_at(end)
            best.append(min((best[start][0] + cost, start, wrap) for cost, start, wrap in options))
        found, end = [], len(self._words)
        while end:
            _, start, wrap = best[end]
            lines = (joined(line).strip() for line in (self._words[start:wrap], self._words[wrap:end]))
            found.append(Cue(self._words[start].start, self._words[end - 1].end, tuple(filter(None, lines))))
            end = start
        return found[::-1]

    def _cues_ending_at(self, end: int) -> Iterator[tuple[float, int, int]]:
        """For each cue that may end there: its cost, its start, and where its second line begins."""
        words, wraps = self._words, []
        gone_at = words[end].start if end < len(words) else math.inf
        for start in reversed(range(end)):
            if start < end - 1 and (
                words[end - 1].end - words[start].start > LONGEST_S
                or words[start + 1].start - words[start].end >= _PAUSE_S
            ):
                return
            if (width := self._line_width(start, end)) <= LINE_WIDTH:
                wraps.append((start, width))
                cost, wrap = 0.0, end
            elif options := [
                (_LINE_SHARE * self._breaks[at] + _UNEVEN * (abs(upper - lower) / LINE_WIDTH) ** 2, at)
                for at, lower in wraps
                if (upper := self._line_width(start, at)) <= LINE_WIDTH
            ]:
                cost, wrap = min(options)
            else:
                return
            # Of two ways to halve a sentence, the more even one is cheaper.
            cost += _CUE + (width / LINE_WIDTH) ** 2 / 2
            cost += self._breaks[end] + self._joins[end - 1] - self._joins[start]
            cost += _FLASH * max(0.0, 1 - (gone_at - words[start].start) / _READABLE_S)
            is_sentence = not (self._breaks[start] or self._breaks[end])
            if not is_sentence and (start == end - 1 or width < LINE_WIDTH / 5):
                cost += _ORPHAN
            yield cost, start, wrap

    def _line_width(self, start: int, end: int) -> int:
        return self._widths[end] - self._widths[start] - self._words[start].text.startswith(" ")


def _break_cost(before: TimedWord, after: TimedWord) -> float:
    if is_sentence_break(before, after):
        return 0.0
    if before.text.endswith(_CLAUSE_ENDS):
        return _AT_CLAUSE
    grammar = built_in(before.language).grammar
    openers = (grammar.conjunctions, grammar.conditions, grammar.prepositions)
    last, following = Token(before.text.strip()).key, Token(after.text.strip()).key
    if not after.text[0].isspace() and _is_in_word(last[-1], following[0]):
        return _IN_WORD
    if any(last in each for each in (grammar.articles, *openers)) or last.endswith("."):
        cost = _IN_PHRASE
    else:
        cost = _BEFORE_PHRASE if any(following in each for each in openers) else _ANYWHERE
    return cost - (cost - _AT_CLAUSE) * min(1.0, (after.start - before.end) / _BREATH_S)


def _is_in_word(last: str, following: str) -> bool:
    """For unspaced letters. In Japanese, hiragana ends a word, and a run of katakana is one word."""
    before, after = (unicodedata.name(each, "")[:8] for each in (last, following))
    return _width(last + following) == 2 or after == "HIRAGANA" or before == after == "KATAKANA"


def _join_cost(before: TimedWord, after: TimedWord) -> float:
    silence = _SILENCE * max(0.0, after.start - before.end - _BREATH_S)
    return silence + _TWO_SENTENCES * is_sentence_break(before, after)


def _pieces(word: TimedWord) -> Iterator[TimedWord]:
    """With one space before it at most, and cut up if no line could hold it."""
    text = " ".join(word.text.split())
    space, done = " " * word.text[:1].isspace(), 0
    while done < len(text):
        end = _cut(text, done)
        start_s, end_s = (word.start + (word.end - word.start) * at / len(text) for at in (done, end))
        yield replace(word, text=space + text[done:end], start=start_s, end=end_s)
        space, done = "", end


def _cut(text: str, start: int) -> int:
    """After a slash or the like if there is one, and never between a letter and its accent."""
    widths = accumulate(map(_width, text[start : start + LINE_WIDTH]))
    end = start + sum(width <= LINE_WIDTH for width in widths)
    if end == len(text):
        return end
    places = [at for at in range(end, (start + end) // 2, -1) if unicodedata.category(text[at])[0] != "M"]
    return next((at for at in places if text[at - 1] in "/-_.?&="), places[0] if places else end)


def _width(text: str) -> int:
    return len(text) + sum(unicodedata.east_asian_width(each) in "WF" for each in text)
