"""Parakeet's tokens, and the words that they make."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from saykey.engines.parakeet.shape import BLANK, FRAME_S
from saykey.engines.parakeet.vocabulary import ScoredWord, letters_of, scripts_of
from saykey.engines.runtime import Floats

_SCRIPTS = {"bg": "CYRILLIC", "ru": "CYRILLIC", "uk": "CYRILLIC", "el": "GREEK"}


class Token(NamedTuple):
    id: int
    # Where it starts, and how long it lasts.
    frame: int
    frames: int
    # Of the likeliest token in its place. If the vocabulary chose another, adding `behind` gives its own.
    log_probability: float
    behind: float = 0


class _Model(msgspec.Struct):
    vocab: dict[str, int]


class _Tokenizer(msgspec.Struct):
    model: _Model


class Tokens:
    def __init__(self, folder: Path) -> None:
        ids = msgspec.json.decode((folder / "tokenizer.json").read_bytes(), type=_Tokenizer).model.vocab
        # Those in angle brackets are no text. The commonest, <unk>, stands for a sign that it can't write.
        pieces = sorted(ids, key=ids.__getitem__)[:BLANK]
        self.texts = ["" if piece.startswith("<") else piece.replace("▁", " ") for piece in pieces]
        self.letters = cache(lambda token: letters_of(self.texts[token]))
        self.mask = cache(self._mask)

    def words(self, tokens: Sequence[Token]) -> list[ScoredWord]:
        words: list[ScoredWord] = []
        for token in tokens:
            text, start = self.texts[token.id], token.frame * FRAME_S
            if not words or text.startswith(" "):
                words.append(ScoredWord("", start, start))
            words[-1].text += text
            # A mark is often written well after its word.
            if self.letters(token.id):
                words[-1].end = start + max(1, token.frames) * FRAME_S
                words[-1].log_probability += token.log_probability + token.behind
        return words

    def _mask(self, languages: tuple[str, ...], also: frozenset[str]) -> Floats:
        """Added to the scores, it rules out scripts other than those of `languages`, if any, and `also`."""
        scripts = {_SCRIPTS.get(code, "LATIN") for code in languages} | also
        foreign = {each for each in set("".join(self.texts)) if languages and scripts_of(each) - scripts}
        return np.array(
            [0 if foreign.isdisjoint(text) else -np.inf for text in [*self.texts, ""]], np.float32
        )
