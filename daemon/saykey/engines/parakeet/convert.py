"""Writes NVIDIA's checkpoint as four int8 ONNX graphs, a tensor at a time and without torch."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

import numpy as np
from onnx import TensorProto

from saykey.engines.checkpoint import Checkpoint
from saykey.engines.graph_writer import RUNTIME_OPS, GraphWriter, int8_rows
from saykey.engines.parakeet.shape import HEADS, LAYERS, MAX_FRAMES, MEL_BINS, PREDICTOR_LAYERS, WIDTH
from saykey.engines.runtime import Floats

_HEAD_WIDTH = WIDTH // HEADS
_BATCH_NORM_EPSILON = 1e-5
# CPUs without VNNI add two products in 16 bits. Larger weights overflow that, and every word comes out wrong.
_PEAK = 64


class Layers(GraphWriter):
    def __init__(self, checkpoint: Checkpoint, tensors: BinaryIO) -> None:
        super().__init__(tensors)
        self.read = checkpoint.read

    def weight(self, name: str) -> str:
        return self.constant(self.read(name))

    def norm(self, x: str, name: str) -> str:
        return self.op("LayerNormalization", x, self.weight(f"{name}.weight"), self.weight(f"{name}.bias"))

    def matmul(self, x: str, matrix: Floats) -> str:
        """With one scale for all of `x`. One for each row is no more accurate here, and takes 15 % longer."""
        rows, scales = int8_rows(matrix.reshape(len(matrix), -1), _PEAK)
        return self.op(
            "DynamicQuantizeMatMul", x, self.constant(rows.T), self.constant(scales), domain=RUNTIME_OPS
        )

    def linear(self, x: str, name: str) -> str:
        return self.op("Add", self.matmul(x, self.read(f"{name}.weight")), self.weight(f"{name}.bias"))

    def silu(self, x: str) -> str:
        return self.op("QuickGelu", x, alpha=1.0, domain=RUNTIME_OPS)

    def reshape(self, x: str, *shape: int) -> str:
        return self.op("Reshape", x, self.ints(*shape))


def subsampler(g: Layers) -> None:
    """`mel` gives `frames`, one for every eight of its own."""

    def convolve(x: str, number: int, **attributes: object) -> str:
        name = f"encoder.subsampling.layers.{number}"
        return g.op("Conv", x, g.weight(f"{name}.weight"), g.weight(f"{name}.bias"), **attributes)

    halving = {"strides": [2, 2], "pads": [1, 1, 1, 1]}
    x = g.op("Relu", convolve(g.reshape(g.input("mel"), 1, 1, -1, MEL_BINS), 0, **halving))
    for number in (2, 5):
        x = g.op("Relu", convolve(convolve(x, number, group=256, **halving), number + 1))
    x = g.reshape(g.op("Transpose", x, perm=[2, 0, 1, 3]), 0, -1)
    name = "encoder.subsampling.linear"
    g.output("frames", g.op("Gemm", x, g.weight(f"{name}.weight"), g.weight(f"{name}.bias"), transB=1))


def encoder(g: Layers) -> None:
    """`frames` give `encoded`. For each pair of frames, `diagonals` has the index of their distance."""
    x, diagonals = g.input("frames"), g.input("diagonals", TensorProto.INT64)
    count, middle = g.op("Shape", x, end=1), g.ints(MAX_FRAMES)
    places = [g.op("Sub", middle, count), g.op("Add", middle, count), diagonals]
    distances = np.arange(MAX_FRAMES - 1, -MAX_FRAMES, -1)[:, None]
    angles = distances / 10_000 ** (np.arange(0, WIDTH, 2) / WIDTH)
    positions = np.stack([np.sin(angles), np.cos(angles)], axis=-1).reshape(-1, WIDTH).astype(np.float32)
    for number in range(LAYERS):
        layer = f"encoder.layers.{number}"
        x = g.op("Add", x, _feed_forward(g, x, layer, 1))
        x = g.op("Add", x, _attention(g, g.norm(x, f"{layer}.norm_self_att"), layer, positions, places))
        x = g.op("Add", x, _convolution(g, g.norm(x, f"{layer}.norm_conv"), layer))
        x = g.norm(g.op("Add", x, _feed_forward(g, x, layer, 2)), f"{layer}.norm_out")
    g.output("encoded", g.linear(x, "encoder_projector"))


def _feed_forward(g: Layers, x: str, layer: str, half: int) -> str:
    name = f"{layer}.feed_forward{half}"
    hidden = g.matmul(g.norm(x, f"{layer}.norm_feed_forward{half}"), g.read(f"{name}.linear1.weight"))
    return g.matmul(g.silu(hidden), g.read(f"{name}.linear2.weight") / np.float32(2))


def _attention(g: Layers, x: str, layer: str, positions: Floats, places: list[str]) -> str:
    name, (first, last, diagonals) = f"{layer}.self_attn", places
    fused = np.concatenate([g.read(f"{name}.{part}_proj.weight") for part in "qkv"])
    queries, keys, values = g.split(g.matmul(x, fused), 3, axis=1)

    table = (positions @ g.read(f"{name}.relative_k_proj.weight").T) / np.float32(_HEAD_WIDTH**0.5)
    table = table.reshape(-1, HEADS, _HEAD_WIDTH).transpose(1, 0, 2).astype(np.float16)
    needed = g.op("Cast", g.op("Slice", g.constant(table), first, last, g.ints(1)), to=TensorProto.FLOAT)
    position_queries = g.op("Add", g.reshape(queries, 0, HEADS, -1), g.weight(f"{name}.bias_v"))
    by_head = g.op("Transpose", position_queries, perm=[1, 0, 2])
    scores = g.op("FusedMatMul", by_head, needed, transB=1, domain=RUNTIME_OPS)
    by_position = g.op("GatherElements", scores, diagonals, axis=2)

    queries = g.op("Add", queries, g.constant(g.read(f"{name}.bias_u").ravel()))
    *batch, bias = (g.op("Unsqueeze", each, g.ints(0)) for each in (queries, keys, values, by_position))
    mixed = g.op("MultiHeadAttention", *batch, "", "", bias, num_heads=HEADS, domain=RUNTIME_OPS)
    return g.matmul(g.reshape(mixed, -1, WIDTH), g.read(f"{name}.o_proj.weight"))


def _convolution(g: Layers, x: str, layer: str) -> str:
    name = f"{layer}.conv"
    signal, gate = g.split(g.matmul(x, g.read(f"{name}.pointwise_conv1.weight")), 2, axis=1)
    x = g.op("Mul", signal, g.op("Sigmoid", gate))
    # The batch norm is folded into the kernel.
    gain = g.read(f"{name}.norm.weight") / np.sqrt(g.read(f"{name}.norm.running_var") + _BATCH_NORM_EPSILON)
    bias = g.read(f"{name}.norm.bias") - gain * g.read(f"{name}.norm.running_mean")
    kernel = (g.read(f"{name}.depthwise_conv.weight") * gain[:, None, None])[:, None]
    reach = kernel.shape[-1] // 2
    x = g.op("Transpose", g.reshape(x, 1, 1, -1, WIDTH), perm=[0, 3, 1, 2])
    x = g.op("Conv", x, g.constant(kernel), g.constant(bias), group=WIDTH, pads=[0, reach, 0, reach])
    x = g.reshape(g.op("Transpose", x, perm=[0, 2, 3, 1]), -1, WIDTH)
    return g.matmul(g.silu(x), g.read(f"{name}.pointwise_conv2.weight"))


def predictor(g: Layers) -> None:
    """A `token` and the LSTM's `past_state` give the `prediction` and the next `state`."""
    table = g.constant(g.read("decoder.embedding.weight").astype(np.float16))
    x = g.op("Cast", g.op("Gather", table, g.input("token", TensorProto.INT64)), to=TensorProto.FLOAT)
    past, state = g.split(g.input("past_state"), 2 * PREDICTOR_LAYERS, axis=0), []
    for number in range(PREDICTOR_LAYERS):
        hidden, cell = past[2 * number : 2 * number + 2]
        bias = g.read(f"decoder.lstm.bias_ih_l{number}") + g.read(f"decoder.lstm.bias_hh_l{number}")
        gates = g.constant(bias)
        for value, part in ((x, "ih"), (hidden, "hh")):
            gates = g.op("Add", gates, g.matmul(value, g.read(f"decoder.lstm.weight_{part}_l{number}")))
        input_gate, forget_gate, candidate, output_gate = g.split(gates, 4, axis=1)
        kept = g.op("Mul", g.op("Sigmoid", forget_gate), cell)
        cell = g.op("Add", kept, g.op("Mul", g.op("Sigmoid", input_gate), g.op("Tanh", candidate)))
        x = g.op("Mul", g.op("Sigmoid", output_gate), g.op("Tanh", cell))
        state += [x, cell]
    g.output("prediction", g.linear(x, "decoder.decoder_projector"))
    g.output("state", g.op("Concat", *state, axis=0))


def joint(g: Layers) -> None:
    """An encoded `frame` and a `prediction` give the `scores`."""
    hidden = g.op("Relu", g.op("Add", g.input("frame"), g.input("prediction")))
    g.output("scores", g.linear(hidden, "joint.head"))


def convert_checkpoint(source: Path, target: Path, on_progress: Callable[[int, int], None]) -> None:
    checkpoint = Checkpoint([source / "model.safetensors"], on_progress)
    with (target / "parakeet.tensors").open("wb") as tensors:
        for build in (subsampler, encoder, predictor, joint):
            build(graph := Layers(checkpoint, tensors))
            graph.save(target / f"{build.__name__}.onnx")
    shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")
    on_progress(checkpoint.total_bytes, checkpoint.total_bytes)
