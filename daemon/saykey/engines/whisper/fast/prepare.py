"""Builds a model's graphs and its encoding of silence, once."""

import shutil
import zlib
from pathlib import Path

import msgspec
import numpy as np
from filelock import FileLock

from saykey.engines.engine import Interrupt
from saykey.engines.runtime import Graph
from saykey.engines.whisper.decoding import FULL_WINDOW
from saykey.engines.whisper.family import FAMILY
from saykey.engines.whisper.files import WEIGHTS_FILE
from saykey.engines.whisper.tokens import Features
from saykey.settings.files import rename

# Raise it whenever the graphs change.
_GRAPH_VERSION = 2
_INDEX = "index.json"


def prepared_graphs(model: Path, threads: int, features: Features, verify: bool) -> Path:
    weights = (model / WEIGHTS_FILE).stat()
    parent = FAMILY.derived_dir(model)
    folder = parent / f"{_GRAPH_VERSION}-{weights.st_size}-{weights.st_mtime_ns}"
    if _is_whole(folder, verify):
        return folder
    parent.mkdir(parents=True, exist_ok=True)
    with FileLock(parent / "lock"):
        if not _is_whole(folder, verify):
            for outdated in filter(Path.is_dir, parent.iterdir()):
                shutil.rmtree(outdated)
            # Not tempfile's folder: made by an administrator on Windows, that is closed to the user.
            draft = parent / "draft"
            try:
                rename(_build(model, draft, threads, features), folder)
            finally:
                shutil.rmtree(draft, ignore_errors=True)
    return folder


def _build(model: Path, target: Path, threads: int, features: Features) -> Path:
    # The onnx package is large, and no later load needs it.
    from saykey.engines.whisper.fast.graphs import write_graphs

    target.mkdir()
    width = write_graphs(model, target)
    inputs = {
        "mel": features.of(np.zeros(0, np.float32), FULL_WINDOW),
        "tail": np.zeros((0, width), np.float32),
    }
    silence = Graph(target / "encoder.onnx", threads).run(inputs, Interrupt())["encoded"]
    np.save(target / "silence.npy", silence)
    index = {file.name: (file.stat().st_size, _checksum(file)) for file in target.iterdir()}
    (target / _INDEX).write_bytes(msgspec.json.encode(index))
    return target


def _is_whole(folder: Path, verify: bool) -> bool:
    try:
        index = msgspec.json.decode((folder / _INDEX).read_bytes(), type=dict[str, tuple[int, int]])
        return all(
            (folder / name).stat().st_size == size and (not verify or _checksum(folder / name) == checksum)
            for name, (size, checksum) in index.items()
        )
    except (OSError, msgspec.DecodeError):
        return False


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum
