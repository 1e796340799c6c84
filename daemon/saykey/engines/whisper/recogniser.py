"""One loaded model: audio in, checked text out."""

import re
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from saykey.audio.pcm import RATE
from saykey.engines.arrays import Floats, floats_of
from saykey.engines.interfaces import ModelError, Part
from saykey.engines.manifest import verify_model
from saykey.engines.messages import Transcribe, Transcript
from saykey.engines.whisper import judging
from saykey.engines.whisper.decoding import Decoding, Engine, Interrupt, Job
from saykey.engines.whisper.fast.engine import FastEngine
from saykey.engines.whisper.fast.prepare import prepared_graphs
from saykey.engines.whisper.fast.trial import Trial
from saykey.engines.whisper.fast.windows import CAUTIOUS, MEASURED
from saykey.engines.whisper.stock import StockEngine
from saykey.engines.whisper.tokens import Features, Tokens
from saykey.engines.whisper.vocabulary import is_recited, vocabulary_prompt
from saykey.settings.languages import LANGUAGES

_BRIDGE_TOKENS = 3
_LONGEST_PREFIX = 150
_SHORTEST_HALVED = 3 * RATE


class Recogniser:
    def __init__(self, model: Part, verify: bool) -> None:
        folder = Path(model.path)
        verify_model(folder, quick=not verify)
        self.notice = ""
        self._name = model.name
        self._trial: Trial | None = None
        self._spare_work: Callable[[Interrupt], None] | None = None
        self._tokens = Tokens(folder)
        self.engine = self._open_engine(model, Features(folder), verify)
        self._warm_up()

    def _open_engine(self, model: Part, features: Features, verify: bool) -> Engine:
        if not (model.options == "full" or model.on_gpu or model.beam_size > 1):
            try:
                graphs = prepared_graphs(Path(model.path), model.threads, features, verify)
            except (OSError, ValueError) as error:
                cause = getattr(error, "strerror", None) or error
                self.notice = (
                    f'The fast path for "{model.name}" could not be set up ({cause}), so text will be slower.'
                )
            else:
                self._trial = None if model.name in MEASURED else Trial(graphs)
                window = MEASURED.get(model.name, CAUTIOUS)
                return FastEngine(graphs, model.threads, window, self._tokens, features)
        return StockEngine(model, self._tokens, features)

    def _warm_up(self) -> None:
        job = Job(np.zeros(RATE, np.float32), ["en"], lambda _: "en", [], 2, Interrupt())
        self.engine.decode(job, full_window=False)

    def transcribe(self, ask: Transcribe, pcm: bytes, interrupt: Interrupt) -> Transcript:
        started, cpu_started = time.perf_counter(), time.process_time()
        job = self._job(ask, floats_of(pcm), interrupt)
        if ask.prefix:
            prefix = self._tokens.encode(f" {ask.prefix}")[-_LONGEST_PREFIX:]
            bridge = self.engine.decode(replace(job, prefix=prefix, max_tokens=_BRIDGE_TOKENS), False)
            return Transcript(self._tokens.decode(bridge.tokens), bridge.language)
        context, notice = vocabulary_prompt(ask.vocabulary, self._tokens)
        decoding, again = self._decode(ask, job, context)
        if judging.ran_out_of_tokens(decoding) and not ask.preview and len(job.audio) > _SHORTEST_HALVED:
            decoding, again = self._decode_in_halves(ask, job, decoding.language), True
        text = "" if ask.doubtful and judging.is_made_up(decoding) else self._text(decoding)
        if self._trial and self._trial.is_open and text and not (ask.preview or ask.doubtful):
            self._plan_comparison(self._trial, replace(job, draft=decoding.tokens, context=context), text)
        elapsed_s, cpu_s = time.perf_counter() - started, time.process_time() - cpu_started
        return Transcript(text, decoding.language, elapsed_s, cpu_s, again, notice)

    def _decode(self, ask: Transcribe, job: Job, context: list[int]) -> tuple[Decoding, bool]:
        """The result, and whether it took a second pass."""
        on_trial = self._trial is not None and not self._trial.passed
        full_window = isinstance(self.engine, StockEngine) or (not ask.preview and (on_trial or ask.doubtful))
        # A prompt would make Whisper sure of words in a cough.
        prompted = job if ask.doubtful else replace(job, context=context)
        decoding = self.engine.decode(prompted, full_window)
        if ask.preview:
            return decoding, False
        if prompted.context and (not decoding.complete or is_recited(self._text(decoding), ask.vocabulary)):
            unprompted = self.engine.decode(job, full_window=True)
            # Someone who really reads out their list says about as much without the prompt's help.
            recited = len(decoding.tokens) > 2 * len(unprompted.tokens)
            return unprompted if recited or not decoding.complete else decoding, True
        if not full_window and self._is_suspect(decoding):
            return self.engine.decode(replace(prompted, draft=decoding.tokens), full_window=True), True
        return decoding, False

    def _decode_in_halves(self, ask: Transcribe, job: Job, language: str) -> Decoding:
        """For scripts that take more tokens for a phrase than Whisper has room for."""
        halves = []
        for audio in np.split(job.audio, [_quietest_middle(job.audio)]):
            part = replace(job, audio=audio, languages=[language], draft=[])
            half, _ = self._decode(ask, part, [])
            too_long = judging.ran_out_of_tokens(half) and len(audio) > _SHORTEST_HALVED
            halves.append(self._decode_in_halves(ask, part, language) if too_long else half)
        return replace(halves[0], tokens=[token for half in halves for token in _kept(half)], complete=True)

    def do_spare_work(self, interrupt: Interrupt) -> None:
        """For when nobody is waiting."""
        work, self._spare_work = self._spare_work, None
        if work:
            work(interrupt)

    def _plan_comparison(self, trial: Trial, job: Job, expected: str) -> None:
        def compare(interrupt: Interrupt) -> None:
            short = self.engine.decode(replace(job, interrupt=interrupt), full_window=False)
            trial.record(expected, self._tokens.decode(short.tokens))

        self._spare_work = compare

    def _job(self, ask: Transcribe, audio: Floats, interrupt: Interrupt) -> Job:
        known = list(self._tokens.languages) if self._tokens.multilingual else ["en"]
        languages = [code for code in ask.languages or known if code in known]
        if not languages:
            raise ModelError(
                f'The model "{self._name}" does not know {LANGUAGES[ask.languages[0]].title()}. '
                "Choose another model or language."
            )
        languages.sort(key=lambda code: code != ask.recent_language)
        seconds = len(audio) / RATE
        return Job(
            audio,
            languages,
            lambda odds: judging.choose_language(odds, languages, ask.recent_language, seconds),
            self._tokens.encode(f" {ask.draft}") if ask.draft else [],
            judging.token_cap(seconds),
            interrupt,
            ask.translate,
        )

    def _is_suspect(self, decoding: Decoding) -> bool:
        words = re.findall(r"\w+", self._tokens.decode(decoding.tokens).casefold())
        return not decoding.complete or judging.may_be_a_loop(words)

    def _text(self, decoding: Decoding) -> str:
        return self._tokens.decode(_kept(decoding)).strip()


def _kept(decoding: Decoding) -> list[int]:
    return decoding.tokens if decoding.complete else judging.without_loop(decoding.tokens)


def _quietest_middle(audio: Floats) -> int:
    span = RATE // 10
    starts = range(len(audio) // 3, 2 * len(audio) // 3, span // 4)
    return min(starts, key=lambda start: float(np.abs(audio[start : start + span]).sum())) + span // 2
