"""Models and recordings for the tests."""

import json
import os
import re
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import soundfile

from saykey.models.store import store_path

REPOSITORY = Path(__file__).parents[2]
CLIPS = REPOSITORY / "tests/clips"
TEXTS = json.loads((CLIPS / "texts.json").read_text())
# Recorded people, where they are at hand: a folder with manifest.jsonl and audio/.
CORPUS = Path(os.environ.get("SAYKEY_CORPUS", REPOSITORY.parent / "shared/speech"))
SAYKEY = str(Path(sys.executable).with_name("saykey"))
RATE = 16_000

_KEPT = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "saykey-tests"
# Kept between runs, apart from the user's own.
STORE = {"XDG_DATA_HOME": str(_KEPT / "data"), "XDG_CACHE_HOME": str(_KEPT / "cache")}
_REAL_ENVIRONMENT = dict(os.environ)


@cache
def install_model(name):
    folder = Path(STORE["XDG_DATA_HOME"]) / "saykey/models" / store_path(name).name
    if not folder.is_dir():
        fetch = "import sys; from saykey.models.install import fetch_model as f; f(sys.argv[1], lambda *_: 0)"
        environment = _REAL_ENVIRONMENT | {"XDG_DATA_HOME": STORE["XDG_DATA_HOME"]}
        subprocess.run([sys.executable, "-c", fetch, name], env=environment, check=True)
    return folder


def clip(name):
    return soundfile.read(CLIPS / f"{name}.flac", dtype="float32")[0]


def silence(seconds):
    return np.zeros(round(seconds * RATE), np.float32)


def hiss(seconds, dbfs=-60):
    noise = np.random.default_rng(0).standard_normal(round(seconds * RATE))
    return (noise * 10 ** (dbfs / 20)).astype(np.float32)


def sound(*parts):
    """Clips by name, pauses in seconds, and arrays, one after another."""
    made = [clip(p) if isinstance(p, str) else p if isinstance(p, np.ndarray) else silence(p) for p in parts]
    return np.concatenate(made)


def pcm(audio):
    return np.clip(np.rint(audio * 32768), -32768, 32767).astype("<i2").tobytes()


def words(text):
    return re.findall(r"\w+", text.casefold())


def said(*names):
    return [word for name in names for word in words(TEXTS[name])]
