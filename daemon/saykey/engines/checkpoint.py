"""Reads a Transformers checkpoint without torch, for a family to convert."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from saykey.engines.interfaces import ModelError
from saykey.engines.runtime import Floats
from saykey.engines.torch_file import TorchFile

# numpy, and with it safetensors, knows bfloat16 only once ml_dtypes has been imported.
_FLOATS = {"F64": np.float64, "F32": np.float32, "F16": np.float16, "BF16": ml_dtypes.bfloat16}

_Readers = dict[str, Callable[[], NDArray[Any]]]


class Checkpoint:
    """Tensors are read one at a time, and not mapped, so that a large model needs little memory."""

    def __init__(self, files: Iterable[Path], on_progress: Callable[[int, int], None]) -> None:
        self._readers: _Readers = {}
        self._on_progress = on_progress
        self._done = self.total_bytes = 0
        for file in files:
            self.total_bytes += file.stat().st_size
            readers = _torch_readers(file) if file.suffix == ".bin" else _safetensors_readers(file)
            self._readers |= {key.removeprefix("model."): reader for key, reader in readers.items()}

    def __contains__(self, name: str) -> bool:
        return name in self._readers

    def read(self, name: str) -> Floats:
        if name not in self._readers:
            raise ModelError(f"This is not a whole checkpoint: it has no tensor {name}.")
        values = self._readers[name]()
        self._done += values.nbytes
        self._on_progress(min(self._done, self.total_bytes), self.total_bytes)
        return np.asarray(values, np.float32)


def _torch_readers(file: Path) -> _Readers:
    opened = TorchFile(file)
    return {key: partial(opened.read, key) for key in opened.tensors}


def _safetensors_readers(file: Path) -> _Readers:
    def read(key: str) -> Any:
        if (kind := opened.get_slice(key).get_dtype()) not in _FLOATS:
            raise ModelError(f"{file.name} is already quantised ({kind}). Use the unquantised checkpoint.")
        return opened.get_tensor(key)

    try:
        opened: Any = safe_open(file, "numpy", backend="pread")
    except SafetensorError:
        raise ModelError(f"{file} is damaged or cut short. Download or copy it again.") from None
    return {key: partial(read, key) for key in opened.offset_keys()}
