"""Greedy decoding over a short window, with the rest of the 30 s taken from an encoding of silence.

Each step also checks a guess at the next tokens, taken from the draft: an earlier pass over the same phrase.
"""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from saykey.audio.pcm import RATE, samples
from saykey.engines.engine import Interrupt
from saykey.engines.runtime import Floats, Graph, Tensors
from saykey.engines.whisper.decoding import FRAME_S, FULL_WINDOW, MAX_POSITIONS, Decoding, Job
from saykey.engines.whisper.fast.windows import Window
from saykey.engines.whisper.judging import is_runaway
from saykey.engines.whisper.tokens import Features, Tokens

_SAMPLES_PER_FRAME = samples(FRAME_S)
# A step over 32 tokens costs about as much as two over one.
_LONGEST_GUESS = 32
_GUESS_AFTER_A_MISS = 12
# How far a draft's position may have drifted from the output's.
_DRIFT = 8


class _DecoderState:
    """Runs the decoder over one encoded phrase, and keeps its keys and values between steps."""

    def __init__(self, graph: Graph, audio: Tensors, audio_bias: Floats, interrupt: Interrupt) -> None:
        self._graph = graph
        self._audio = audio | {"audio_bias": audio_bias}
        self._interrupt = interrupt
        nothing = audio["audio_values_0"][:, :0]
        self._past: Tensors = {name.replace("audio_", "past_"): nothing for name in audio}
        self.length = 0
        # At each position that was scored, where in the audio the decoder looked for the next token.
        self.attention: dict[int, Floats] = {}

    def advance(self, tokens: Sequence[int], scored: Sequence[int] | None = None) -> Floats:
        """A row of logits for each of the `scored` indices into `tokens`, or for all."""
        known, total = self.length, self.length + len(tokens)
        step: Tensors = {
            "tokens": np.array(tokens, np.int64),
            "positions": np.arange(known, total, dtype=np.int64),
            "scored": np.array(range(len(tokens)) if scored is None else scored, np.int64),
            "mask": np.triu(np.full((len(tokens), total), -np.inf, np.float32), known + 1),
        }
        outputs = self._graph.run(self._audio | self._past | step, self._interrupt)
        logits: Floats = outputs.pop("logits")
        self.attention.update(zip((known + step["scored"]).tolist(), outputs.pop("attention"), strict=True))
        self._past = {f"past_{name}": cache for name, cache in outputs.items()}
        self.length = total
        return logits

    def rewind(self, length: int) -> None:
        if length < self.length:
            self._past = {name: np.ascontiguousarray(cache[:, :length]) for name, cache in self._past.items()}
            self.length = length


class FastDecoder:
    def __init__(
        self, graphs: Path, threads: int, window: Window, tokens: Tokens, features: Features
    ) -> None:
        self._encoder = Graph(graphs / "encoder.onnx", threads)
        self._decoder = Graph(graphs / "decoder.onnx", threads)
        self._silence: Floats = np.load(graphs / "silence.npy")
        self._window = window
        self._tokens = tokens
        self._features = features

    def decode(self, job: Job, full_window: bool) -> Decoding:
        state = self._encode(job, full_window)
        guess = _next_guess(job.draft, [])
        language, undecided = job.languages[0], len(job.languages) > 1
        is_prompted = bool(job.context or language in job.examples)
        if undecided and is_prompted:
            # Detected without the prompt, whose own language would sway the answer.
            language = self._choose_language(job, _softmax(state.advance([self._tokens.start])[0]))
        # One step checks the likeliest language, whether there is speech, and the start of the draft.
        at_start, logits = self._run_prompt(state, job, language, guess)
        if undecided and not is_prompted:
            language = self._choose_language(job, at_start)
            if language != job.languages[0]:
                _, logits = self._run_prompt(state, job, language, guess)
        first = state.length - len(guess) - 1
        tokens, scores, complete = self._greedy(state, job, guess, logits)
        frames = math.ceil(len(job.audio) / _SAMPLES_PER_FRAME)
        times = _times([state.attention[first + n][:frames] for n in range(len(tokens) * job.timed)])
        no_speech = float(at_start[self._tokens.no_speech])
        return Decoding(tokens, language, complete, no_speech, float(np.mean(scores)), times)

    def _encode(self, job: Job, full_window: bool) -> _DecoderState:
        window = self._window
        wanted = max(samples(window.shortest_s), len(job.audio) + samples(window.padding_s))
        frames = math.ceil((FULL_WINDOW if full_window else min(wanted, FULL_WINDOW)) / _SAMPLES_PER_FRAME)
        # Without silence to attend to, the decoder never learns that the speech is over, and loops.
        tail = np.ascontiguousarray(self._silence[frames:][:: -window.tail_stride])
        mel = self._features.of(job.audio, frames * _SAMPLES_PER_FRAME)
        audio = self._encoder.run({"mel": mel, "tail": tail}, job.interrupt)
        del audio["encoded"]
        bias = np.zeros(frames + len(tail), np.float32)
        bias[frames:] = math.log(window.tail_weight)
        return _DecoderState(self._decoder, audio, bias, job.interrupt)

    def _choose_language(self, job: Job, odds: Floats) -> str:
        return job.choose_language(
            {code: float(odds[token]) for code, token in self._tokens.languages.items()}
        )

    def _run_prompt(
        self, state: _DecoderState, job: Job, language: str, guess: list[int]
    ) -> tuple[Floats, Floats]:
        """Returns the probabilities after the start token, and the logits from the end of the prompt on."""
        prompt = self._tokens.prompt(job, language)
        scored = [prompt.index(self._tokens.start), *range(len(prompt) - 1, len(prompt) + len(guess))]
        state.rewind(0)
        logits = state.advance([*prompt, *guess], scored)
        logits[1, [self._tokens.end] if job.prefix else self._tokens.suppressed_first] = -np.inf
        return _softmax(logits[0]), logits[1:]

    def _greedy(
        self, state: _DecoderState, job: Job, guess: list[int], logits: Floats
    ) -> tuple[list[int], list[float], bool]:
        """A guessed token is kept only if it is the one that greedy decoding picks anyway."""
        prompt_length = state.length - len(guess)
        cap = min(job.max_tokens, MAX_POSITIONS - prompt_length)
        tokens: list[int] = []
        scores: list[float] = []
        while True:
            logits[:, self._tokens.suppressed] = -np.inf
            for row, guessed in zip(logits[:, : self._tokens.end + 1], [*guess, None], strict=True):
                best = int(row.argmax())
                scores.append(-math.log(np.exp(row - row[best]).sum()))
                if best == self._tokens.end:
                    return tokens, scores, True
                tokens.append(best)
                if len(tokens) >= cap or is_runaway(tokens, len(job.audio) / RATE):
                    return tokens, scores, False
                if best != guessed:
                    break
            state.rewind(prompt_length + len(tokens) - 1)
            guess = _next_guess(job.draft, tokens)[: cap - len(tokens)]
            logits = state.advance([tokens[-1], *guess])


def _next_guess(draft: Sequence[int], output: Sequence[int]) -> list[int]:
    """What follows in `draft` after the place that looks most like the end of `output`."""
    here = len(output)
    if list(draft[:here]) == list(output):
        return list(draft[here : here + _LONGEST_GUESS])
    places = sorted(range(max(1, here - _DRIFT), min(len(draft), here + _DRIFT)), key=lambda p: abs(p - here))
    for length in (2, 1):
        for place in places:
            if place >= length and list(draft[place - length : place]) == list(output[-length:]):
                return list(draft[place : place + (_LONGEST_GUESS if length == 2 else _GUESS_AFTER_A_MISS)])
    # Most often one token took the place of another.
    return list(draft[here : here + _GUESS_AFTER_A_MISS])


def _times(attention: Sequence[Floats]) -> list[float]:
    """Where each token's attention peaks, as far as that keeps the tokens in order."""
    totals: list[Floats] = []
    for row in attention:
        totals.append(row + np.maximum.accumulate(totals[-1]) if totals else row)
    frames: list[int] = []
    for total in reversed(totals):
        frames.append(int(total[: frames[-1] + 1 if frames else None].argmax()))
    return [frame * FRAME_S for frame in reversed(frames)]


def _softmax(logits: Floats) -> Floats:
    weights: Floats = np.exp(logits - logits.max())
    return weights / np.float32(weights.sum())
