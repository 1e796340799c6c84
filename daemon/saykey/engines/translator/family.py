"""The translators' light half: their files, memory and languages."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from saykey.engines.interfaces import Abilities, Family, Kind, ModelError, Part, Source
from saykey.engines.translator import files
from saykey.engines.translator.languages import languages_in
from saykey.settings.schema import EngineSettings

# It scores a point of chrF above greedy search, for a third more time.
_BEAM_SIZE = 4
# Python, the libraries and the tokenizer.
_WORKER_MB = 120
_USUAL_WEIGHTS_MB = 80


class Translators(Family):
    name = "translator"
    kind: Kind = "translator"
    model_files = (files.WEIGHTS_FILE, "config.json", files.ANY_VOCABULARY)
    checkpoint_weights = ("*.safetensors", files.TORCH_FILE)
    checkpoint_files = ("config.json",)
    # int8 from 16-bit weights. Most checkpoints have 32.
    converted_share = 0.53

    def recognises(self, source: Source) -> bool:
        return files.is_translator(source)

    def files_to_fetch(self, source: Source) -> list[str]:
        return files.needed_files(source)

    def build(self, source: Path, target: Path, on_progress: Callable[[int, int], None]) -> None:
        from saykey.engines.translator.convert import convert_checkpoint
        from saykey.engines.translator.pieces import Pieces

        if source != target:
            convert_checkpoint(source, target, on_progress)
        # A tokenizer that is no use is better refused now than at the first sentence.
        Pieces(target)

    def part(self, model: str, folder: Path, settings: EngineSettings) -> Part:
        abilities, weights_mb = Abilities(), _USUAL_WEIGHTS_MB
        with suppress(OSError, ModelError):
            weights_mb = (folder / files.WEIGHTS_FILE).stat().st_size // 10**6
            abilities = languages_in(folder).abilities()
        return Part(
            name=model,
            engine="saykey.engines.translator.translator:Translator",
            host="translator",
            lane="translation",
            abilities=abilities,
            memory_mb=_WORKER_MB + weights_mb,
            beam_size=_BEAM_SIZE,
        )


FAMILY = Translators()
