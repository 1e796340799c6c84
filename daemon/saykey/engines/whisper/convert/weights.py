"""Tensors from a safetensors checkpoint, one at a time, so that a large model needs little memory."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from saykey.engines.interfaces import ModelError

# The safetensors library can't give bfloat16 to numpy, which has no such type.
_STORED_AS = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2"}
_MAX_HEADER_BYTES = 100_000_000


class Weights:
    def __init__(self, files: Iterable[Path], on_progress: Callable[[int, int], None]) -> None:
        self._places: dict[str, tuple[Path, int, int, str, list[int]]] = {}
        for file in files:
            self._index(file)
        self._on_progress = on_progress
        self._done = 0
        self.total_bytes = sum(size for _, _, size, _, _ in self._places.values())

    def __contains__(self, name: str) -> bool:
        return name in self._places

    def read(self, name: str) -> NDArray[np.float32]:
        if name not in self._places:
            raise ModelError(f"This is not a whole Whisper checkpoint: it has no tensor {name}.")
        file, offset, size, kind, shape = self._places[name]
        if kind not in _STORED_AS:
            raise ModelError(f"{file.name} is already quantised ({kind}). Use the unquantised checkpoint.")
        stored = np.dtype(_STORED_AS[kind])
        values = np.fromfile(file, stored, count=size // stored.itemsize, offset=offset).reshape(shape)
        self._done += size
        self._on_progress(min(self._done, self.total_bytes), self.total_bytes)
        if kind == "BF16":
            # A bfloat16 is the upper half of a float32.
            values = np.left_shift(values, 16, dtype=np.uint32).view(np.float32)
        return values.astype(np.float32, copy=False)

    def _index(self, file: Path) -> None:
        damaged = ModelError(f"{file} is damaged or cut short. Download or copy it again.")
        with file.open("rb") as stream:
            header_size = int.from_bytes(stream.read(8), "little")
            if header_size > _MAX_HEADER_BYTES:
                raise damaged
            try:
                header = json.loads(stream.read(header_size))
            except ValueError:
                raise damaged from None
        header.pop("__metadata__", None)
        start, file_size = 8 + header_size, file.stat().st_size
        for name, entry in header.items():
            begin, end = entry["data_offsets"]
            if start + end > file_size:
                raise damaged
            place = (file, start + begin, end - begin, entry["dtype"], entry["shape"])
            self._places[name.removeprefix("model.")] = place
