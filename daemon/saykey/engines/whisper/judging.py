"""Judges what the decoder produced: a loop, words made up for a noise, a language."""

import math
from collections.abc import Mapping, Sequence

from saykey.engines.engine import Transcribe, Word
from saykey.engines.whisper.decoding import Decoding

# Burmese or Tamil take up to this many tokens a second; English takes about 4.
_MAX_TOKENS_PER_S = 40
_USUAL_TOKENS_PER_S = 10
_SPARE_TOKENS = 16
# More than people say in a row.
_ENDLESS_REPEATS = 8
_MAX_AT_ONCE = 4
_TOO_SHORT_TO_TELL_S = 2.5
_RECENT_LANGUAGE_ODDS = 10
# A language that the user is not known to speak must be this much likelier, as an accent sways Whisper too.
_CLEAR_ODDS, _CLEAR_ODDS_IF_SHORT, _LEAST_SHARE = 8, 16, 0.5
# Spoken Hindi and Urdu can't be told apart, and Hindi has several times the speakers.
_HINDI_ODDS = 5
# Whisper's own thresholds for silence. It needs both, but if the voice detector is unsure too, one will do.
_NO_SPEECH = 0.6
_LOW_LOG_PROBABILITY = -1.0


def token_cap(seconds: float) -> int:
    return _SPARE_TOKENS + math.ceil(seconds * _MAX_TOKENS_PER_S)


def repeats(tokens: Sequence[int]) -> int:
    """How often the tokens' ending is repeated in a row, for whichever length of ending gives the most."""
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
    """People do repeat themselves, so such a phrase is only decoded again, with the full window."""
    if len(words) >= 2 and len(words) % 2 == 0 and words[: len(words) // 2] == words[len(words) // 2 :]:
        return True
    numbered = [hash(word) for word in words]
    return any(repeats(numbered[:end]) >= 4 for end in range(4, len(numbered) + 1))


def is_crammed(words: Sequence[Word]) -> bool:
    """Whether several words in a row take no time at all, as those of a loop do."""
    return any(last.start == first.start for first, last in zip(words, words[_MAX_AT_ONCE:], strict=False))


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
    return decoding.no_speech > _NO_SPEECH or is_a_guess(decoding)


def is_a_guess(decoding: Decoding) -> bool:
    return decoding.mean_log_probability < _LOW_LOG_PROBABILITY


def choose_language(odds: Mapping[str, float], known: Sequence[str], ask: Transcribe, seconds: float) -> str:
    """One of `known`. A wrong choice is costly, as Whisper then translates the speech into it."""
    is_short, weights = seconds < _TOO_SHORT_TO_TELL_S, {code: odds.get(code, 0.0) for code in known}
    if "hi" in weights and "ur" in weights and "ur" not in (*ask.likely, *ask.languages):
        weights["hi"] += weights.pop("ur") if weights["ur"] < _HINDI_ODDS * weights["hi"] else 0
    if is_short and ask.recent_language in weights:
        weights[ask.recent_language] *= _RECENT_LANGUAGE_ODDS
    best = max(weights, key=weights.__getitem__)
    expected = max((code for code in ask.likely if code in weights), key=weights.__getitem__, default=best)
    is_clear = weights[best] > (_CLEAR_ODDS_IF_SHORT if is_short else _CLEAR_ODDS) * weights[expected]
    return best if is_clear and weights[best] > _LEAST_SHARE * sum(weights.values()) else expected
