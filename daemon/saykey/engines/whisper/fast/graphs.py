"""Writes Whisper as two ONNX graphs: one run per phrase, and one run per step of decoding."""

import math
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto

from saykey.engines.graph_writer import RUNTIME_OPS, GraphWriter, int8_rows
from saykey.engines.model_files import read_json
from saykey.engines.runtime import Floats
from saykey.engines.whisper.files import WEIGHTS_FILE, alignment_heads, layers_of, read_index


class Weights:
    """The tensors of a model.bin, so that both decoders run the very same weights. Raises ValueError."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.index = read_index(path)
        listed = read_json(path.with_name("config.json")).get("alignment_heads")
        layers, heads = len(layers_of(self.index, "decoder")), int(self.raw("decoder/num_heads"))
        self.alignment_heads = alignment_heads(listed, layers, heads)

    def raw(self, name: str) -> NDArray[Any]:
        if name not in self.index:
            raise ValueError(f"{self._path} has no tensor {name}")
        dtype, shape, offset = self.index[name]
        return np.fromfile(self._path, dtype, math.prod(shape), offset=offset).reshape(shape)

    def floats(self, name: str) -> Floats:
        tensor = self.raw(name)
        if tensor.dtype == np.uint16:
            return (tensor.astype(np.uint32) << 16).view(np.float32)
        values = tensor.astype(np.float32)
        if tensor.dtype.kind == "i":
            values /= self.floats(f"{name}_scale").reshape(-1, *[1] * (tensor.ndim - 1))
        return values

    def quantised(self, name: str) -> tuple[NDArray[np.int8], Floats]:
        """The matrix in int8, and the scale of each row."""
        if (tensor := self.raw(name)).dtype == np.int8:
            return tensor, np.reciprocal(self.floats(f"{name}_scale"))
        return int8_rows(self.floats(name))


class _Graph(GraphWriter):
    def __init__(self, weights: Weights, tensors: BinaryIO) -> None:
        super().__init__(tensors)
        self.weights = weights
        self.heads = int(weights.raw("decoder/num_heads"))
        self.width = len(weights.raw("decoder/layer_norm/gamma"))

    def weight(self, name: str) -> str:
        return self.constant(self.weights.floats(name))

    def norm(self, x: str, scope: str) -> str:
        gain, bias = self.weight(f"{scope}/layer_norm/gamma"), self.weight(f"{scope}/layer_norm/beta")
        return self.op("LayerNormalization", x, gain, bias)

    def product(self, quantised: tuple[str, str], scope: str) -> str:
        return self.int8_product(quantised, *self.weights.quantised(f"{scope}/weight"))

    def linear(self, x: str | tuple[str, str], scope: str) -> str:
        product = self.product(self.quantise(x) if isinstance(x, str) else x, scope)
        return self.op("Add", product, self.weight(f"{scope}/bias"))

    def gelu(self, x: str) -> str:
        return self.op("Gelu", x, domain=RUNTIME_OPS)

    def feed_forward(self, x: str, layer: str) -> str:
        hidden = self.gelu(self.linear(self.norm(x, f"{layer}/ffn"), f"{layer}/ffn/linear_0"))
        return self.op("Add", x, self.linear(hidden, f"{layer}/ffn/linear_1"))

    def by_head(self, x: str, parts: int) -> list[str]:
        """[rows, parts * width] becomes `parts` tensors of [heads, rows, head width]."""
        shaped = self.op("Reshape", x, self.ints(0, parts * self.heads, self.width // self.heads))
        heads_first = self.op("Transpose", shaped, perm=[1, 0, 2])
        return self.split(heads_first, parts, axis=0) if parts > 1 else [heads_first]

    def attention(self, queries: str, keys: str, bias: str, *, keys_transposed: bool) -> str:
        scale = (self.width // self.heads) ** -0.5
        transpose = int(not keys_transposed)
        scores = self.op("FusedMatMul", queries, keys, alpha=scale, transB=transpose, domain=RUNTIME_OPS)
        return self.op("Softmax", self.op("Add", scores, bias))

    def mix(self, attention: str, values: str) -> str:
        mixed = self.op("Transpose", self.op("MatMul", attention, values), perm=[1, 0, 2])
        return self.op("Reshape", mixed, self.ints(0, -1))


def _encoder(g: _Graph) -> None:
    """`mel` and the `tail` to append give `encoded`, and the decoder's cross-attention keys and values."""
    x = g.input("mel")
    for conv, stride in (("encoder/conv1", 1), ("encoder/conv2", 2)):
        kernel, bias = g.weight(f"{conv}/weight"), g.weight(f"{conv}/bias")
        x = g.gelu(g.op("Conv", x, kernel, bias, pads=[1, 1], strides=[stride]))
    x = g.op("Transpose", g.op("Squeeze", x, g.ints(0)), perm=[1, 0])
    positions = g.weight("encoder/position_encodings/encodings")
    x = g.op("Add", x, g.op("Slice", positions, g.ints(0), g.op("Shape", x, end=1)))
    heads = int(g.weights.raw("encoder/num_heads"))
    for layer in layers_of(g.weights.index, "encoder"):
        scope = f"{layer}/self_attention"
        fused = g.op("Unsqueeze", g.linear(g.norm(x, scope), f"{scope}/linear_0"), g.ints(0))
        mixed = g.op("MultiHeadAttention", *g.split(fused, 3, axis=2), num_heads=heads, domain=RUNTIME_OPS)
        x = g.op("Add", x, g.linear(g.op("Squeeze", mixed, g.ints(0)), f"{scope}/linear_1"))
        x = g.feed_forward(x, layer)
    encoded = g.norm(x, "encoder")
    g.output("encoded", encoded)
    memory = g.quantise(g.op("Concat", encoded, g.input("tail"), axis=0))
    for number, layer in enumerate(layers_of(g.weights.index, "decoder")):
        keys, values = g.by_head(g.linear(memory, f"{layer}/attention/linear_1"), 2)
        g.output(f"audio_keys_{number}", g.op("Transpose", keys, perm=[0, 2, 1]))
        g.output(f"audio_values_{number}", values)


def _decoder(g: _Graph) -> None:
    """Any number of `tokens` give the `logits` and `attention` after those in `scored`, and the cache."""
    tokens = g.input("tokens", TensorProto.INT64)
    table, scales = g.weights.quantised("decoder/embeddings/weight")
    x = g.op("Cast", g.op("Gather", g.constant(table), tokens), to=TensorProto.FLOAT)
    x = g.op("Mul", x, g.op("Gather", g.constant(scales[:, None]), tokens))
    positions = g.weight("decoder/position_encodings/encodings")
    x = g.op("Add", x, g.op("Gather", positions, g.input("positions", TensorProto.INT64)))
    mask, audio_bias = g.input("mask"), g.input("audio_bias")
    aligning = []
    for number, layer in enumerate(layers_of(g.weights.index, "decoder")):
        scope = f"{layer}/self_attention"
        queries, keys, values = g.by_head(g.linear(g.norm(x, scope), f"{scope}/linear_0"), 3)
        keys = g.op("Concat", g.input(f"past_keys_{number}"), keys, axis=1)
        values = g.op("Concat", g.input(f"past_values_{number}"), values, axis=1)
        g.output(f"keys_{number}", keys)
        g.output(f"values_{number}", values)
        mixed = g.mix(g.attention(queries, keys, mask, keys_transposed=False), values)
        x = g.op("Add", x, g.linear(mixed, f"{scope}/linear_1"))

        scope = f"{layer}/attention"
        [queries] = g.by_head(g.linear(g.norm(x, scope), f"{scope}/linear_0"), 1)
        keys, values = g.input(f"audio_keys_{number}"), g.input(f"audio_values_{number}")
        attention = g.attention(queries, keys, audio_bias, keys_transposed=True)
        if heads := [head for where, head in g.weights.alignment_heads if where == number]:
            aligning.append(g.op("Gather", attention, g.ints(*heads)))
        x = g.op("Add", x, g.linear(g.mix(attention, values), f"{scope}/linear_2"))
        x = g.feed_forward(x, layer)
    scored = g.input("scored", TensorProto.INT64)
    mean = g.op("ReduceMean", g.op("Concat", *aligning, axis=0), axes=[0], keepdims=0)
    g.output("attention", g.op("Gather", mean, scored))
    x = g.norm(g.op("Gather", x, scored), "decoder")
    g.output("logits", g.product(g.quantise(x), "decoder/projection"))


def write_graphs(model: Path, target: Path) -> int:
    """Returns the width of an encoded frame."""
    weights = Weights(model / WEIGHTS_FILE)
    for name, build in (("encoder", _encoder), ("decoder", _decoder)):
        with (target / f"{name}.tensors").open("wb") as tensors:
            graph = _Graph(weights, tensors)
            build(graph)
        graph.save(target / f"{name}.onnx")
    return graph.width
