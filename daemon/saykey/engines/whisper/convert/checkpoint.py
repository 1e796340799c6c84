"""A Transformers Whisper checkpoint becomes an int8 CTranslate2 model, without torch."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from numpy.typing import NDArray

from saykey.engines.interfaces import ModelError
from saykey.engines.whisper.convert.tokenizer import read_json, vocabulary_of, write_tokenizer
from saykey.engines.whisper.convert.weights import Weights
from saykey.settings.languages import LANGUAGES


def convert_checkpoint(source: Path, target: Path, on_progress: Callable[[int, int], None]) -> None:
    """Fill the folder `target` from the folder `source`. Progress is in bytes of weights read."""
    config = read_json(source / "config.json")
    require_whisper(config, str(source))
    weights = Weights(weight_files(source), on_progress)
    try:
        spec = WhisperSpec(
            config["encoder_layers"],
            config["encoder_attention_heads"],
            config["decoder_layers"],
            config["decoder_attention_heads"],
        )
        write_tokenizer(source, target / "tokenizer.json")
        vocabulary = vocabulary_of(target / "tokenizer.json", config["vocab_size"])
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


def require_whisper(config: dict[str, Any], name: str) -> None:
    if (kind := config.get("model_type")) != "whisper":
        raise ModelError(f'{name} is not a Whisper model (its type is {kind}). Choose one such as "small".')


def weight_files(source: Path) -> list[Path]:
    if (whole := source / "model.safetensors").is_file():
        return [whole]
    if (index := source / "model.safetensors.index.json").is_file():
        return [source / name for name in shard_names(index)]
    raise ModelError(
        f"{source} holds neither model.bin (CTranslate2) nor model.safetensors. "
        "If it has pytorch_model.bin, save that as safetensors first."
    )


def shard_names(index: Path) -> list[str]:
    # Only the last part of each name: a repo must not choose where files are written.
    return sorted({Path(name).name for name in read_json(index).get("weight_map", {}).values()})


def _fill_encoder(encoder: Any, weights: Weights) -> None:
    _fill_linear(encoder.conv1, weights, "encoder.conv1")
    _fill_linear(encoder.conv2, weights, "encoder.conv2")
    encoder.position_encodings.encodings = weights.read("encoder.embed_positions.weight")
    _fill_norm(encoder.layer_norm, weights, "encoder.layer_norm")
    for number, layer in enumerate(encoder.layer):
        _fill_layer(layer, weights, f"encoder.layers.{number}")


def _fill_decoder(decoder: Any, weights: Weights) -> None:
    # Of two tied tensors a checkpoint keeps either one.
    names = [name for name in ("decoder.embed_tokens.weight", "proj_out.weight") if name in weights]
    _quantise(decoder.embeddings, weights.read(names[0] if names else "decoder.embed_tokens.weight"))
    if len(names) == 2:
        _quantise(decoder.projection, weights.read("proj_out.weight"))
    else:
        decoder.projection.weight = decoder.embeddings.weight
    decoder.position_encodings.encodings = weights.read("decoder.embed_positions.weight")
    _fill_norm(decoder.layer_norm, weights, "decoder.layer_norm")
    for number, layer in enumerate(decoder.layer):
        prefix = f"decoder.layers.{number}"
        _fill_layer(layer, weights, prefix)
        _fill_attention(layer.attention, weights, f"{prefix}.encoder_attn", ["q"], ["k", "v"], ["out"])


def _fill_layer(layer: Any, weights: Weights, prefix: str) -> None:
    _fill_attention(layer.self_attention, weights, f"{prefix}.self_attn", ["q", "k", "v"], ["out"])
    _fill_norm(layer.ffn.layer_norm, weights, f"{prefix}.final_layer_norm")
    _fill_linear(layer.ffn.linear_0, weights, f"{prefix}.fc1")
    _fill_linear(layer.ffn.linear_1, weights, f"{prefix}.fc2")


def _fill_attention(attention: Any, weights: Weights, prefix: str, *fused: list[str]) -> None:
    _fill_norm(attention.layer_norm, weights, f"{prefix}_layer_norm")
    for linear, parts in zip(attention.linear, fused, strict=True):
        _fill_linear(linear, weights, *(f"{prefix}.{part}_proj" for part in parts))


def _fill_linear(linear: Any, weights: Weights, *names: str) -> None:
    matrices = [weights.read(f"{name}.weight") for name in names]
    _quantise(linear, np.concatenate(matrices))
    # Whisper's key projection has no bias.
    linear.bias = np.concatenate(
        [
            weights.read(f"{name}.bias") if f"{name}.bias" in weights else np.zeros(len(matrix), np.float32)
            for name, matrix in zip(names, matrices, strict=True)
        ]
    )


def _fill_norm(norm: Any, weights: Weights, name: str) -> None:
    norm.gamma = weights.read(f"{name}.weight")
    norm.beta = weights.read(f"{name}.bias")


def _quantise(layer: Any, weight: NDArray[np.float32]) -> None:
    """Done here because CTranslate2's own pass needs the whole model in memory as floats."""
    rows = weight.reshape(len(weight), -1)
    peaks = np.maximum(rows.max(axis=1), -rows.min(axis=1))
    scale = np.float32(127) / np.where(peaks < 1e-30, np.float32(127), peaks)
    rows *= scale[:, None]
    layer.weight = np.rint(rows, out=rows).astype(np.int8).reshape(weight.shape)
    layer.weight_scale = scale


def _fill_config(target: Any, source: Path, config: dict[str, Any], vocabulary: list[str]) -> None:
    generation = source / "generation_config.json"
    given = config | (read_json(generation) if generation.is_file() else {})
    target.suppress_ids = given.get("suppress_tokens") or []
    target.suppress_ids_begin = given.get("begin_suppress_tokens") or []
    language_tokens = {f"<|{code}|>" for code in LANGUAGES}
    target.lang_ids = [number for number, token in enumerate(vocabulary) if token in language_tokens]
    layers, heads = config["decoder_layers"], config["decoder_attention_heads"]
    # A distilled model may still list its teacher's heads, in layers that it doesn't have.
    listed = given.get("alignment_heads")
    if not listed or any(layer >= layers or head >= heads for layer, head in listed):
        listed = [[layer, head] for layer in range(layers // 2, layers) for head in range(heads)]
    target.alignment_heads = listed
