"""The tokenizer and vocabulary of a checkpoint."""

import json
import shutil
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from saykey.engines.interfaces import ModelError


def read_json(path: Path) -> dict[str, Any]:
    try:
        data = json.loads(path.read_bytes())
    except FileNotFoundError:
        raise ModelError(f"{path} is missing, so that folder is not a whole Whisper model.") from None
    except ValueError:
        data = None
    if not isinstance(data, dict):
        raise ModelError(f"{path} is damaged. Download or copy it again.")
    return data


def write_tokenizer(source: Path, target: Path) -> None:
    """Copy tokenizer.json, or build it from the older files, which are all that many fine-tunes have."""
    older = [source / name for name in ("vocab.json", "merges.txt", "added_tokens.json")]
    if (source / "tokenizer.json").is_file():
        shutil.copyfile(source / "tokenizer.json", target)
    elif all(file.is_file() for file in older):
        lines = older[1].read_text(encoding="utf-8").split("\n")
        merges = [line.partition(" ")[::2] for line in lines if line and not line.startswith("#version")]
        tokenizer = Tokenizer(models.BPE(read_json(older[0]), merges))
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        tokenizer.decoder = decoders.ByteLevel()
        added = read_json(older[2])
        tokenizer.add_special_tokens(["<|endoftext|>", *sorted(added, key=added.__getitem__)])
        target.write_text(tokenizer.to_str(), encoding="utf-8")
    else:
        raise ModelError(
            "This model has no tokenizer.json. Put its files in a folder, add the tokenizer.json "
            "of the Whisper model it was trained from, and name that folder."
        )


def vocabulary_of(tokenizer_file: Path, size: int) -> list[str]:
    tokenizer = read_json(tokenizer_file)
    ids = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    tokens = sorted(ids, key=ids.__getitem__)[:size]
    # Older tokenizers leave out the timestamps, which come last, one for every 20 ms.
    return tokens + [f"<|{step / 50:.2f}|>" for step in range(size - len(tokens))]
