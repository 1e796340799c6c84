"""Reads the tensors of a CTranslate2 model.bin, so that both engines run the very same weights."""

import math
import struct
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from saykey.engines.arrays import Floats

_BINARY_VERSION = 6
# In the order of CTranslate2's DataType. numpy has no bfloat16, so its bits are read as uint16.
_DTYPES = ("<f4", "i1", "<i2", "<i4", "<f2", "<u2")


class Weights:
    """Raises ValueError for a file that it doesn't understand."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._tensors: dict[str, tuple[str, tuple[int, ...], int]] = {}
        with path.open("rb") as file:
            try:
                self._read_index(file)
            except (struct.error, IndexError, KeyError) as error:
                raise ValueError(f"{path} is not laid out as expected") from error

    def _read_index(self, file: BinaryIO) -> None:
        if _number(file, "I") != _BINARY_VERSION or _string(file) != "WhisperSpec":
            raise ValueError(f"{self._path} is not a Whisper model in binary format {_BINARY_VERSION}")
        _number(file, "I")  # the revision of the spec
        for _ in range(_number(file, "I")):
            name = _string(file)
            shape = tuple(_number(file, "I") for _ in range(_number(file, "B")))
            dtype, size = _DTYPES[_number(file, "B")], _number(file, "I")
            self._tensors[name] = (dtype, shape, file.tell())
            file.seek(size, 1)
        for _ in range(_number(file, "I")):
            alias, name = _string(file), _string(file)
            self._tensors[alias] = self._tensors[name]
            if f"{name}_scale" in self._tensors:
                self._tensors.setdefault(f"{alias}_scale", self._tensors[f"{name}_scale"])

    def layers(self, half: str) -> list[str]:
        names = (f"{half}/layer_{number}" for number in range(len(self._tensors)))
        return [name for name in names if f"{name}/ffn/linear_0/weight" in self._tensors]

    def raw(self, name: str) -> NDArray[Any]:
        if name not in self._tensors:
            raise ValueError(f"{self._path} has no tensor {name}")
        dtype, shape, offset = self._tensors[name]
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
        """A matrix in int8, and what one step is worth in each row."""
        if (tensor := self.raw(name)).dtype == np.int8:
            return tensor, np.reciprocal(self.floats(f"{name}_scale"))
        values = self.floats(name)
        steps = np.maximum(np.abs(values).max(axis=1), np.float32(1e-30)) / np.float32(127)
        return np.rint(values / steps[:, None]).astype(np.int8), steps


def _number(file: BinaryIO, code: str) -> int:
    return int(struct.unpack(f"<{code}", file.read(struct.calcsize(code)))[0])


def _string(file: BinaryIO) -> str:
    return file.read(_number(file, "H"))[:-1].decode()
