"""From encoded frames to tokens: greedily, but for side paths that spell an entry of the vocabulary."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from saykey.engines.engine import Interrupt
from saykey.engines.parakeet.shape import BLANK, PREDICTOR_LAYERS, PREDICTOR_WIDTH
from saykey.engines.parakeet.tokens import Token, Tokens
from saykey.engines.parakeet.vocabulary import Vocabulary
from saykey.engines.runtime import Floats, Graph, Tensors

_MAX_TOKENS_A_FRAME = 10
_MAX_PATHS = 6
# A step takes under a millisecond, too little to share among more threads.
_MAX_THREADS = 2
# Scores are natural logarithms. A path is given up when it is this far behind the best.
_BEAM = 10.0


@dataclass(frozen=True)
class _Hypothesis:
    tokens: tuple[Token, ...] = ()
    frame: int = 0
    # With the boosts of the entries that it has finished.
    score: float = 0.0
    # The letters that it has spelled of an entry, from the start of a word. None if it is spelling none.
    spelling: str | None = None
    # The predictor's outputs. It is run only for hypotheses that get a turn, so they may lack the last token.
    predicted: Tensors | None = None
    is_predicted: bool = False


class Search:
    def __init__(self, folder: Path, tokens: Tokens, threads: int) -> None:
        threads = min(threads, _MAX_THREADS)
        self._predictor = Graph(folder / "predictor.onnx", threads)
        self._joint = Graph(folder / "joint.onnx", threads)
        self._tokens = tokens

    def tokens(
        self, frames: Floats, vocabulary: Vocabulary, interrupt: Interrupt, mask: Floats
    ) -> tuple[Token, ...]:
        beam = [_Hypothesis()]
        while (behind := min(beam, key=lambda each: each.frame)).frame < len(frames):
            others = [each for each in beam if each is not behind]
            beam = _pruned(others + self._successors(behind, frames, mask, vocabulary, interrupt), vocabulary)
        return max(
            beam,
            key=lambda each: each.score + vocabulary.boost(each.spelling) * (each.spelling in vocabulary),
        ).tokens

    def _successors(
        self, path: _Hypothesis, frames: Floats, mask: Floats, vocabulary: Vocabulary, interrupt: Interrupt
    ) -> list[_Hypothesis]:
        predicted = self._predict(path, interrupt)
        path = replace(path, predicted=predicted, is_predicted=True)
        inputs = {"frame": frames[path.frame, None], "prediction": predicted["prediction"]}
        [scores] = self._joint.run(inputs, interrupt)["scores"]
        # After the tokens' scores come those of how many frames to move on.
        step = int(scores[BLANK + 1 :].argmax())
        scores = scores[: BLANK + 1] - scores[: BLANK + 1].max()
        # The mask is added after the softmax, so that ruling tokens out does not make the others look surer.
        scores = scores - np.log(np.exp(scores).sum()) + mask
        likeliest = float(scores[best := int(scores.argmax())])
        successors = [self._extended(path, Token(best, path.frame, step, likeliest), vocabulary)]
        for number in np.flatnonzero(scores > likeliest - _BEAM).tolist() if vocabulary else ():
            if number != best and self._is_a_side_path(path, number, vocabulary):
                token = Token(number, path.frame, step, likeliest, float(scores[number]) - likeliest)
                successors.append(self._extended(path, token, vocabulary))
        return successors

    def _predict(self, path: _Hypothesis, interrupt: Interrupt) -> Tensors:
        if path.predicted and path.is_predicted:
            return path.predicted
        start = np.zeros((2 * PREDICTOR_LAYERS, PREDICTOR_WIDTH), np.float32)
        token = np.array([path.tokens[-1].id if path.tokens else BLANK], np.int64)
        state = path.predicted["state"] if path.predicted else start
        return self._predictor.run({"token": token, "past_state": state}, interrupt)

    def _is_a_side_path(self, path: _Hypothesis, token: int, vocabulary: Vocabulary) -> bool:
        """Whether the token begins, continues or ends an entry."""
        if token == BLANK or not self._tokens.letters(token):
            return path.spelling in vocabulary
        return self._spelling(path, token, vocabulary)[0] is not None

    def _spelling(self, path: _Hypothesis, token: int, vocabulary: Vocabulary) -> tuple[str | None, float]:
        """The path's `spelling` after `token`, and the boost that it earns if the token ends an entry."""
        letters, begins_word = self._tokens.letters(token), self._tokens.texts[token].startswith(" ")
        if letters and path.spelling is not None and vocabulary.has_prefix(path.spelling + letters):
            return path.spelling + letters, 0
        if path.spelling in vocabulary and (begins_word or not letters):
            earned = vocabulary.boost(path.spelling)
        elif not letters and path.spelling:
            return path.spelling, 0
        else:
            earned = 0
        return letters if begins_word and vocabulary.has_prefix(letters) else None, earned

    def _extended(self, path: _Hypothesis, token: Token, vocabulary: Vocabulary) -> _Hypothesis:
        score = path.score + token.log_probability + token.behind
        if token.id == BLANK:
            return replace(path, frame=path.frame + max(1, token.frames), score=score)
        tokens = (*path.tokens, token)
        is_stuck = len(tokens) >= _MAX_TOKENS_A_FRAME and tokens[-_MAX_TOKENS_A_FRAME].frame == path.frame
        spelling, earned = self._spelling(path, token.id, vocabulary)
        return _Hypothesis(
            tokens, path.frame + max(is_stuck, token.frames), score + earned, spelling, path.predicted
        )


def _pruned(beam: list[_Hypothesis], vocabulary: Vocabulary) -> list[_Hypothesis]:
    """A half-spelled entry gets its boost here, so that it survives. Of paths that meet, the best is kept."""
    if len(beam) == 1:
        return beam
    boosted = [(each.score + vocabulary.boost(each.spelling), each) for each in beam]
    ranked = sorted(boosted, key=lambda pair: -pair[0])
    kept: dict[object, _Hypothesis] = {}
    for score, each in ranked:
        if score > ranked[0][0] - _BEAM and len(kept) < _MAX_PATHS:
            kept.setdefault((each.frame, each.spelling, *(token.id for token in each.tokens[-2:])), each)
    return list(kept.values())
