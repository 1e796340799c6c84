"""Parakeet's light half: its name, files, profile and abilities."""

from collections.abc import Callable
from pathlib import Path
from types import MappingProxyType

from msgspec.structs import replace

from saykey.engines.interfaces import (
    Abilities,
    Description,
    ModelError,
    Part,
    Profile,
    RecogniserFamily,
    Source,
)
from saykey.settings.paths import cache_dir
from saykey.settings.schema import EngineSettings

LANGUAGES = frozenset("bg cs da de el en es et fi fr hr hu it lt lv mt nl pl pt ro ru sk sl sv uk".split())  # noqa: SIM905
_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_PROFILE = Profile(
    "cpu parakeet", "parakeet", "cpu", "int8", 1, 950, cost=3, languages=LANGUAGES, download_mb=2510
)


class Parakeet(RecogniserFamily):
    name = suggested = "parakeet"
    models = MappingProxyType({"parakeet": ("nvidia/parakeet-tdt-0.6b-v3",)})
    aliases = dict.fromkeys(("parakeet-v3", "parakeet-tdt", "parakeet-tdt-0.6b-v3"), "parakeet")
    usual = ("parakeet",)
    profiles = (_PROFILE,)
    model_files = ("parakeet.tensors", "*.onnx", "tokenizer.json")
    checkpoint_files = _FILES
    converted_share = 0.27

    def recognises(self, source: Source) -> bool:
        # NVIDIA's checkpoint, or a fine-tune of it.
        is_checkpoint = {*_FILES, "processor_config.json"} <= {*source.files}
        return self.model_files[0] in source.files or (
            is_checkpoint and b"parakeet_tdt" in source.get("config.json").read_bytes()
        )

    def files_to_fetch(self, source: Source) -> list[str]:
        if missing := [name for name in _FILES if name not in source.files]:
            raise ModelError(f"{source.name} is not a whole Parakeet checkpoint: it has no {missing[0]}.")
        return list(_FILES)

    def build(self, source: Path, target: Path, on_progress: Callable[[int, int], None]) -> None:
        from saykey.engines.parakeet.convert import convert_checkpoint

        convert_checkpoint(source, target, on_progress)

    def describe(self, model: str) -> Description:
        return Description(_PROFILE.download_mb, LANGUAGES)

    def profiles_for(self, model: str, folder: Path | None) -> list[Profile]:
        return [_PROFILE if model == _PROFILE.model else replace(_PROFILE, name="custom cpu", model=model)]

    def part(self, model: str, folder: Path, settings: EngineSettings) -> Part:
        engine = "saykey.engines.parakeet.recogniser:Recogniser"
        abilities = Abilities(LANGUAGES, vocabulary=True, guesses_language=True, cheap_previews=True)
        return Part(name=model, engine=engine, abilities=abilities)

    def derived_dir(self, folder: Path) -> Path:
        return cache_dir() / "parakeet"


FAMILY = Parakeet()
