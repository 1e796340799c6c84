"""Joins DeepFilterNet's three graphs, which take a whole recording, into one that takes a stream.

Their recurrent layers start from zeros, and their convolutions pad the past with zeros. Here both come in as
inputs.
"""

import hashlib
import tarfile
import zlib
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import onnx
from onnx import NodeProto, TensorProto, helper, numpy_helper

from saykey.engines.deepfilter.family import ARCHIVE, GRAPHS
from saykey.engines.interfaces import ModelError

# Of GRAPHS in release 0.5.6. network.py is written for these, and the hub has only other people's copies.
_CHECKSUMS = (
    "7c5399d3da8a50ebef1c1a0ae421b33376aa5e45d0e92df16da7e83c9c131916",
    "ab669a1d10afe20911728b33053a452071042317a90581092b325da7b2f9d895",
    "23114ce3b0f6464b763ee62f7bb8aab6b2a129a21eabd5bcfe59413db05f278a",
)
# The spectrum's features reach one convolution this many hops further back than the others.
_FURTHER_BACK = 4


def read_graphs(files: list[Path]) -> dict[str, bytes]:
    """From the archive, or from the graphs themselves. Raises ModelError if they are not the makers'."""
    graphs = _unpacked(files[0]) if files[0].name == ARCHIVE else {f.name: f.read_bytes() for f in files}
    for name, checksum in zip(GRAPHS, _CHECKSUMS, strict=True):
        if hashlib.sha256(graphs.get(name, b"")).hexdigest() != checksum:
            raise ModelError(
                f"This is not DeepFilterNet 3 as its makers published it: {name} is missing or changed. Get "
                f"{ARCHIVE} from github.com/Rikorose/DeepFilterNet, and run `saykey models download` "
                "with its folder."
            )
    return {name: graphs[name] for name in GRAPHS}


def _unpacked(archive: Path) -> dict[str, bytes]:
    try:
        with tarfile.open(archive) as tar:
            wanted = (each for each in tar if each.isfile() and Path(each.name).name in GRAPHS)
            return {Path(each.name).name: file.read() for each in wanted if (file := tar.extractfile(each))}
    except (tarfile.TarError, EOFError, zlib.error):
        return {}


def write_graph(graphs: Mapping[str, bytes], target: Path) -> None:
    """`graphs` has the encoder first."""
    models = {name: onnx.load_from_string(data) for name, data in graphs.items()}
    for name, model in models.items():
        _prefix_inner_names(model.graph, name)
    nodes = [each for model in models.values() for node in model.graph.node for each in _streaming(node)]
    recurrent = [node for node in nodes if node.op_type == "GRU"]
    for index, node in enumerate(recurrent):
        node.input[5], node.output[1] = f"hidden{index}", f"next_hidden{index}"
    nodes = [
        helper.make_node("Split", ["hidden"], [node.input[5] for node in recurrent], axis=0),
        *nodes,
        helper.make_node("Concat", [node.output[1] for node in recurrent], ["next_hidden"], axis=0),
    ]
    slicing = {"first": _FURTHER_BACK, "last": np.iinfo(np.int64).max, "time": 2}
    weights = [numpy_helper.from_array(np.array([value], np.int64), name) for name, value in slicing.items()]
    weights += [weight for model in models.values() for weight in model.graph.initializer]
    inputs, outputs = ["feat_erb", "feat_spec", "hidden"], ["m", "coefs", "next_hidden"]
    graph = helper.make_graph(
        _needed_for(outputs, nodes),
        "deepfilter",
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in inputs],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
        weights,
    )
    encoder = next(iter(models.values()))
    onnx.save(
        helper.make_model(graph, opset_imports=encoder.opset_import, ir_version=encoder.ir_version), target
    )


def _prefix_inner_names(graph: onnx.GraphProto, prefix: str) -> None:
    """The decoders' inputs keep the names of the encoder's outputs, which joins them."""
    outer = {"", *(each.name for each in (*graph.input, *graph.output))}
    for weight in graph.initializer:
        weight.name = prefix + weight.name
    for node in graph.node:
        node.name = prefix + node.name
        for names in (node.input, node.output):
            names[:] = [name if name in outer else prefix + name for name in names]


def _streaming(node: NodeProto) -> list[NodeProto]:
    if node.op_type == "Pad":
        return [helper.make_node("Identity", node.input[:1], node.output)]
    if node.op_type == "Conv" and node.input[0] == "c0":
        node.input[0] = "c0_now"
        return [helper.make_node("Slice", ["c0", "first", "last", "time"], ["c0_now"]), node]
    return [node]


def _needed_for(outputs: list[str], nodes: list[NodeProto]) -> list[NodeProto]:
    wanted, needed = set(outputs), []
    for node in reversed(nodes):
        if wanted.intersection(node.output):
            wanted.update(node.input)
            needed.append(node)
    return needed[::-1]
