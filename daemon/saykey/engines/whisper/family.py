"""Whisper's light half: its models' names, files, profiles and abilities."""

import os
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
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
from saykey.engines.model_files import SHARD_INDEX, safetensors_of
from saykey.engines.whisper import files
from saykey.engines.whisper.files import OLDER_TOKENIZER, WEIGHTS_FILE
from saykey.engines.whisper.vocabulary import entries_that_fit
from saykey.settings.languages import LANGUAGES
from saykey.settings.paths import cache_dir
from saykey.settings.schema import EngineSettings

_TURBO = "large-v3-turbo"
# Each with its download in MB, which is two bytes for each parameter.
_SIZES = {
    "tiny": 80, "tiny.en": 80, "base": 150, "base.en": 150, "small": 490, "small.en": 490,
    "medium": 1530, "medium.en": 1530, "large-v1": 3090, "large-v2": 3090, "large-v3": 3090, _TURBO: 1620,
    "distil-small.en": 340, "distil-medium.en": 790,
    "distil-large-v2": 1510, "distil-large-v3": 1510, "distil-large-v3.5": 1510,
}  # fmt: skip
_IRREGULAR_REPOS = {
    "large-v1": ("Systran/faster-whisper-large-v1", "openai/whisper-large"),
    _TURBO: ("mobiuslabsgmbh/faster-whisper-large-v3-turbo", "openai/whisper-large-v3-turbo"),
    "distil-large-v3.5": ("distil-whisper/distil-large-v3.5-ct2", "distil-whisper/distil-large-v3.5"),
}
_PROFILES = (
    Profile("maximum quality", _TURBO, "cuda", "float16", 5, 2700, cost=28, safe_cores=1),
    Profile("balanced", _TURBO, "cuda", "int8_float16", 1, 1900, cost=28, safe_cores=1),
    Profile("cpu large-v3", "large-v3", "cpu", "int8", 1, 2900, cost=38),
    Profile("cpu large-v3-turbo", _TURBO, "cpu", "int8", 1, 1700, cost=28),
    Profile("cpu medium", "medium", "cpu", "int8", 1, 1500, cost=19),
    Profile("light", "small", "cuda", "int8_float16", 3, 600, cost=6, safe_cores=1),
    Profile("cpu small", "small", "cpu", "int8", 1, 600, cost=6, safe_cores=2),
    Profile("cpu base", "base", "cpu", "int8", 1, 350, cost=2, safe_cores=1),
    Profile("cpu tiny", "tiny", "cpu", "int8", 1, 250, cost=1, safe_cores=1),
)
_ON_CPU = {profile.model: profile for profile in _PROFILES if profile.device == "cpu"}
_WIDTHS = {"tiny": 384, "base": 512, "small": 768, "medium": 1024}
# Cantonese came last, with large-v3.
_BEFORE_CANTONESE = frozenset(LANGUAGES) - {"yue"}
# By the number of tokens.
_LANGUAGES = {51864: frozenset({"en"}), 51865: _BEFORE_CANTONESE}
# These kept their teacher's vocabulary, and others distilled the same shape for other languages.
_ENGLISH_BY_NAME = {name for name in _SIZES if name.startswith("distil-large")}
_ANYTHING = Abilities(frozenset(LANGUAGES), translation=True, vocabulary=True)


def _repos(name: str) -> tuple[str, str]:
    """The ready model's, then the checkpoint's."""
    distilled = f"Systran/faster-distil-whisper-{name.removeprefix('distil-')}", f"distil-whisper/{name}"
    original = f"Systran/faster-whisper-{name}", f"openai/whisper-{name}"
    return _IRREGULAR_REPOS.get(name, distilled if name.startswith("distil-") else original)


class Whisper(RecogniserFamily):
    name = "whisper"
    models = MappingProxyType({name: _repos(name) for name in _SIZES})
    aliases = {"large": "large-v3", "turbo": _TURBO} | {name.replace(".en", "-en"): name for name in models}
    usual = ("tiny", "base", "small", "medium", "large-v3", _TURBO)
    suggested = "small"
    translators = ("small", "medium", "large-v3")
    profiles = _PROFILES
    model_files = (WEIGHTS_FILE, "config.json", "tokenizer.json", "vocabulary.*")
    checkpoint_files = ("config.json", "tokenizer.json", "generation_config.json")
    # int8 from 16-bit weights, plus the tensors that stay floats.
    converted_share = 0.56

    def files_to_fetch(self, source: Source) -> list[str]:
        tokenizer = ["tokenizer.json"] if "tokenizer.json" in source.files else OLDER_TOKENIZER
        names = ["config.json", "preprocessor_config.json", *tokenizer]
        if WEIGHTS_FILE in source.files:
            names, weights = [*names, "vocabulary.json", "vocabulary.txt"], [WEIGHTS_FILE]
        elif "config.json" in source.files and (weights := safetensors_of(source)):
            files.read_config(source)
            names += ["generation_config.json", SHARD_INDEX]
        else:
            raise ModelError(
                f"{source.name} holds neither a CTranslate2 model nor a safetensors checkpoint. "
                'Choose another, such as "small".'
            )
        return [name for name in names if name in source.files] + weights

    def build(self, source: Path, target: Path, on_progress: Callable[[int, int], None]) -> None:
        from saykey.engines.whisper.convert import convert_checkpoint, write_tokenizer

        if source != target:
            convert_checkpoint(source, target, on_progress)
            return
        with (target / WEIGHTS_FILE).open("rb") as file:
            if b"WhisperSpec" not in file.read(32) or not any(target.glob("vocabulary.*")):
                raise ModelError('That is not a whole CTranslate2 Whisper model. Choose one such as "small".')
        if not (target / "tokenizer.json").is_file():
            write_tokenizer(target, target / "tokenizer.json")

    def describe(self, model: str) -> Description:
        is_english = model.endswith(".en") or model in _ENGLISH_BY_NAME
        known = _ANYTHING.languages if model.startswith("large-v3") else _BEFORE_CANTONESE
        return Description(_SIZES[model], frozenset({"en"}) if is_english else known)

    def vocabulary_used(self, folder: Path, entries: Sequence[str]) -> int:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        return entries_that_fit(entries, lambda text: tokenizer.encode(text, add_special_tokens=False).ids)

    def profiles_for(self, model: str, folder: Path | None) -> list[Profile]:
        size = (folder and _facts(folder)[0]) or _size_like(model)
        on_cpu = _ON_CPU[size]
        on_gpu = [profile for profile in _PROFILES if profile.device == "cuda" and profile.model == size]
        on_gpu = on_gpu or [Profile(f"gpu {size}", size, "cuda", "int8_float16", 3, on_cpu.memory_mb + 200)]
        return [
            profile if model == size else replace(profile, name=f"custom {profile.device}", model=model)
            for profile in (*on_gpu, on_cpu)
        ]

    def part(self, model: str, folder: Path, settings: EngineSettings) -> Part:
        engine = "saykey.engines.whisper.recogniser:Recogniser"
        abilities = _facts(folder)[1]
        if model in _ENGLISH_BY_NAME:
            abilities = replace(abilities, languages=frozenset({"en"}), translation=False)
        return Part(name=model, engine=engine, abilities=abilities, options=settings.window)

    def derived_dir(self, folder: Path) -> Path:
        return cache_dir() / "fast" / f"{folder.name[:40]}-{zlib.crc32(os.fsencode(folder)):08x}"


FAMILY = Whisper()


def _facts(folder: Path) -> tuple[str | None, Abilities]:
    """Its size and abilities. A damaged model is refused nothing, so that the worker gets to say why."""
    with suppress(OSError, ValueError, LookupError):
        stat = (folder / WEIGHTS_FILE).stat()
        return _read_facts(folder / WEIGHTS_FILE, (stat.st_size, stat.st_mtime_ns))
    return None, _ANYTHING


@lru_cache(64)
def _read_facts(weights: Path, version: object) -> tuple[str, Abilities]:
    index = files.read_index(weights)
    languages = _LANGUAGES.get(index["decoder/embeddings/weight"][1][0], _ANYTHING.languages)
    width = index["encoder/layer_norm/gamma"][1][0]
    # Turbo and the distilled models lost most of their decoder, and were then trained only to transcribe.
    pruned = len(files.layers_of(index, "decoder")) < len(files.layers_of(index, "encoder"))
    size = next((size for size, most in _WIDTHS.items() if width <= most), _TURBO if pruned else "large-v3")
    return size, Abilities(languages, translation=len(languages) > 1 and not pruned, vocabulary=True)


def _size_like(model: str) -> str:
    """For a model that is not installed. Fine-tunes are usually named after their base."""
    name = model.lower().replace("\\", "/").rpartition("/")[2]
    if "turbo" in name or ("distil" in name and "large" in name):
        return _TURBO
    return "large-v3" if "large" in name else next((size for size in _ON_CPU if size in name), "medium")
