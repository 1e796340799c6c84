"""The translators' heavy half: one sentence at a time, on CTranslate2."""

import re
import unicodedata
from functools import cache
from pathlib import Path

import ctranslate2
from opencc import OpenCC

from saykey.engines.engine import Engine, Interrupt, Translate, Translation
from saykey.engines.interfaces import ModelError, Part, Source
from saykey.engines.manifest import verify_model
from saykey.engines.model_files import read_json
from saykey.engines.translator import files
from saykey.engines.translator.judging import fault_in
from saykey.engines.translator.languages import languages_in
from saykey.engines.translator.pieces import END, UNKNOWN, Pieces, joined

# The models have 512 positions, and a translation may be longer than its source.
_MOST_TOKENS_IN, _MOST_TOKENS_OUT = 300, 511
_SCRIPTS = {"zh-CN": "t2s", "zh-TW": "s2tw"}
_converter = cache(OpenCC)


class Translator(Engine):
    def __init__(self, part: Part, verify: bool) -> None:
        folder = Path(part.path)
        verify_model(folder, quick=not verify, kind="translator")
        files.needed_files(Source.of(folder))
        self._part = part
        self._languages = languages_in(folder)
        self._pieces = Pieces(folder)
        self._end = [] if read_json(folder / "config.json", files.ReadyConfig).add_source_eos else [END]
        try:
            self._model = ctranslate2.Translator(part.path, compute_type="int8", intra_threads=part.threads)
        except (RuntimeError, ValueError, IndexError) as error:
            raise ModelError(
                f"Can't load the model in {folder} ({error}). Convert or copy it again."
            ) from None

    def answer(self, question: Translate, interrupt: Interrupt) -> Translation:
        tokens, prompt = self._languages.request(self._part.name, question.source, question.target)
        text = unicodedata.normalize("NFC", question.text)
        # A model makes something up for a text with no words.
        if not any(map(str.isalpha, text)):
            return Translation(question.text)
        # A name goes in without the accents that the model lacks, and gets them back if it comes out.
        accented = {
            plain: word for word in re.findall(r"\w+", text) if (plain := self._pieces.plain(word)) != word
        }
        pieces = self._pieces.split(self._pieces.plain(text))
        if len(pieces) > _MOST_TOKENS_IN:
            raise ModelError(
                f"A sentence of {len(pieces)} tokens is too long to translate: the most is {_MOST_TOKENS_IN}."
            )
        interrupt.check()
        text = joined(self._translate(tokens + self._pieces.split(prompt), pieces))
        text = re.sub(r"\w+", lambda word: accented.get(word[0], word[0]), text)
        script = _SCRIPTS.get(question.target)
        return Translation(_converter(script).convert(text) if script else text)

    def _translate(self, request: list[str], pieces: list[str]) -> list[str]:
        unknown = [piece for piece in pieces if not self._pieces.knows(piece)]
        [result] = self._model.translate_batch(
            [request + [UNKNOWN if piece in unknown else piece for piece in pieces] + self._end],
            beam_size=self._part.beam_size,
            max_input_length=0,
            max_decoding_length=min(4 * len(pieces) + 16, _MOST_TOKENS_OUT),
            return_end_token=True,
            # With nothing to copy, it has to find words that it can spell.
            disable_unk=not unknown,
            suppress_sequences=[[token] for token in self._pieces.never_written],
        )
        written: list[str] = result.hypotheses[0]
        if fault := fault_in(written, pieces, len(unknown)):
            raise ModelError(f'"{self._part.name}" could not translate a sentence: {fault}.')
        copies = iter(unknown)
        return [next(copies) if token == UNKNOWN else token for token in written[:-1]]
