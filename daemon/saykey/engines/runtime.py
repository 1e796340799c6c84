"""What the engines compute with: arrays, and ONNX Runtime."""

from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from saykey.engines.engine import Interrupt

Floats = NDArray[np.float32]
Tensors = dict[str, NDArray[Any]]


def floats_of(pcm: bytes) -> Floats:
    return np.frombuffer(pcm, "<i2").astype(np.float32) / np.float32(32768)


def open_session(graph: Path, threads: int, convolves: bool = False) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    levels = onnxruntime.GraphOptimizationLevel
    # The last level lays out two-dimensional convolutions for this CPU.
    options.graph_optimization_level = levels.ORT_ENABLE_ALL if convolves else levels.ORT_ENABLE_EXTENDED
    # Shapes differ from run to run, so a plan for each would only pile up.
    options.enable_mem_pattern = False
    options.log_severity_level = 4
    # Otherwise the encoder's idle threads spin on the cores that the decoder needs.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


class Graph:
    """A graph whose run can be interrupted."""

    def __init__(self, path: Path, threads: int, convolves: bool = False) -> None:
        self._session = open_session(path, threads, convolves)
        self._outputs = [output.name for output in self._session.get_outputs()]

    def run(self, inputs: Tensors, interrupt: Interrupt) -> Tensors:
        options = onnxruntime.RunOptions()
        interrupt.check(stop=lambda: setattr(options, "terminate", True))
        try:
            return dict(zip(self._outputs, self._session.run(None, inputs, options), strict=True))
        finally:
            interrupt.check()
