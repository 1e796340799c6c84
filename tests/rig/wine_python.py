"""Builds a Windows Python with the locked dependencies, and a Wine prefix. Both are kept between runs."""

import hashlib
import inspect
import os
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

from filelock import FileLock

from tests.rig.speech import REPOSITORY, STORE

KEPT = Path(STORE["XDG_CACHE_HOME"]).with_name("wine")
PYTHON = KEPT / "Python 3"
PREFIX = KEPT / "prefix"
WINE_ENVIRONMENT = {
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": "mscoree,mshtml=;winemenubuilder.exe,winedbg.exe=d",
}
# Newer builds need bcryptprimitives.dll, which Wine 8 lacks.
TOKENIZERS = "tokenizers==0.19.1"


def _run(*command, env=None, **options):
    done = subprocess.run(command, env=os.environ | (env or {}), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def _once(step, recipe, build):
    stamp, digest = KEPT / f"{step}.done", hashlib.sha256(recipe.encode()).hexdigest()
    if not stamp.exists() or stamp.read_text() != digest:
        build()
        stamp.write_text(digest)


def _install_python():
    shutil.rmtree(PYTHON, ignore_errors=True)
    options = ("-y", "-p", PYTHON, "--platform", "win-64", "--override-channels", "-c", "conda-forge")
    _run("micromamba", "create", *options, "python=3.11", env={"CONDA_OVERRIDE_WIN": "10"})


def _install_packages(requirements):
    site = PYTHON / "Lib/site-packages"
    options = ("--python-platform", "x86_64-pc-windows-msvc", "--python-version", "3.11", "--no-build")
    _run("uv", "pip", "install", "--target", site, *options, "--no-deps", "-r", "-", input=requirements)


def _make_prefix():
    shutil.rmtree(PREFIX, ignore_errors=True)
    env = WINE_ENVIRONMENT | {"WINEPREFIX": str(PREFIX), "DISPLAY": ""}
    _run("wine", "wineboot", "-i", env=env)
    _run("wine", "winecfg", "-v", "win10", env=env)
    # Wine's own C runtime lacks functions that numpy calls. Microsoft's comes with the Python.
    for program in ("python.exe", "pythonw.exe"):
        key = rf"HKCU\Software\Wine\AppDefaults\{program}\DllOverrides"
        _run("wine", "reg", "add", key, "/v", "ucrtbase", "/d", "native,builtin", env=env)
    _run("wineserver", "-w", env=env)


@cache
def build():
    KEPT.mkdir(parents=True, exist_ok=True)
    options = ("--frozen", "--no-dev", "--no-hashes", "--no-emit-project")
    requirements = _run("uv", "export", *options, cwd=REPOSITORY)
    requirements = re.sub(r"(?m)^tokenizers==\S+", TOKENIZERS, requirements)
    with FileLock(KEPT / "lock"):
        _once("python", "3.11", _install_python)
        _once("packages", requirements, lambda: _install_packages(requirements))
        _once("prefix", _run("wine", "--version") + inspect.getsource(_make_prefix), _make_prefix)
