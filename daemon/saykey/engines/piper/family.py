"""Piper's light half: the names of its voices, their files and their language."""

import re
import shutil
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import msgspec

from saykey.engines.interfaces import Abilities, Family, Kind, ModelError, Part, Source
from saykey.settings.languages import language_code
from saykey.settings.schema import EngineSettings

# Their names in the store, whatever the voice's own files were called.
GRAPH, CONFIG, _CARD = "voice.onnx", "voice.onnx.json", "MODEL_CARD"
_REPO = "rhasspy/piper-voices"
_NAME = re.compile(r"(([a-z]{2,3})_[A-Z]{2})-(\w+)-(x_low|low|medium|high)")
# Piper's other types need more packages, and the one for Chinese downloads a model as it runs.
_PHONEME_TYPES = ("espeak", "text", "hebrew")
# The worker's peak, with the longest run. The voice's own size makes little difference.
_MEMORY_MB = 500


class _Language(msgspec.Struct, frozen=True):
    code: str = ""


class _Espeak(msgspec.Struct):
    voice: str


class _Config(msgspec.Struct):
    espeak: _Espeak
    phoneme_id_map: dict[str, list[int]]
    language: _Language = _Language()
    phoneme_type: str = "espeak"


def checked_config(file: Path, voice: str) -> _Config:
    """Raises ModelError unless it describes a voice that can run here."""
    try:
        config = msgspec.json.decode(file.read_bytes(), type=_Config)
    except (OSError, ValueError) as error:
        raise ModelError(
            f"{voice} is not a Piper voice: {file.name} can't be read ({error}). "
            "Copy it again from where the voice came from."
        ) from error
    if config.phoneme_type not in _PHONEME_TYPES:
        raise ModelError(
            f'{voice} needs Piper\'s "{config.phoneme_type}" phonemes, which Saykey does not install. '
            "Choose another voice."
        )
    return config


def voice_obstacle() -> str:
    """Why no voice can run, and the way out. Empty if one can."""
    if find_spec("piper"):
        return ""
    return (
        'Reading aloud needs the extra "voice". To add it, run `./installers/install.sh --voice` in '
        r"Saykey's source folder, or on Windows `installers\install.ps1 -Extras voice`."
    )


class Piper(Family):
    name = "piper"
    kind: Kind = "voice"
    model_files = (GRAPH, CONFIG)
    checkpoint_weights = ("*.onnx", "*.onnx.json")

    def repos_of(self, model: str) -> list[str]:
        match = _NAME.fullmatch(model)
        return [match.expand(rf"{_REPO}/\2/\1/\3/\4")] if match else []

    def recognises(self, source: Source) -> bool:
        # A recogniser has these two, and may have graphs beside its weights.
        is_voice = any(file == GRAPH or re.fullmatch(r"[^/]+\.onnx\.json", file) for file in source.files)
        return is_voice and not {"config.json", "tokenizer.json"} <= {*source.files}

    def files_to_fetch(self, source: Source) -> list[str]:
        graphs = [file for file in source.files if re.fullmatch(r"[^/]+\.onnx", file)]
        voices = [graph for graph in graphs if f"{graph}.json" in source.files]
        if not voices:
            raise ModelError(
                f"{source.name} holds no Piper voice, which is an .onnx file with its .onnx.json. "
                f"https://huggingface.co/{_REPO} lists the voices that there are."
            )
        if len(voices) > 1:
            raise ModelError(f"{source.name} holds {len(voices)} voices. Give each a folder of its own.")
        checked_config(source.get(config := f"{voices[0]}.json"), source.name)
        return [voices[0], config, *({_CARD} & {*source.files})]

    def build(self, source: Path, target: Path, on_progress: Callable[[int, int], None]) -> None:
        files = self.files_to_fetch(Source.of(source))
        if source != target:
            for file, name in zip(files, (GRAPH, CONFIG, _CARD), strict=False):
                shutil.copyfile(source / file, target / name)

    def part(self, model: str, folder: Path, settings: EngineSettings) -> Part:
        language = None
        with suppress(ModelError):
            config = checked_config(folder / CONFIG, model)
            language = language_code(config.language.code) or language_code(config.espeak.voice)
        return Part(
            name=model,
            engine="saykey.engines.piper.speaker:Speaker",
            host="voice",
            lane="speaking",
            abilities=Abilities(frozenset([language] if language else [])),
            memory_mb=_MEMORY_MB,
        )


FAMILY = Piper()
