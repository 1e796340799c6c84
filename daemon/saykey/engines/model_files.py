"""Reads a model's JSON files and finds its weights, with no model library."""

from pathlib import Path
from typing import Any

import msgspec

from saykey.engines.interfaces import ModelError, Source

SHARD_INDEX = "model.safetensors.index.json"


class _Shards(msgspec.Struct):
    weight_map: dict[str, str] = {}


def read_json(path: Path, kind: Any = dict) -> Any:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except FileNotFoundError:
        raise ModelError(f"{path} is missing, so that folder is not a whole model.") from None
    except ValueError:
        raise ModelError(f"{path} is damaged. Download or copy it again.") from None


def safetensors_of(checkpoint: Source) -> list[str]:
    if "model.safetensors" in checkpoint.files:
        return ["model.safetensors"]
    shards = read_json(checkpoint.get(SHARD_INDEX), _Shards) if SHARD_INDEX in checkpoint.files else _Shards()
    # Only the last part of each name: a repo must not choose where files are written.
    return sorted({Path(name).name for name in shards.weight_map.values()})
