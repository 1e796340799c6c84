"""The translators' heavy half: one sentence at a time, on CTranslate2."""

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
from saykey.engines.translator.languages import languages_in, name_of
from saykey.engines.translator.pieces import END, UNKNOWN, Pieces, joined

# The models have 512 positions, and a translation may be longer than its source.
_MAX_TOKENS_IN, _MAX_TOKENS_OUT = 300, 511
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
            # One sentence's steps are so small that sharing them out can take twice as long.
            self._model = ctranslate2.Translator(part.path, compute_type=part.compute_type, intra_threads=1)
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
        pieces = self._pieces.split(self._pieces.plain(text))
        if len(pieces) > _MAX_TOKENS_IN:
            raise ModelError(
                f"A sentence of {len(pieces)} tokens is too long to translate: the most is {_MAX_TOKENS_IN}."
            )
        request, notice = tokens + self._pieces.split(prompt), ""
        # The model reads these as <unk>, and usually writes that in their place.
        unknown = [piece for piece in pieces if not self._pieces.knows(piece)]
        pieces = [UNKNOWN if piece in unknown else piece for piece in pieces]
        written = self._search(request, pieces)
        if UNKNOWN in written and not unknown:
            interrupt.check()
            written = self._search(request, pieces, disable_unk=True)
            language = name_of(question.target)
            notice = f'"{self._part.name}" lacks some letters of {language}, so it gets a few words wrong.'
        if fault := fault_in(written, pieces):
            raise ModelError(f'"{self._part.name}" could not translate a sentence: {fault}.')
        copies = iter(unknown)
        translation = joined([next(copies) if token == UNKNOWN else token for token in written[:-1]])
        if script := _SCRIPTS.get(question.target):
            translation = _converter(script).convert(translation)
        return Translation(self._pieces.respelled(translation, text), notice=notice)

    def _search(self, request: list[str], pieces: list[str], disable_unk: bool = False) -> list[str]:
        [result] = self._model.translate_batch(
            [request + pieces + self._end],
            beam_size=self._part.beam_size,
            # By default, a long input is silently cut.
            max_input_length=0,
            max_decoding_length=min(4 * len(pieces) + 16, _MAX_TOKENS_OUT),
            return_end_token=True,
            disable_unk=disable_unk,
            suppress_sequences=[[token] for token in self._pieces.never_written],
        )
        return list(result.hypotheses[0])
