"""Keeps the decoder's state between steps."""

from collections.abc import Sequence

import numpy as np

from saykey.engines.engine import Interrupt
from saykey.engines.runtime import Floats, Graph, Tensors


class DecoderState:
    """The decoder, over one encoded phrase."""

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
