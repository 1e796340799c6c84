"""Judges what Parakeet wrote: a guess, a made-up end, gibberish, or the wrong language."""

from collections.abc import Mapping, Sequence, Sized
from typing import Literal

from saykey.engines.engine import Transcribe, Transcript, Word
from saykey.engines.parakeet.family import LANGUAGES
from saykey.engines.parakeet.tokens import Token, Tokens

# Mean log probabilities. Most phrases in a language that Parakeet knows are above _FLUENT, or with a strong
# accent above _HALTING. Most in a language that it lacks are below _GUESSING.
_FLUENT, _HALTING, _GUESSING = -0.1, -0.3, -0.5
# Below this, it is no language at all, whichever is set.
_BABBLING = -0.8
# Fewer are too few to judge by: Parakeet is as unsure of a lone "two" as of Turkish.
_FEWEST_TOKENS, _FEWEST_WORDS = 6, 3
# A shorter text may be mostly names and loan words, as "Chili con carne, please" is.
_SURELY_FOREIGN_WORDS = 7
# How much likelier the text must be in another language than in the user's, or in the one that was set.
_CLEAR_ODDS, _CERTAIN_ODDS = 3, 30
# Real text is at least this likely to be in some one language.
_RECOGNISABLE = 0.5
# A word is made up if it starts within so many frames of the end, and has less than this log probability.
# _LITTLE_WORD is only for a last word of one token: any other so far from the end is more likely misheard.
_ANY_WORD, _LITTLE_WORD = (3, -0.4), (7, -0.9)


def is_a_guess(confidence: float) -> bool:
    return confidence < _GUESSING


def is_sure(confidence: float) -> bool:
    return confidence >= _HALTING


def is_short(words: Sized) -> bool:
    return len(words) < _FEWEST_WORDS


def without_made_up_end(table: Tokens, tokens: Sequence[Token], frames: int) -> Sequence[Token]:
    """When speech stops in mid-sentence, Parakeet often adds "and" or "the", or finishes the sentence."""
    starts = [at for at, token in enumerate(tokens) if at and table.texts[token.id].startswith(" ")]
    for start in starts:
        is_little = sum(bool(table.letters(token.id)) for token in tokens[start:]) == 1
        first, limits = tokens[start], (_ANY_WORD, _LITTLE_WORD) if is_little else (_ANY_WORD,)
        if any(first.frame >= frames - last and first.log_probability < least for last, least in limits):
            return tokens[:start]
    return tokens


def expected_languages(ask: Transcribe) -> tuple[str, ...]:
    """The last one spoken and then the user's own, as far as they are allowed."""
    allowed = LANGUAGES.intersection(ask.languages or LANGUAGES)
    return tuple(code for code in (ask.recent_language, *ask.likely) if code and code in allowed)


def choose_language(odds: Mapping[str, float], ask: Transcribe, words: list[Word]) -> str:
    """One of `ask.languages`, unless the text is beyond doubt in another language."""
    allowed = [code for code in ask.languages or sorted(LANGUAGES) if code in LANGUAGES]
    likely = expected_languages(ask)
    if not words:
        return (likely or (allowed if ask.languages else ["en"]))[0]
    choice = max(likely or allowed, key=odds.__getitem__)
    # A word or two may look like any language.
    if is_short(words) and (likely or ask.languages):
        choice, allowed = (likely or allowed)[0], []
    for others, needed in ((allowed, _CLEAR_ODDS), (sorted(LANGUAGES), _CERTAIN_ODDS)):
        best = max(others, key=odds.__getitem__, default=choice)
        choice = best if odds[best] > needed * odds[choice] else choice
    return choice


def trust(
    confidence: float, tokens: int, odds: Mapping[str, float], ask: Transcribe, heard: Transcript
) -> Literal["sure", "unsure", "gibberish"]:
    if tokens >= _FEWEST_TOKENS and confidence < _BABBLING:
        return "gibberish"
    if ask.languages and LANGUAGES.issuperset(ask.languages):
        if heard.language not in ask.languages:
            return "unsure" if len(heard.words) < _SURELY_FOREIGN_WORDS else "gibberish"
        return "unsure" if heard.missed else "sure"
    if tokens < _FEWEST_TOKENS:
        # A sentence that only a second try found may well be in a language that it lacks.
        is_found_late = heard.decoded_twice and not is_short(heard.words)
        return "unsure" if is_a_guess(confidence) or heard.missed or is_found_late else "sure"
    if is_a_guess(confidence):
        return "gibberish"
    is_expected = heard.language in expected_languages(ask) and odds[heard.language] > _RECOGNISABLE
    is_halting = confidence < (_HALTING if is_expected else _FLUENT)
    return "unsure" if is_halting or heard.missed else "sure"
