"""Cuts text into a model's tokens, as SentencePiece does, and joins them again."""

import re
import unicodedata
from pathlib import Path

from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from saykey.engines.interfaces import ModelError, Source
from saykey.engines.translator.files import ADVICE, pieces_file, read_vocabulary
from saykey.engines.translator.spm import read_spm

END, UNKNOWN, SPACE = "</s>", "<unk>", "▁"
_SPECIAL = re.compile(r"</?\w+>|>>\w+<<")


class Pieces:
    """No text can make a special token, since the tokenizer is given none."""

    def __init__(self, folder: Path) -> None:
        path = folder / pieces_file(Source.of(folder))
        spm = read_spm(path)
        self._known = {token for token in read_vocabulary(folder, "source") if not _SPECIAL.fullmatch(token)}
        # Marian's vocabulary leaves out some rare pieces. Their words are cut into smaller ones.
        usable = [piece for piece in spm.pieces if piece[0] in self._known]
        if len(usable) < len(spm.pieces) / 2:
            raise ModelError(f"This model's vocabulary does not go with its {path.name}. {ADVICE}")
        # The unknown piece is a space, which is never matched: spaces have been replaced by then.
        self._tokenizer = Tokenizer(models.Unigram([(" ", 0.0), *usable], 0, False))
        # Precompiled can drop a combining mark, so those are composed first.
        rules = [normalizers.Precompiled(spm.charsmap)] if spm.charsmap else []
        self._tokenizer.normalizer = normalizers.Sequence([normalizers.NFC(), *rules])
        self._tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
            [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
        )
        self.never_written = [
            token
            for token in read_vocabulary(folder, "target")
            if _SPECIAL.fullmatch(token) and token not in (END, UNKNOWN)
        ]

    def split(self, text: str) -> list[str]:
        """A run of characters that the model lacks is one piece."""
        pieces: list[str] = self._tokenizer.encode(text).tokens
        return pieces

    def knows(self, piece: str) -> bool:
        return piece in self._known

    def plain(self, word: str) -> str:
        """Without the accents that the model lacks."""

        def letter(character: str) -> str:
            bare = unicodedata.normalize("NFD", character)[0]
            return bare if character.isalpha() and not self.knows(character) and bare.isascii() else character

        return "".join(map(letter, word))


def joined(pieces: list[str]) -> str:
    return " ".join("".join(pieces).replace(SPACE, " ").split())
