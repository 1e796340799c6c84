"""Parakeet's weights in the files that onnx-asr reads.

The layers are Saykey's own, joined into its two graphs, so that only the way of running them differs.
"""

import json
import tempfile
from pathlib import Path
from unittest import mock

from huggingface_hub import snapshot_download
from onnx import TensorProto, helper

from saykey.engines.checkpoint import Checkpoint
from saykey.engines.parakeet import convert
from saykey.engines.parakeet.family import FAMILY
from saykey.engines.parakeet.shape import BLANK, HEADS, MEL_BINS, PREDICTOR_LAYERS, PREDICTOR_WIDTH
from tests.rig.speech import STORE

# Two minutes, as a peer takes a long hold in one piece.
_MAX_FRAMES = 1500


class _Joined(convert.Layers):
    """What one builder takes and gives is looked up and left in `wires`."""

    def __init__(self, checkpoint, tensors):
        super().__init__(checkpoint, tensors)
        self.wires = {}

    def input(self, name, kind=None):
        return self.wires[name]

    def output(self, name, value):
        self.wires[name] = value

    def takes(self, name, kind=TensorProto.FLOAT, shape=None):
        self._graph.input.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def gives(self, name, value, kind=TensorProto.FLOAT):
        super().output(name, value)
        self._graph.output[-1].type.tensor_type.elem_type = kind


def _encoder(g):
    g.takes("length", TensorProto.INT64)
    g.wires["mel"] = g.op("Transpose", g.takes("audio_signal"), perm=[0, 2, 1])
    convert.subsampler(g)
    count = g.op("Shape", g.wires["frames"], end=1)
    places = g.op("Range", g.scalar(0, "int64"), g.op("Squeeze", count), g.scalar(1, "int64"))
    backwards = g.op("Sub", g.op("Sub", count, g.ints(1)), g.reshape(places, 1, -1, 1))
    g.wires["diagonals"] = g.op("Tile", g.op("Add", places, backwards), g.ints(HEADS, 1, 1))
    with mock.patch.object(convert, "MAX_FRAMES", _MAX_FRAMES):
        convert.encoder(g)
    g.gives("outputs", g.op("Unsqueeze", g.op("Transpose", g.wires["encoded"]), g.ints(0)))
    g.gives("encoded_lengths", count, TensorProto.INT64)


def _decoder_joint(g):
    shape = [PREDICTOR_LAYERS, 1, PREDICTOR_WIDTH]
    g.takes("target_length", TensorProto.INT64)
    states = g.op("Concat", *(g.takes(f"input_states_{n}", shape=shape) for n in (1, 2)), axis=1)
    g.wires["past_state"] = g.reshape(states, -1, PREDICTOR_WIDTH)
    g.wires["token"] = g.reshape(g.takes("targets", TensorProto.INT64), 1)
    g.wires["frame"] = g.reshape(g.takes("encoder_outputs"), 1, -1)
    convert.predictor(g)
    convert.joint(g)
    g.gives("outputs", g.wires["scores"])
    for number, state in enumerate(g.split(g.reshape(g.wires["state"], PREDICTOR_LAYERS, 2, -1), 2, 1), 1):
        g.gives(f"output_states_{number}", state)


def graphs_folder():
    """Made once, which takes another download of the checkpoint."""
    folder = Path(STORE["XDG_CACHE_HOME"], "onnx-asr")
    if not (folder / "config.json").exists():
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as source:
            [repo] = FAMILY.models["parakeet"]
            snapshot_download(repo, local_dir=source, allow_patterns=list(FAMILY.checkpoint_files))
            _write(Path(source), folder)
    return folder


def _write(source, folder):
    checkpoint = Checkpoint([source / "model.safetensors"], lambda *_: None)
    with (folder / "tensors").open("wb") as tensors:
        for name, build in (("encoder", _encoder), ("decoder_joint", _decoder_joint)):
            build(graph := _Joined(checkpoint, tensors))
            graph.save(folder / f"{name}-model.onnx")
    ids = json.loads((source / "tokenizer.json").read_bytes())["model"]["vocab"]
    lines = [f"{piece} {number}\n" for piece, number in ids.items() if number < BLANK]
    (folder / "vocab.txt").write_text("".join([*lines, f"<blk> {BLANK}\n"]), encoding="utf-8")
    (folder / "config.json").write_text(json.dumps({"features_size": MEL_BINS}))
