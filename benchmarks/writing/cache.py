"""Keeps speech and answers between runs. After changing an engine, delete `finals` and `denoised`."""

import hashlib
from pathlib import Path

from tests.rig.speech import STORE

FOLDER = Path(STORE["XDG_CACHE_HOME"]) / "writing"


def kept(folder, key, make):
    """The bytes that `make` gave for this key, now or in an earlier run."""
    file = FOLDER / folder / hashlib.sha256(key).hexdigest()
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        # An interrupted run must not leave half a file.
        partial = file.with_suffix(".partial")
        partial.write_bytes(make())
        partial.replace(file)
    return file.read_bytes()
