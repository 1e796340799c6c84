"""The tiny translators that tools/make_tiny_translators.py made."""

import json
import shutil
from pathlib import Path

TINY = Path(__file__).parents[1] / "translators"
# By model: what Transformers and SentencePiece gave.
RECORDED = json.loads((TINY / "recorded.json").read_text(encoding="utf-8"))


def checkpoint(folder, model, weights="model.safetensors"):
    """A copy with only those weights, named as in a repo."""
    shutil.copytree(TINY / model, folder, ignore=shutil.ignore_patterns("*.bin", "*.safetensors"))
    shutil.copy(TINY / model / weights, folder / ("pytorch_model.bin" if ".bin" in weights else weights))
    return folder
