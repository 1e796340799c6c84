"""Fills the layers of a CTranslate2 model from a checkpoint, in int8."""

from typing import Any

import numpy as np

from saykey.engines.checkpoint import Checkpoint
from saykey.engines.runtime import Floats


def fill_layer(layer: Any, weights: Checkpoint, prefix: str) -> None:
    """One layer of an encoder or a decoder. Transformers names its tensors alike in several families."""
    _fill_attention(layer.self_attention, weights, f"{prefix}.self_attn", ["q", "k", "v"], ["out"])
    if hasattr(layer, "attention"):
        _fill_attention(layer.attention, weights, f"{prefix}.encoder_attn", ["q"], ["k", "v"], ["out"])
    fill_norm(layer.ffn.layer_norm, weights, f"{prefix}.final_layer_norm")
    fill_linear(layer.ffn.linear_0, weights, f"{prefix}.fc1")
    fill_linear(layer.ffn.linear_1, weights, f"{prefix}.fc2")


def _fill_attention(attention: Any, weights: Checkpoint, prefix: str, *fused: list[str]) -> None:
    fill_norm(attention.layer_norm, weights, f"{prefix}_layer_norm")
    for linear, parts in zip(attention.linear, fused, strict=True):
        fill_linear(linear, weights, *(f"{prefix}.{part}_proj" for part in parts))


def fill_linear(linear: Any, weights: Checkpoint, *names: str) -> None:
    matrices = [weights.read(f"{name}.weight") for name in names]
    quantise(linear, np.concatenate(matrices))
    # Whisper's key projection has no bias, and T5 has none at all.
    biases = [f"{name}.bias" for name in names]
    if any(bias in weights for bias in biases):
        linear.bias = np.concatenate(
            [
                weights.read(bias) if bias in weights else np.zeros(len(matrix), np.float32)
                for bias, matrix in zip(biases, matrices, strict=True)
            ]
        )


def fill_norm(norm: Any, weights: Checkpoint, name: str) -> None:
    norm.gamma = weights.read(f"{name}.weight")
    if hasattr(norm, "beta"):
        norm.beta = weights.read(f"{name}.bias")


def quantise(layer: Any, weight: Floats) -> None:
    """Done here because CTranslate2's own pass needs the whole model in memory as floats."""
    rows = weight.reshape(len(weight), -1)
    peaks = np.maximum(rows.max(axis=1), -rows.min(axis=1))
    scale = np.float32(127) / np.where(peaks < 1e-30, np.float32(127), peaks)
    rows *= scale[:, None]
    layer.weight = np.rint(rows, out=rows).astype(np.int8).reshape(weight.shape)
    layer.weight_scale = scale
