"""Where the fast path keeps what it derives from a model. All of it can be made again."""

import hashlib
import os
import shutil
from pathlib import Path

from saykey.settings.paths import cache_dir


def derived_dir(model: Path) -> Path:
    return cache_dir() / "fast" / hashlib.sha256(os.fsencode(model)).hexdigest()[:16]


def remove_derived(model: Path) -> None:
    shutil.rmtree(derived_dir(model), ignore_errors=True)
