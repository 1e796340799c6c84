"""Reads the tensors that `torch.save` wrote, without torch, and without running the file's code."""

import math
import pickle
import zipfile
from collections import OrderedDict
from pathlib import Path
from typing import IO, Any, NamedTuple

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from saykey.engines.interfaces import ModelError

_LEGACY_MAGIC = 0x1950A86A20F9469CFC6C
_DTYPES = {
    "DoubleStorage": np.float64,
    "FloatStorage": np.float32,
    "HalfStorage": np.float16,
    "BFloat16Storage": ml_dtypes.bfloat16,
    "LongStorage": np.int64,
}


class _Storage(NamedTuple):
    key: str
    dtype: np.dtype[Any]
    length: int


class _Tensor(NamedTuple):
    storage: _Storage
    # These count elements.
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]


class _Unpickler(pickle.Unpickler):
    """A pickle can call only what `find_class` hands it. Here that describes tensors, and does no more."""

    def __init__(self, stream: IO[bytes], path: Path) -> None:
        super().__init__(stream)
        self._path = path
        self.storages: dict[str, _Storage] = {}

    def find_class(self, module: str, name: str) -> Any:
        match module, name:
            case "collections", "OrderedDict":
                return OrderedDict
            case "torch._utils", "_rebuild_tensor_v2":
                return lambda *fields: _Tensor(*fields[:4])
            case "torch._utils", "_rebuild_parameter":
                return lambda tensor, *_: tensor
            case "torch", _ if name in _DTYPES:
                return name
        raise ModelError(
            f"{self._path} holds more than plain weights ({f'{module}.{name}'[:80]!r}), so Saykey won't load "
            "it. Use a copy of the model that has model.safetensors."
        )

    def persistent_load(self, saved: Any) -> _Storage:
        _, kind, key, _device, length, *_ = saved
        return self.storages.setdefault(key, _Storage(key, np.dtype(_DTYPES[kind]), length))


class TorchFile:
    """Reads torch's zip format, and the one from before torch 1.6."""

    def __init__(self, path: Path) -> None:
        self._path = path
        # Of each storage: its name in the zip, or its offset in the file.
        self._places: dict[str, str | int] = {}
        with path.open("rb") as file:
            is_zip = file.read(2) == b"PK"
            file.seek(0)
            try:
                saved = self._index_zip(file) if is_zip else self._index_legacy(file)
                self.tensors = {str(name): each for name, each in saved.items() if isinstance(each, _Tensor)}
            except ModelError:
                raise
            except Exception:  # A broken pickle can raise anything.
                raise self._damaged() from None

    def read(self, name: str) -> NDArray[Any]:
        storage, offset, shape, strides = self.tensors[name]
        try:
            # Anything else that passed for a storage could have numpy read the bytes as pointers.
            if type(storage) is not _Storage or math.prod(shape) > storage.length:
                raise ValueError
            size = storage.dtype.itemsize
            # numpy refuses a view that reaches outside the bytes.
            steps = [stride * size for stride in strides]
            return np.ndarray(shape, storage.dtype, self._bytes_of(storage), offset * size, steps).copy()
        except (ValueError, TypeError, AttributeError, KeyError, zipfile.BadZipFile):
            raise self._damaged() from None

    def _index_zip(self, file: IO[bytes]) -> Any:
        with zipfile.ZipFile(file) as archive:
            folder = archive.namelist()[0].partition("/")[0]
            unpickler = _Unpickler(archive.open(f"{folder}/data.pkl"), self._path)
            saved = unpickler.load()
        self._places = {key: f"{folder}/data/{key}" for key in unpickler.storages}
        return saved

    def _index_legacy(self, file: IO[bytes]) -> Any:
        """Five pickles, then each storage after its length in 8 bytes."""
        magic, _version, _system = (_Unpickler(file, self._path).load() for _ in range(3))
        unpickler = _Unpickler(file, self._path)
        saved, order = unpickler.load(), _Unpickler(file, self._path).load()
        end = file.tell()
        for storage in map(unpickler.storages.__getitem__, order):
            self._places[storage.key] = end + 8
            end += 8 + storage.length * storage.dtype.itemsize
        if magic != _LEGACY_MAGIC or end > self._path.stat().st_size:
            raise self._damaged()
        return saved

    def _bytes_of(self, storage: _Storage) -> bytes:
        if isinstance(place := self._places[storage.key], str):
            with zipfile.ZipFile(self._path) as archive:
                return archive.read(place)
        with self._path.open("rb") as file:
            file.seek(place)
            return file.read(storage.length * storage.dtype.itemsize)

    def _damaged(self) -> ModelError:
        return ModelError(f"{self._path} is damaged or cut short. Download or copy it again.")
