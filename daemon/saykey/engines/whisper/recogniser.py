"""One loaded model: audio in, checked text out."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from saykey.audio.pcm import RATE, SAMPLE_BYTES, samples
from saykey.engines.coverage import Coverage, quietest_middle
from saykey.engines.engine import Bridge, Engine, Interrupt, Transcribe, Transcript, Word
from saykey.engines.interfaces import Part
from saykey.engines.manifest import verify_model
from saykey.engines.runtime import Floats, floats_of
from saykey.engines.silero import Silero
from saykey.engines.whisper import judging, scripts
from saykey.engines.whisper.decoding import Decoder, Decoding, Job
from saykey.engines.whisper.fast.decoder import FastDecoder
from saykey.engines.whisper.fast.prepare import prepared_graphs
from saykey.engines.whisper.fast.windows import CAUTIOUS, MEASURED, Trial
from saykey.engines.whisper.files import can_align
from saykey.engines.whisper.stock import StockDecoder
from saykey.engines.whisper.tokens import Features, Tokens
from saykey.engines.whisper.vocabulary import is_recited, vocabulary_prompt

# A bridge hears this much of the phrase before the pause, so that both sides fit the shortest window.
_BRIDGE_BYTES = samples(6.5) * SAMPLE_BYTES
# If that phrase is cut, its text is cut a little more, so that the text doesn't start before the audio.
_PREFIX_SHARE = 0.85
_BRIDGE_TOKENS = 3
_LONGEST_PREFIX = 150
_SHORTEST_HALVED = 3 * RATE


class Recogniser(Engine):
    def __init__(self, part: Part, verify: bool) -> None:
        folder = Path(part.path)
        verify_model(folder, quick=not verify, kind="recogniser")
        self._trial: Trial | None = None
        # For the trial: a phrase to decode again over the short window, and its text over the full one.
        self._comparison: tuple[Job, str] | None = None
        self._tokens, features = Tokens(folder), Features(folder)
        named = list(self._tokens.languages) if self._tokens.multilingual else ["en"]
        # A model may have tokens for languages that it was not trained on.
        self._languages = [code for code in named if code in part.abilities.languages] or named
        self._silero = Silero()
        fast = None
        if not (part.options == "full" or part.on_gpu or part.beam_size > 1):
            fast = self._open_fast_path(part, features, verify)
        self.decoder = fast or _warmed_up(StockDecoder(part, self._tokens, features))
        self._is_timed = fast is not None or can_align(folder)

    def _open_fast_path(self, part: Part, features: Features, verify: bool) -> Decoder | None:
        try:
            graphs = prepared_graphs(Path(part.path), part.threads, features, verify)
            window = MEASURED.get(part.name, CAUTIOUS)
            decoder = _warmed_up(FastDecoder(graphs, part.threads, window, self._tokens, features))
        except Exception as error:  # ONNX Runtime's errors have no base class of their own.
            cause = getattr(error, "strerror", None) or str(error).partition("\n")[0][:200]
            self.notice = (
                f'The fast path for "{part.name}" could not be set up ({cause}), so text will be slower.'
            )
            return None
        self._trial = None if part.name in MEASURED else Trial(graphs)
        return decoder

    def park(self) -> None:
        if isinstance(self.decoder, StockDecoder):
            self.decoder.park()

    def unpark(self) -> None:
        if isinstance(self.decoder, StockDecoder):
            self.decoder.unpark()

    def answer(self, question: Transcribe | Bridge, interrupt: Interrupt) -> Transcript:
        if isinstance(question, Bridge):
            return self._bridge(question, interrupt)
        return self._transcribe(question, interrupt)

    @property
    def _trusts_short_window(self) -> bool:
        return self._trial is None or self._trial.passed

    def _bridge(self, ask: Bridge, interrupt: Interrupt) -> Transcript:
        """Whisper hears both sides of the pause, is given the words before it, and writes what follows."""
        before, words = ask.before[-_BRIDGE_BYTES:], ask.words
        if len(before) < len(ask.before):
            words = words[-max(1, int(len(words) * _PREFIX_SHARE * len(before) / len(ask.before))) :]
            words = words.partition(" ")[2] or words
        both = Transcribe(before + ask.after, (ask.language,), ask.translate)
        job = replace(self._job(both, interrupt), examples=self._examples(both))
        prefix = self._tokens.encode(f" {words}")[-_LONGEST_PREFIX:]
        job = replace(job, prefix=prefix, max_tokens=_BRIDGE_TOKENS, timed=False)
        decoding = self.decoder.decode(job, full_window=not self._trusts_short_window)
        text = self._tokens.decode(decoding.tokens)
        return Transcript(text if ask.translate else scripts.after_pause(text, ask.language), ask.language)

    def _transcribe(self, ask: Transcribe, interrupt: Interrupt) -> Transcript:
        job = self._job(ask, interrupt)
        context, notice = vocabulary_prompt(ask.vocabulary, self._tokens.encode)
        decoding, again = self._decode(ask, job, context)
        if judging.ran_out_of_tokens(decoding) and not ask.preview and len(job.audio) > _SHORTEST_HALVED:
            decoding, again = self._decode_in_halves(ask, job, decoding.language), True
        text = "" if ask.doubtful and judging.is_made_up(decoding) else self._text(decoding)
        if self._trial and self._trial.is_open and text and not (ask.preview or ask.doubtful):
            self._comparison = replace(job, draft=decoding.tokens, context=context), text
        # The hint is the text, which the next pass checks as its draft.
        heard = Transcript(text, decoding.language, hint=text, decoded_twice=again, notice=notice)
        if job.timed and not ask.doubtful:
            piece = replace(job, languages=[decoding.language], draft=[])
            coverage = Coverage(job.audio, partial(self._words_of_piece, ask, piece), self._silero)
            heard = coverage.completed(heard, self._words(decoding))
        if heard.language in scripts.WIDE and not (ask.translate or ask.preview):
            scripts.punctuate(heard)
        if heard.language in scripts.CHINESE and not ask.translate:
            scripts.convert(heard, ask.chinese)
        return heard

    def _words_of_piece(self, ask: Transcribe, job: Job, audio: Floats) -> list[Word]:
        piece = replace(job, audio=audio, max_tokens=judging.token_cap(len(audio) / RATE))
        decoding, _ = self._decode(ask, piece, [])
        return [] if judging.is_a_guess(decoding) else self._words(decoding)

    def _decode(self, ask: Transcribe, job: Job, context: list[int]) -> tuple[Decoding, bool]:
        """The result, and whether it took a second pass."""
        needs_care = not ask.preview and (ask.doubtful or not self._trusts_short_window)
        full_window = needs_care or isinstance(self.decoder, StockDecoder)
        # A prompt would make Whisper sure of words in a cough.
        prompted = job if ask.doubtful else replace(job, context=context, examples=self._examples(ask))
        decoding = self.decoder.decode(prompted, full_window)
        if ask.preview:
            return decoding, False
        if prompted.context and (not decoding.complete or is_recited(self._text(decoding), ask.vocabulary)):
            unprompted = self.decoder.decode(job, full_window=True)
            # Someone who really reads out their list says about as much without the prompt's help.
            recited = len(decoding.tokens) > 2 * len(unprompted.tokens)
            return unprompted if recited or not decoding.complete else decoding, True
        if scripts.is_an_example(self._text(decoding)):
            return self.decoder.decode(job, full_window=True), True
        if not full_window and self._is_suspect(decoding):
            return self.decoder.decode(replace(prompted, draft=decoding.tokens), full_window=True), True
        return decoding, False

    def _decode_in_halves(self, ask: Transcribe, job: Job, language: str) -> Decoding:
        """For scripts that take more tokens for a phrase than Whisper has room for."""
        tokens, times, middle = [], [], quietest_middle(job.audio)
        for start, audio in ((0, job.audio[:middle]), (middle, job.audio[middle:])):
            part = replace(job, audio=audio, languages=[language], draft=[])
            half, _ = self._decode(ask, part, [])
            if judging.ran_out_of_tokens(half) and len(audio) > _SHORTEST_HALVED:
                half = self._decode_in_halves(ask, part, language)
            tokens += (kept := _kept_tokens(half))
            times += [start / RATE + time for time in half.times[: len(kept)]]
        return replace(half, tokens=tokens, times=times, complete=True)

    def use_spare_time(self, interrupt: Interrupt) -> None:
        comparison, self._comparison = self._comparison, None
        if comparison and self._trial:
            job, expected = comparison
            short = self.decoder.decode(replace(job, interrupt=interrupt), full_window=False)
            self._trial.record(expected, self._tokens.decode(short.tokens))

    def _job(self, ask: Transcribe, interrupt: Interrupt) -> Job:
        audio = floats_of(ask.pcm)
        languages = [code for code in ask.languages if code in self._languages] or list(self._languages)
        languages.sort(key=lambda code: (code != ask.recent_language, code not in ask.likely))
        seconds = len(audio) / RATE
        return Job(
            audio,
            languages,
            lambda odds: judging.choose_language(odds, languages, ask, seconds),
            self._tokens.encode(f" {ask.hint}") if ask.hint else [],
            judging.token_cap(seconds),
            interrupt,
            ask.translate,
            # A translation's words are not in the order of the speech.
            timed=self._is_timed and not (ask.preview or ask.translate),
        )

    def _examples(self, ask: Transcribe) -> dict[str, list[int]]:
        examples = {} if ask.translate else scripts.examples(ask.chinese)
        return {language: self._tokens.encode(text) for language, text in examples.items()}

    def _words(self, decoding: Decoding) -> list[Word]:
        return self._tokens.words(_kept_tokens(decoding), decoding.times)

    def _is_suspect(self, decoding: Decoding) -> bool:
        words = re.findall(r"\w+", self._tokens.decode(decoding.tokens).casefold())
        is_crammed = bool(decoding.times) and judging.is_crammed(self._words(decoding))
        return not decoding.complete or judging.may_be_a_loop(words) or is_crammed

    def _text(self, decoding: Decoding) -> str:
        return self._tokens.decode(_kept_tokens(decoding)).strip()


def _warmed_up(decoder: Decoder) -> Decoder:
    decoder.decode(Job(np.zeros(RATE, np.float32), ["en"], lambda _: "en", [], 2, Interrupt()), False)
    return decoder


def _kept_tokens(decoding: Decoding) -> list[int]:
    return decoding.tokens if decoding.complete else judging.without_loop(decoding.tokens)
