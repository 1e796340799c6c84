"""Every dependency has a wheel, for each supported system and each Python that the package accepts."""

import os
import re
import subprocess
import sys
import tomllib

import pytest
from packaging.specifiers import SpecifierSet

from tests.rig.speech import REPOSITORY

PROJECT = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]
# With no upper bound, this has Pythons that don't exist yet, and they have no wheels.
PYTHONS = list(SpecifierSet(PROJECT["requires-python"]).filter(f"3.{minor}" for minor in range(30)))
WITH_CUDA = ("x86_64-manylinux_2_28", "x86_64-pc-windows-msvc")
INTEL_MAC = "x86_64-apple-darwin"
SYSTEMS = (*WITH_CUDA, "aarch64-manylinux_2_28", "aarch64-apple-darwin", INTEL_MAC)


def uv(*arguments, feed="", macos="14.0"):
    # With --python, uv neither looks for nor fetches the Python that it resolves for.
    command = ("uv", "--quiet", *arguments, "--python", sys.executable)
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": macos}
    return subprocess.run(
        command, input=feed, cwd=REPOSITORY, env=environment, capture_output=True, text=True
    )


def pins(done):
    assert done.returncode == 0, f"{' '.join(done.args)}\n{done.stderr}"
    return set(re.findall(r"^[\w.-]+==\S+", done.stdout, re.MULTILINE))


@pytest.fixture(scope="module", params=["from the lock", "afresh"])
def resolve(request, tmp_path_factory):
    """Gives the names of the packages that uv would install."""
    cache, tested = str(tmp_path_factory.mktemp("uv")), None
    if request.param == "from the lock":
        # As the installers use it.
        tested = uv("export", "--frozen", "--all-extras", "--no-dev", "--no-hashes", "--no-emit-project")

    def resolve(*options):
        command = (
            "pip",
            "compile",
            "pyproject.toml",
            "--all-extras",
            "--cache-dir",
            cache,
            "-c",
            "-",
            *options,
        )
        feed = tested.stdout if tested else ""
        # What this run has fetched already is usually enough, and is much faster.
        done = uv(*command, "--offline", feed=feed)
        chosen = pins(uv(*command, feed=feed) if done.returncode else done)
        assert not tested or chosen <= pins(tested)
        return {pin.partition("==")[0] for pin in chosen}

    return resolve


@pytest.mark.parametrize("system", SYSTEMS)
def test_nothing_has_to_be_compiled(resolve, system):
    options, pythons = ["--only-binary", ":all:", "--python-platform", system], PYTHONS
    if system == INTEL_MAC:
        # The limits that the docs state: text2num has no wheel there, and ONNX Runtime none after 3.13.
        options += ["--no-binary", "text2num"]
        pythons = list(SpecifierSet("<3.14").filter(PYTHONS))
    assert pythons
    for python in pythons:
        names = resolve(*options, "--python-version", python)
        assert {"onnxruntime", "piper-tts"} <= names
        assert ("nvidia-cublas-cu12" in names) == (system in WITH_CUDA)


@pytest.mark.parametrize("system", ["aarch64-apple-darwin", INTEL_MAC])
def test_macos_13_has_older_wheels_and_macos_12_none_for_onnx(system):
    command = ["pip", "compile", "pyproject.toml", "--python-platform", system, "--python-version", "3.12"]
    command += ["--only-binary", ":all:", *(["--no-binary", "text2num"] if system == INTEL_MAC else [])]
    assert pins(uv(*command, macos="13.0"))
    refused = uv(*command, macos="12.0")
    assert refused.returncode and re.search(r"\bonnx\b", refused.stderr), refused.stderr


def test_the_lock_names_only_the_public_registry():
    hosts = set(re.findall(r'"\w+://([^/"]+)', (REPOSITORY / "uv.lock").read_text()))
    assert hosts == {"pypi.org", "files.pythonhosted.org"}
