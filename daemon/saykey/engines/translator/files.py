"""What a translator's repo or folder holds, read with no model library."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from saykey.engines.interfaces import ModelError, Source
from saykey.engines.model_files import SHARD_INDEX, read_json, safetensors_of

WEIGHTS_FILE = "model.bin"
TORCH_FILE = "pytorch_model.bin"
MARIAN_PIECES = "source.spm"
# Marian's, then T5's in its two forms.
PIECES = (MARIAN_PIECES, "spiece.model", "tokenizer.json")
TOKENIZER_CONFIG = "tokenizer_config.json"
ANY_VOCABULARY = "*_vocabulary.*"
ADVICE = 'Name an Opus-MT or T5 model, or use "auto".'

_Count = Annotated[int, msgspec.Meta(gt=0, le=1024)]


class MarianConfig(msgspec.Struct, tag_field="model_type", tag="marian"):
    d_model: int
    encoder_layers: _Count
    decoder_layers: _Count
    encoder_attention_heads: _Count
    decoder_attention_heads: _Count
    decoder_start_token_id: int
    activation_function: Literal["swish", "silu", "relu", "gelu", "gelu_new"] = "gelu"
    scale_embedding: bool = False
    share_encoder_decoder_embeddings: bool = True
    tie_word_embeddings: bool = True


class _Task(msgspec.Struct):
    prefix: str = ""


class T5Config(msgspec.Struct, tag_field="model_type", tag="t5"):
    d_model: int
    num_layers: _Count
    num_heads: _Count
    num_decoder_layers: _Count | None = None
    decoder_start_token_id: int = 0
    # Models that only borrow T5's layers, such as MADLAD, number their tokens and are prompted otherwise.
    eos_token_id: Literal[1] = 1
    feed_forward_proj: Literal["relu", "gated-gelu"] = "relu"
    layer_norm_epsilon: float = 1e-6
    relative_attention_max_distance: _Count = 128
    tie_word_embeddings: bool = True
    # Until Transformers 5, this went with tied embeddings.
    scale_decoder_outputs: bool | None = None
    task_specific_params: dict[str, _Task] | None = None


class ReadyConfig(msgspec.Struct):
    """CTranslate2's config.json."""

    add_source_eos: bool = False
    decoder_start_token: str | None = None
    # Saykey adds this: what a T5 model is told for each pair, such as "en-fr".
    prompts: dict[str, str] = {}


def is_translator(source: Source) -> bool:
    if WEIGHTS_FILE in source.files:
        is_a_recogniser = any(name.startswith("vocabulary.") for name in source.files)
        return bool(vocabulary_file(source, "source")) and not is_a_recogniser
    with suppress(OSError):
        config = source.get("config.json").read_bytes() if "config.json" in source.files else b""
        return bool(re.search(rb'"model_type"\s*:\s*"(marian|t5)"', config))
    return False


def needed_files(source: Source) -> list[str]:
    """The weights come last. It reads only small files, and raises ModelError for a model that won't run."""
    if not is_translator(source):
        raise ModelError(f"{source.name} is not a translator that Saykey can run. {ADVICE}")
    if WEIGHTS_FILE in source.files:
        sides = dict.fromkeys(vocabulary_file(source, side) for side in ("source", "target"))
        needed = ["config.json", pieces_file(source), *(name or "target_vocabulary.json" for name in sides)]
        weights = [WEIGHTS_FILE]
    else:
        needed = ["config.json", pieces_file(source)]
        if isinstance(config := read_config(source), MarianConfig):
            needed += [MARIAN_PIECES, "vocab.json"]
            needed += [] if config.share_encoder_decoder_embeddings else ["target_vocab.json"]
        weights = checkpoint_weights(source)
    if missing := [name for name in needed + weights if name not in source.files]:
        raise ModelError(f"{source.name} is not a whole translator: it has no {missing[0]}. {ADVICE}")
    # NLLB and M2M have the same files as T5, but would translate into no language in particular.
    must_be_t5 = weights == [WEIGHTS_FILE] and MARIAN_PIECES not in source.files
    if must_be_t5 and read_json(source.get("config.json"), ReadyConfig).decoder_start_token != "<pad>":
        raise ModelError(f"{source.name} is neither T5, nor Marian with its {MARIAN_PIECES}. {ADVICE}")
    optional = [name for name in (TOKENIZER_CONFIG, SHARD_INDEX) if name in source.files]
    return list(dict.fromkeys(needed + optional + weights))


def read_config(checkpoint: Source) -> MarianConfig | T5Config:
    try:
        config: MarianConfig | T5Config = msgspec.convert(
            read_json(checkpoint.get("config.json")), MarianConfig | T5Config
        )
    except msgspec.ValidationError as error:
        raise ModelError(f"Saykey can't convert {checkpoint.name} ({error}). {ADVICE}") from None
    return config


def checkpoint_weights(checkpoint: Source) -> list[str]:
    return safetensors_of(checkpoint) or [TORCH_FILE]


def pieces_file(source: Source) -> str:
    return next((name for name in PIECES if name in source.files), MARIAN_PIECES)


def vocabulary_file(source: Source, side: str) -> str | None:
    names = (f"{owner}_vocabulary.{kind}" for owner in ("shared", side) for kind in ("json", "txt"))
    return next((name for name in names if name in source.files), None)


def vocabulary_path(folder: Path, side: str) -> Path:
    return folder / (vocabulary_file(Source.of(folder), side) or f"{side}_vocabulary.json")


def read_vocabulary(folder: Path, side: str) -> list[str]:
    path = vocabulary_path(folder, side)
    if path.suffix == ".txt":
        return path.read_text(encoding="utf-8", errors="replace").removesuffix("\n").split("\n")
    tokens: list[str] = read_json(path, list[str])
    return tokens
