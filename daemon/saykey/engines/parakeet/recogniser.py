"""One loaded model: audio in, checked words out."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import fmean

import msgspec
import numpy as np

from saykey.audio.pcm import RATE, SAMPLE_BYTES, samples
from saykey.engines.coverage import Coverage, quietest_middle
from saykey.engines.engine import Bridge, Engine, Interrupt, Transcribe, Transcript, Word, shifted, text_of
from saykey.engines.interfaces import Part
from saykey.engines.language import language_identifier
from saykey.engines.manifest import verify_model
from saykey.engines.parakeet import judging
from saykey.engines.parakeet.encoder import Encoder
from saykey.engines.parakeet.family import FAMILY, LANGUAGES
from saykey.engines.parakeet.search import Search
from saykey.engines.parakeet.tokens import Token, Tokens
from saykey.engines.parakeet.vocabulary import letters_of, vocabulary_of
from saykey.engines.runtime import Floats, floats_of
from saykey.engines.silero import Silero
from saykey.engines.splicing import spliced

_BRIDGE_BYTES = samples(3) * SAMPLE_BYTES
# A preview keeps the words that had been over for this long.
_SETTLED_S = 0.5
# For each try of a preview: how far before their end to look for a quiet place to start, and how much silence
# to add on each side. The second try is for when the first gave no text.
_PREVIEW_TRIES = ((samples(1.8), 0), (samples(5), samples(0.25)))
_LONGEST_PREVIEW = samples(4)
# How far a word's time moves from one pass to the next.
_JITTER_S = 0.25
# Less than this is too few frames to normalise.
_SHORTEST = samples(0.1)
# Audio this short gets silence added, which helps with a lone word. Half a sentence would often get no text.
_LONE_WORD, _PADDING = samples(2), samples(0.15)


class Recogniser(Engine):
    def __init__(self, part: Part, verify: bool) -> None:
        folder = Path(part.path)
        verify_model(folder, quick=not verify, kind="recogniser")
        self._tokens = Tokens(folder)
        self._encoder = Encoder(folder, part.threads)
        self._search = Search(folder, self._tokens, part.threads)
        self._identifier = language_identifier(FAMILY.derived_dir(folder), LANGUAGES)
        self._silero = Silero()

    def answer(self, question: Transcribe | Bridge, interrupt: Interrupt) -> Transcript:
        if isinstance(question, Bridge):
            return self._bridge(question, interrupt)
        return self._preview(question, interrupt) if question.preview else self._final(question, interrupt)

    def _final(self, ask: Transcribe, interrupt: Interrupt) -> Transcript:
        audio = floats_of(ask.pcm)
        tokens = self._decode(ask, interrupt, np.pad(audio, (0, _PADDING if len(audio) < _LONE_WORD else 0)))
        confidence, words = self._confidence(tokens), self._words(ask, tokens)
        heard = Transcript("", "", notice=vocabulary_of(ask.vocabulary).notice)
        if ask.doubtful:
            heard.words = words if judging.is_sure(confidence) else []
        else:
            coverage = Coverage(audio, partial(self._words_of_piece, ask, interrupt), self._silero)
            heard = coverage.completed(heard, words)
        odds = dict(self._identifier.rank(text_of(heard.words)))
        heard.language = judging.choose_language(odds, ask, heard.words)
        if not ask.doubtful:
            heard.trust = judging.trust(confidence, len(tokens), odds, ask, heard)
        heard.hint = _hint(heard.words, len(audio) / RATE)
        heard.text = text_of(heard.words)
        return heard

    def _preview(self, ask: Transcribe, interrupt: Interrupt) -> Transcript:
        """Only the last seconds are decoded, so that its cost doesn't grow. The hint has the words before."""
        audio, now = floats_of(ask.pcm), len(ask.pcm) / SAMPLE_BYTES / RATE
        words, then = msgspec.json.decode(ask.hint or "[[], 0]", type=tuple[list[Word], float])
        # The last word may yet get another mark.
        settled = [word for word in words[:-1] if word.end < then - _SETTLED_S]
        until = settled[-1].end if settled else 0
        for context, silence in _PREVIEW_TRIES:
            start = _preview_start(audio, until, context)
            if heard := self._words_of_piece(ask, interrupt, np.pad(audio[start:], silence)):
                heard = shifted(heard, (start - silence) / RATE)
                new = [word for word in heard if word.middle > until]
                # Parakeet may skip the end of a sentence, so the last preview's words for that stay.
                kept = settled + [word for word in words[len(settled) :] if word.middle < heard[0].start]
                words, then = kept + spliced(kept, new, []), now
                break
        return Transcript(text_of(words), judging.choose_language({}, ask, []), _hint(words, then))

    def _bridge(self, ask: Bridge, interrupt: Interrupt) -> Transcript:
        """Parakeet hears both sides of the pause, and the times of its words tell where the pause was."""
        before = ask.before[-_BRIDGE_BYTES:]
        pause = len(before) / SAMPLE_BYTES / RATE
        tokens = self._decode(Transcribe(b"", ()), interrupt, floats_of(before + ask.after))
        words = self._tokens.words(tokens)
        last = sum(word.start < pause - _JITTER_S / 2 for word in words) - 1
        # The times are rough, so look nearby for the word that the phrase is known to end with.
        last_word = letters_of(ask.words.rpartition(" ")[2])
        near = [at for at in (last, last + 1, last - 1) if 0 <= at < len(words)]
        last = next((at for at in near if letters_of(words[at].text) == last_word), last)
        if not 0 <= last < len(words) - 1:
            return Transcript("", ask.language)
        mark = words[last].text.removeprefix(words[last].text.rstrip(".,;:!?"))
        return Transcript(mark + "".join(word.text for word in words[last + 1 :][:2]), ask.language)

    def _words_of_piece(self, ask: Transcribe, interrupt: Interrupt, audio: Floats) -> list[Word]:
        tokens = self._decode(ask, interrupt, audio)
        return [] if judging.is_a_guess(self._confidence(tokens)) else self._words(ask, tokens)

    def _words(self, ask: Transcribe, tokens: Sequence[Token]) -> list[Word]:
        return vocabulary_of(ask.vocabulary).spelled(self._tokens.words(tokens))

    def _decode(self, ask: Transcribe, interrupt: Interrupt, audio: Floats) -> Sequence[Token]:
        frames = self._encoder.encode(np.pad(audio, (0, max(0, _SHORTEST - len(audio)))), interrupt)
        vocabulary = vocabulary_of(ask.vocabulary)
        search = partial(self._search.tokens, frames, vocabulary, interrupt)
        tokens = search(self._tokens.mask(ask.languages, vocabulary.scripts))
        # A word or two is too little for Parakeet to choose a script by.
        if (expected := judging.expected_languages(ask)) and judging.is_short(self._tokens.words(tokens)):
            tokens = search(self._tokens.mask(expected, vocabulary.scripts))
        return judging.without_made_up_end(self._tokens, tokens, len(frames))

    def _confidence(self, tokens: Sequence[Token]) -> float:
        """The mean log probability of the likeliest token, wherever it wrote letters."""
        return fmean([token.log_probability for token in tokens if self._tokens.letters(token.id)] or [0])


def _hint(words: list[Word], heard_until: float) -> str:
    return msgspec.json.encode((words, heard_until)).decode()


def _preview_start(audio: Floats, settled_until: float, context: int) -> int:
    """Where it is quiet, since a recording that begins in mid-word often gets no text."""
    last = max(samples(settled_until), len(audio) - _LONGEST_PREVIEW)
    return last - context + quietest_middle(audio[last - context : last]) if last > context else 0
