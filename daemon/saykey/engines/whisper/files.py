"""Reads what a model's files say of it, with no model library."""

import struct
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from saykey.engines.interfaces import ModelError, Source
from saykey.engines.model_files import read_json

# By name: numpy's type, the shape, and the offset in the file.
Index = dict[str, tuple[str, tuple[int, ...], int]]

WEIGHTS_FILE = "model.bin"
OLDER_TOKENIZER = ("vocab.json", "merges.txt", "added_tokens.json")
_BINARY_VERSION = 6
_HEAD_WIDTH = 64
# In the order of CTranslate2's DataType. numpy has no bfloat16, so its bits are read as uint16.
_DTYPES = ("<f4", "i1", "<i2", "<i4", "<f2", "<u2")


def read_config(checkpoint: Source) -> Any:
    config = read_json(checkpoint.get("config.json"))
    if (kind := config.get("model_type")) != "whisper":
        raise ModelError(
            f'{checkpoint.name} is not a Whisper model (its type is {kind}). Choose one such as "small".'
        )
    return config


def read_index(path: Path) -> Index:
    """The tensors of a CTranslate2 model.bin. Raises ValueError for a file that it doesn't understand."""
    index: Index = {}
    with path.open("rb") as file:
        try:
            if _number(file, "I") != _BINARY_VERSION or _string(file) != "WhisperSpec":
                raise ValueError(f"{path} is not a Whisper model in binary format {_BINARY_VERSION}")
            _number(file, "I")  # the revision of the spec
            for _ in range(_number(file, "I")):
                name = _string(file)
                shape = tuple(_number(file, "I") for _ in range(_number(file, "B")))
                dtype, size = _DTYPES[_number(file, "B")], _number(file, "I")
                index[name] = (dtype, shape, file.tell())
                file.seek(size, 1)
            for _ in range(_number(file, "I")):
                alias, name = _string(file), _string(file)
                index[alias] = index[name]
                if f"{name}_scale" in index:
                    index.setdefault(f"{alias}_scale", index[f"{name}_scale"])
        except (struct.error, LookupError) as error:
            raise ValueError(f"{path} is not laid out as expected") from error
    return index


def layers_of(index: Index, half: str) -> list[str]:
    names = (f"{half}/layer_{number}" for number in range(len(index)))
    return [name for name in names if f"{name}/ffn/linear_0/weight" in index]


def mel_bins(folder: Path) -> int:
    """By the first convolution's shape, since many models come without preprocessor_config.json."""
    with suppress(ValueError, LookupError):
        return read_index(folder / WEIGHTS_FILE)["encoder/conv1/weight"][1][1]
    settings = folder / "preprocessor_config.json"
    return int(read_json(settings).get("feature_size", 80)) if settings.is_file() else 80


def alignment_heads(listed: list[list[int]] | None, layers: int, heads: int) -> list[list[int]]:
    """The layer and number of each head whose attention follows the speech."""
    # A distilled model may still list its teacher's heads, in layers that it doesn't have.
    if not listed or any(layer >= layers or head >= heads for layer, head in listed):
        return [[layer, head] for layer in range(layers // 2, layers) for head in range(heads)]
    return listed


def can_align(folder: Path) -> bool:
    """Whether CTranslate2 can time its words. It crashes if the listed heads are wrong."""
    with suppress(ValueError, LookupError):
        index = read_index(folder / WEIGHTS_FILE)
        listed = read_json(folder / "config.json")["alignment_heads"]
        heads = index["decoder/layer_norm/gamma"][1][0] // _HEAD_WIDTH
        return alignment_heads(listed, len(layers_of(index, "decoder")), heads) is listed
    return False


def _number(file: BinaryIO, code: str) -> int:
    return int(struct.unpack(f"<{code}", file.read(struct.calcsize(code)))[0])


def _string(file: BinaryIO) -> str:
    # The size counts a closing zero byte. A size of 0 raises, so that a file full of zeros fails at once.
    size = _number(file, "H")
    return bytes(struct.unpack(f"{size - 1}sx", file.read(size))[0]).decode()
