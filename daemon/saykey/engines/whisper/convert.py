"""Makes an int8 CTranslate2 model of a Transformers checkpoint, without torch."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ctranslate2.specs import WhisperSpec
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from saykey.engines import layers
from saykey.engines.checkpoint import Checkpoint
from saykey.engines.interfaces import ModelError, Source
from saykey.engines.model_files import read_json, safetensors_of
from saykey.engines.whisper.files import OLDER_TOKENIZER, alignment_heads, read_config
from saykey.settings.languages import LANGUAGES


def convert_checkpoint(source: Path, target: Path, on_progress: Callable[[int, int], None]) -> None:
    """Fill the folder `target` from the folder `source`. Progress is in bytes of weights read."""
    if not (shards := safetensors_of(Source.of(source))):
        raise ModelError(
            f"{source} holds neither model.bin (CTranslate2) nor model.safetensors. "
            "If it has pytorch_model.bin, save that as safetensors first."
        )
    config = read_config(Source.of(source))
    weights = Checkpoint(map(source.joinpath, shards), on_progress)
    try:
        spec = WhisperSpec(
            config["encoder_layers"],
            config["encoder_attention_heads"],
            config["decoder_layers"],
            config["decoder_attention_heads"],
        )
        write_tokenizer(source, target / "tokenizer.json")
        vocabulary = _vocabulary_of(target / "tokenizer.json", config["vocab_size"])
        spec.register_vocabulary(vocabulary)
        _fill_encoder(spec.encoder, weights)
        _fill_decoder(spec.decoder, weights)
        _fill_config(spec.config, source, config, vocabulary)
        spec.validate()
    except (KeyError, ValueError, TypeError) as error:
        raise ModelError(
            f"{source} is not a Whisper checkpoint that Saykey can convert ({error!r}). Choose another model."
        ) from error
    spec.optimize()  # Stores equal tensors once. They are quantised already.
    spec.save(str(target))
    preprocessor = "preprocessor_config.json"
    if (source / preprocessor).is_file():
        shutil.copyfile(source / preprocessor, target / preprocessor)
    else:
        (target / preprocessor).write_text(json.dumps({"feature_size": config.get("num_mel_bins", 80)}))
    on_progress(weights.total_bytes, weights.total_bytes)


def write_tokenizer(source: Path, target: Path) -> None:
    """Copy tokenizer.json, or build it from the older files, which are all that many fine-tunes have."""
    older = [source / name for name in OLDER_TOKENIZER]
    if (source / "tokenizer.json").is_file():
        shutil.copyfile(source / "tokenizer.json", target)
    elif all(file.is_file() for file in older):
        lines = older[1].read_text(encoding="utf-8").split("\n")
        merges = [line.partition(" ")[::2] for line in lines if line and not line.startswith("#version")]
        tokenizer = Tokenizer(models.BPE(read_json(older[0]), merges))
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        tokenizer.decoder = decoders.ByteLevel()
        added = read_json(older[2])
        tokenizer.add_special_tokens(["<|endoftext|>", *sorted(added, key=added.__getitem__)])
        target.write_text(tokenizer.to_str(), encoding="utf-8")
    else:
        raise ModelError(
            "This model has no tokenizer.json. Put its files in a folder, add the tokenizer.json "
            "of the Whisper model it was trained from, and name that folder."
        )


def _vocabulary_of(tokenizer_file: Path, size: int) -> list[str]:
    tokenizer = read_json(tokenizer_file)
    ids = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    tokens = sorted(ids, key=ids.__getitem__)[:size]
    # Older tokenizers leave out the timestamps, which come last, one for every 20 ms.
    return tokens + [f"<|{step / 50:.2f}|>" for step in range(size - len(tokens))]


def _fill_encoder(encoder: Any, weights: Checkpoint) -> None:
    layers.fill_linear(encoder.conv1, weights, "encoder.conv1")
    layers.fill_linear(encoder.conv2, weights, "encoder.conv2")
    encoder.position_encodings.encodings = weights.read("encoder.embed_positions.weight")
    layers.fill_norm(encoder.layer_norm, weights, "encoder.layer_norm")
    for number, layer in enumerate(encoder.layer):
        layers.fill_layer(layer, weights, f"encoder.layers.{number}")


def _fill_decoder(decoder: Any, weights: Checkpoint) -> None:
    # A checkpoint stores tied tensors once, under either name.
    names = [name for name in ("decoder.embed_tokens.weight", "proj_out.weight") if name in weights]
    layers.quantise(decoder.embeddings, weights.read(names[0] if names else "decoder.embed_tokens.weight"))
    if len(names) == 2:
        layers.quantise(decoder.projection, weights.read("proj_out.weight"))
    else:
        decoder.projection.weight = decoder.embeddings.weight
    decoder.position_encodings.encodings = weights.read("decoder.embed_positions.weight")
    layers.fill_norm(decoder.layer_norm, weights, "decoder.layer_norm")
    for number, layer in enumerate(decoder.layer):
        layers.fill_layer(layer, weights, f"decoder.layers.{number}")


def _fill_config(target: Any, source: Path, config: dict[str, Any], vocabulary: list[str]) -> None:
    generation = source / "generation_config.json"
    given = config | (read_json(generation) if generation.is_file() else {})
    target.suppress_ids = given.get("suppress_tokens") or []
    target.suppress_ids_begin = given.get("begin_suppress_tokens") or []
    language_tokens = {f"<|{code}|>" for code in LANGUAGES}
    target.lang_ids = [number for number, token in enumerate(vocabulary) if token in language_tokens]
    depth, heads = config["decoder_layers"], config["decoder_attention_heads"]
    target.alignment_heads = alignment_heads(given.get("alignment_heads"), depth, heads)
