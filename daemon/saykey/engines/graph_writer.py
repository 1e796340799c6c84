"""Writes an ONNX graph, an operation at a time. Values are known by their names."""

from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from saykey.engines.runtime import Floats

RUNTIME_OPS = "com.microsoft"
_PAGE = 65536  # The runtime maps tensors from the file only at offsets that every OS accepts.


def int8_rows(matrix: Floats, peak: int = 127) -> tuple[NDArray[np.int8], Floats]:
    """The matrix in int8, and for each row the scale that multiplies it back into floats."""
    scales = np.maximum(np.abs(matrix).max(axis=1), np.float32(1e-30)) / np.float32(peak)
    return np.rint(matrix / scales[:, None]).astype(np.int8), scales


class GraphWriter:
    def __init__(self, tensors: BinaryIO) -> None:
        """Large constants go to `tensors`, a file in the folder where the graph will be saved."""
        self._tensors = tensors
        self._graph = helper.make_graph([], "saykey", [], [])
        self._small: dict[tuple[object, ...], str] = {}

    def input(self, name: str, kind: int = TensorProto.FLOAT) -> str:
        self._graph.input.append(helper.make_tensor_value_info(name, kind, None))
        return name

    def output(self, name: str, value: str) -> None:
        self._graph.node.append(helper.make_node("Identity", [value], [name]))
        self._graph.output.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, None))

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"v{len(self._graph.node)}"
        self._graph.node.append(helper.make_node(kind, inputs, [name], **attributes))
        return name

    def split(self, value: str, count: int, axis: int) -> list[str]:
        names = [f"v{len(self._graph.node)}_{part}" for part in range(count)]
        self._graph.node.append(helper.make_node("Split", [value], names, axis=axis))
        return names

    def constant(self, value: NDArray[Any]) -> str:
        name = f"c{len(self._graph.initializer)}"
        if value.nbytes < _PAGE:
            known = self._small.setdefault((value.dtype, value.shape, value.tobytes()), name)
            if known == name:
                self._graph.initializer.append(numpy_helper.from_array(value, name))
            return known
        offset = self._tensors.seek(-self._tensors.tell() % _PAGE, 1)
        self._tensors.write(value.tobytes())
        tensor = self._graph.initializer.add(name=name, dims=value.shape, data_location=TensorProto.EXTERNAL)
        tensor.data_type = helper.np_dtype_to_tensor_dtype(value.dtype)
        place = {"location": Path(self._tensors.name).name, "offset": offset, "length": value.nbytes}
        for key, entry in place.items():
            tensor.external_data.add(key=key, value=str(entry))
        return name

    def ints(self, *values: int) -> str:
        return self.constant(np.array(values, np.int64))

    def scalar(self, value: float, dtype: str = "float32") -> str:
        return self.constant(np.array(value, dtype))

    def quantise(self, x: str) -> tuple[str, str]:
        """Row by row, as CTranslate2 does: with one scale for all, outliers would round the rest to 0."""
        peaks = self.op("Max", self.op("ReduceMax", self.op("Abs", x), axes=[1]), self.scalar(1e-12))
        unit = self.op("Div", x, peaks)
        return self.op("QuantizeLinear", unit, self.scalar(1 / 127), self.scalar(128, "uint8")), peaks

    def int8_product(self, quantised: tuple[str, str], matrix: NDArray[np.int8], scales: Floats) -> str:
        rows, peaks = quantised
        operands = (rows, self.constant(matrix.T), self.scalar(1 / 127), self.constant(scales))
        unit = self.op("MatMulIntegerToFloat", *operands, self.scalar(128, "uint8"), domain=RUNTIME_OPS)
        return self.op("Mul", unit, peaks)

    def save(self, path: Path) -> None:
        operator_sets = [helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME_OPS, 1)]
        onnx.save(helper.make_model(self._graph, opset_imports=operator_sets, ir_version=8), path)
