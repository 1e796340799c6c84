"""Cuts text into a model's tokens, as SentencePiece does, and joins them again."""

import re
import unicodedata
from collections import Counter
from pathlib import Path

from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from saykey.engines.interfaces import ModelError, Source
from saykey.engines.translator.files import ADVICE, pieces_file, read_vocabulary
from saykey.engines.translator.spm import read_spm

END, UNKNOWN, SPACE = "</s>", "<unk>", "▁"
_SPECIAL = re.compile(r"</?\w+>|>>\w+<<")
_MARKS = str.maketrans("‘’‚“”„«»「」『』《》–—−⁄、。", "'''" + '"' * 11 + "---/,.")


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

    def plain(self, text: str) -> str:
        """Normalised, and without the accents and typographic marks that the model lacks."""
        normal = self._tokenizer.normalizer.normalize_str(text)
        return "".join(each if self.knows(each) else _simplest(each) for each in normal)

    def respelled(self, translation: str, original: str) -> str:
        """Gives a word, such as a name, back the accents that `plain` took, if it came through unchanged."""
        for word, times in Counter(re.findall(r"\w+", original)).items():
            if (plain := self.plain(word)) != word:
                parts = re.split(rf"(?<!\w){re.escape(plain)}(?!\w)", translation)
                # Any more, and it is a word of the other language too.
                translation = word.join(parts) if len(parts) - 1 <= times else translation
        return translation


def _simplest(character: str) -> str:
    bare = unicodedata.normalize("NFD", character)[0]
    return bare if bare.isascii() and bare.isalpha() else character.translate(_MARKS)


def joined(pieces: list[str]) -> str:
    return " ".join("".join(pieces).replace(SPACE, " ").split())
