"""Makes an int8 CTranslate2 model of a Marian or T5 checkpoint, without torch."""

import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import Activation, TransformerDecoderSpec, TransformerEncoderSpec, TransformerSpec

from saykey.engines import layers
from saykey.engines.checkpoint import Checkpoint
from saykey.engines.interfaces import ModelError, Source
from saykey.engines.model_files import read_json
from saykey.engines.runtime import Floats
from saykey.engines.translator import files
from saykey.engines.translator.files import MarianConfig, T5Config
from saykey.engines.translator.spm import read_spm

_POSITIONS = 512
_ACTIVATIONS = {
    "swish": Activation.SWISH,
    "silu": Activation.SWISH,
    "relu": Activation.RELU,
    "gelu": Activation.GELU,
    "gelu_new": Activation.GELUTanh,
    "gated-gelu": Activation.GELUTanh,
}


def convert_checkpoint(folder: Path, target: Path, on_progress: Callable[[int, int], None]) -> None:
    """Fill the folder `target`. Progress is in bytes of weights read."""
    source = Source.of(folder)
    needed, config = files.needed_files(source), files.read_config(source)
    weights = Checkpoint(map(folder.joinpath, files.checkpoint_weights(source)), on_progress)
    try:
        if isinstance(config, MarianConfig):
            spec = _marian(config, weights, folder)
        else:
            spec = _t5(config, weights, folder / files.pieces_file(source))
        spec.validate()
    except (LookupError, ValueError) as error:
        raise ModelError(f"Saykey can't convert {folder} ({error!r}). {files.ADVICE}") from error
    spec.optimize()  # Stores equal tensors once. They are quantised already.
    spec.save(str(target))
    for name in {*needed} & {*files.PIECES, files.TOKENIZER_CONFIG}:
        shutil.copyfile(folder / name, target / name)
    on_progress(weights.total_bytes, weights.total_bytes)


def _marian(config: MarianConfig, weights: Checkpoint, folder: Path) -> Any:
    shape = {"pre_norm": False, "activation": _ACTIVATIONS[config.activation_function]}
    spec = TransformerSpec(
        TransformerEncoderSpec(config.encoder_layers, config.encoder_attention_heads, **shape),
        TransformerDecoderSpec(config.decoder_layers, config.decoder_attention_heads, **shape),
    )
    _fill_embeddings(spec, weights, config.share_encoder_decoder_embeddings, config.tie_word_embeddings)
    if "final_logits_bias" in weights:
        spec.decoder.projection.bias = weights.read("final_logits_bias").ravel()
    for name, half in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        half.scale_embeddings = config.scale_embedding
        half.position_encodings.encodings = _sinusoids(config.d_model)
        for number, layer in enumerate(half.layer):
            layers.fill_layer(layer, weights, f"{name}.layers.{number}")
    spec.config.layer_norm_epsilon = 1e-5
    source = target = _numbered(folder / "vocab.json")
    if not config.share_encoder_decoder_embeddings:
        target = _numbered(folder / "target_vocab.json")
    _fill_vocabularies(spec, source, target, config.decoder_start_token_id)
    return spec


def _sinusoids(width: int) -> Floats:
    """They are never trained, so many checkpoints leave them out."""
    angles = np.arange(_POSITIONS)[:, None] / 10_000 ** (np.arange(0, width, 2) / width)
    return np.hstack([np.sin(angles), np.cos(angles)]).astype(np.float32)


def _numbered(path: Path) -> dict[int, str]:
    return {number: token for token, number in read_json(path, dict[str, int]).items()}


def _t5(config: T5Config, weights: Checkpoint, pieces: Path) -> Any:
    is_gated = config.feed_forward_proj.startswith("gated")
    spec = TransformerSpec.from_config(
        (config.num_layers, config.num_decoder_layers or config.num_layers),
        config.num_heads,
        activation=_ACTIVATIONS[config.feed_forward_proj],
        ffn_glu=is_gated,
        relative_attention_bias=True,
        rms_norm=True,
    )
    _fill_embeddings(spec, weights, is_shared=True, is_tied=False)
    scales = config.scale_decoder_outputs
    if config.tie_word_embeddings if scales is None else scales:
        spec.decoder.scale_outputs = config.d_model**-0.5
    for name, half in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        half.scale_embeddings = False
        layers.fill_norm(half.layer_norm, weights, f"{name}.final_layer_norm")
        # All layers share the first one's bias.
        bias = weights.read(f"{name}.block.0.layer.0.SelfAttention.relative_attention_bias.weight")
        for number, layer in enumerate(half.layer):
            _fill_t5_layer(layer, weights, f"{name}.block.{number}.layer", is_gated)
            layer.self_attention.relative_attention_bias = bias
            layer.self_attention.relative_attention_max_distance = np.int32(
                config.relative_attention_max_distance
            )
    spec.config.layer_norm_epsilon = config.layer_norm_epsilon
    prompts = {
        f"{pair[1]}-{pair[2]}": task.prefix
        for name, task in (config.task_specific_params or {}).items()
        if (pair := re.fullmatch(r"translation_([a-z]+)_to_([a-z]+)", name))
    }
    spec.config.add_attribute("prompts", prompts)
    tokens = dict(enumerate(text for text, _ in read_spm(pieces).pieces))
    _fill_vocabularies(spec, tokens, tokens, config.decoder_start_token_id)
    return spec


def _fill_t5_layer(layer: Any, weights: Checkpoint, prefix: str, is_gated: bool) -> None:
    attentions = [(layer.self_attention, "SelfAttention", ["qkv", "o"])]
    if hasattr(layer, "attention"):
        attentions.append((layer.attention, "EncDecAttention", ["q", "kv", "o"]))
    for number, (attention, name, fused) in enumerate(attentions):
        attention.queries_scale = 1.0
        layers.fill_norm(attention.layer_norm, weights, f"{prefix}.{number}.layer_norm")
        for linear, parts in zip(attention.linear, fused, strict=True):
            layers.fill_linear(linear, weights, *(f"{prefix}.{number}.{name}.{part}" for part in parts))
    prefix = f"{prefix}.{len(attentions)}"
    layers.fill_norm(layer.ffn.layer_norm, weights, f"{prefix}.layer_norm")
    inputs = {"linear_0": "wi_0", "linear_0_noact": "wi_1"} if is_gated else {"linear_0": "wi"}
    for linear, name in (inputs | {"linear_1": "wo"}).items():
        layers.fill_linear(getattr(layer.ffn, linear), weights, f"{prefix}.DenseReluDense.{name}")


def _fill_embeddings(spec: Any, weights: Checkpoint, is_shared: bool, is_tied: bool) -> None:
    def fill(layer: Any, *names: str) -> None:
        # A checkpoint stores tied tensors once, under any of their names.
        kept = next((name for name in names if f"{name}.weight" in weights), names[0])
        layers.quantise(layer, weights.read(f"{kept}.weight"))

    encoder, decoder, head = "encoder.embed_tokens", "decoder.embed_tokens", "lm_head"
    shared = ("shared", encoder, decoder, head) if is_shared else ()
    fill(spec.encoder.embeddings[0], *shared, encoder)
    fill(spec.decoder.embeddings, *shared, decoder, head)
    # Some of Opus-MT's checkpoints also hold the random head that was there before it was tied.
    fill(spec.decoder.projection, *([] if is_tied else [head]), *shared, decoder, head)


def _fill_vocabularies(spec: Any, source: dict[int, str], target: dict[int, str], start: int) -> None:
    def listed(tokens: dict[int, str], size: int) -> list[str]:
        return [tokens.get(number, f"<unused_{number}>") for number in range(size)]

    spec.register_source_vocabulary(listed(source, spec.get_source_vocabulary_size()[0]))
    spec.register_target_vocabulary(written := listed(target, spec.get_target_vocabulary_size()))
    # Marian's is <pad>, whose embedding is zero in Opus-MT but need not stay so in a fine-tune.
    spec.config.decoder_start_token = written[start]
