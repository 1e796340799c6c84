"""Judges what the decoder produced: a loop, words made up for a noise, a language."""

import math
from collections.abc import Mapping, Sequence

from saykey.engines.whisper.decoding import Decoding

# Burmese or Tamil take up to this many tokens a second; English takes about 4.
_MOST_TOKENS_PER_S = 40
_USUAL_TOKENS_PER_S = 10
_SPARE_TOKENS = 16
# More than people say in a row.
_ENDLESS_REPEATS = 8
_TOO_SHORT_TO_TELL_S = 2.5
_RECENT_LANGUAGE_ODDS = 10
# Whisper's own thresholds. It asks for both; of a blip that Silero doubts too, either is enough.
_NO_SPEECH = 0.6
_LOW_LOG_PROBABILITY = -1.0


def token_cap(seconds: float) -> int:
    return _SPARE_TOKENS + math.ceil(seconds * _MOST_TOKENS_PER_S)


def repeats(tokens: Sequence[int]) -> int:
    """How many times in a row the last few tokens stand, for the most repeated ending."""
    most = 1
    for length in range(1, len(tokens) // 2 + 1):
        ending, count = tokens[-length:], 1
        while tokens[-(count + 1) * length : -count * length] == ending:
            count += 1
        most = max(most, count)
    return most


def is_runaway(tokens: Sequence[int], seconds: float) -> bool:
    """Repeating itself, and past what anyone could have said in the time."""
    return len(tokens) > _SPARE_TOKENS + seconds * _USUAL_TOKENS_PER_S and repeats(tokens) >= _ENDLESS_REPEATS


def ran_out_of_tokens(decoding: Decoding) -> bool:
    return not decoding.complete and repeats(decoding.tokens) < 3


def may_be_a_loop(words: Sequence[str]) -> bool:
    """People do repeat themselves, so this only asks for the full window's opinion."""
    if len(words) >= 2 and len(words) % 2 == 0 and words[: len(words) // 2] == words[len(words) // 2 :]:
        return True
    numbered = [hash(word) for word in words]
    return any(repeats(numbered[:end]) >= 4 for end in range(4, len(numbered) + 1))


def without_loop(tokens: Sequence[int]) -> list[int]:
    """Cut an endless repetition down to its first occurrence."""
    kept = list(tokens)
    for length in range(1, len(tokens) // 3 + 1):
        if kept[-length:] * 3 == kept[-3 * length :]:
            while len(kept) > length and kept[-1] == kept[-1 - length]:
                kept.pop()
            break
    return kept


def is_made_up(decoding: Decoding) -> bool:
    """Holds only for the full window: a short one inflates `no_speech`."""
    return decoding.no_speech > _NO_SPEECH or decoding.mean_log_probability < _LOW_LOG_PROBABILITY


def choose_language(
    odds: Mapping[str, float], candidates: Sequence[str], recent: str | None, seconds: float
) -> str:
    favour = _RECENT_LANGUAGE_ODDS if seconds < _TOO_SHORT_TO_TELL_S else 1
    return max(candidates, key=lambda code: odds.get(code, 0.0) * (favour if code == recent else 1))
