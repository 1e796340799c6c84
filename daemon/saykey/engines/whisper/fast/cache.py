"""Where the fast path keeps what it derives from a model. All of it can be made again."""

import os
import shutil
import zlib
from pathlib import Path

from saykey.settings.paths import cache_dir


def derived_dir(model: Path) -> Path:
    return cache_dir() / "fast" / f"{model.name[:40]}-{zlib.crc32(os.fsencode(model)):08x}"


def remove_derived(model: Path) -> None:
    shutil.rmtree(derived_dir(model), ignore_errors=True)
