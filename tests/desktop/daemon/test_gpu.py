"""The daemon beside a stand-in GPU that it can't use."""

import json
import shutil

import pytest

from saykey.engines.manifest import write_manifest
from tests.rig import nvidia
from tests.rig.hub import hub_with_real, serving
from tests.rig.speech import install_model
from tests.rig.voice import VOICE

# With one thread the CPU's model is base, which is quicker to fetch and to load than small.
AUTO = 'language = "en"\nlimits.threads = 1\nengine.budget_s = 0.1'


@pytest.fixture
def store(user):
    """It has no recogniser, and the hub has only base."""
    with serving(hub_with_real("base")) as hub:
        user.saykey.env["HF_ENDPOINT"] = f"http://127.0.0.1:{hub.server_port}"
        user.saykey.configure(AUTO)
        store = user.saykey.with_own_store(VOICE)
        user.saykey.cli("models", "skip")
        yield store


def test_without_cublas_the_cpus_model_is_fetched_and_doctor_says_why_even_once_that_is_mended(user, store):
    user.saykey.env |= nvidia.gpu(user.desktop.root / "gpu", cublas=False)
    assert user.saykey.cli("models", "download").stdout.startswith("base is ready")
    status = user.saykey.start(model=None).status()
    assert (status["profile"], status["error"]) == ("cpu base", None)
    assert "install.sh --cuda" in status["profile_reason"]
    assert "install.sh --cuda" in status["gpu_problem"]["fix"]

    nvidia.gpu(user.desktop.root / "gpu")
    checks = json.loads(user.saykey.cli("doctor", "--json", check=False).stdout)["checks"]
    [gpu] = [check for check in checks if check["name"] == "gpu"]
    assert gpu["result"] == "warning" and "libcublas" in gpu["detail"] and "saykey quit" in gpu["fix"]


def test_when_the_gpu_fails_at_load_auto_fetches_the_cpus_model_and_keeps_the_phrase(user, store):
    # Under turbo's name, and too slow for the budget, as turbo would be.
    ignored = shutil.ignore_patterns("saykey-manifest.json")
    turbo = shutil.copytree(install_model("small"), store / "large-v3-turbo", ignore=ignored)
    write_manifest(turbo, "large-v3-turbo", "whisper", "")
    user.saykey.env |= nvidia.gpu(user.desktop.root / "gpu")
    user.saykey.start(model=None, settled=False)
    user.saykey.cli("record", "start")
    user.saykey.wait_for(state="recording")
    user.says("report")
    user.saykey.cli("record", "stop")
    user.sees("report")
    assert "CUDA failed" in user.is_told("Using the CPU")
    status = user.saykey.wait_for(profile="cpu base", error=None, timeout=120)
    assert "the GPU is not used" in status["profile_reason"] and "CUDA failed" in status["profile_reason"]


def test_with_the_cpu_named_the_gpu_is_tried_only_once_that_setting_changes(user):
    tried = user.desktop.root / "tried"
    user.saykey.env |= nvidia.gpu(user.desktop.root / "gpu", cuda=nvidia.leaves(tried))
    user.saykey.start(settings='engine.device = "cpu"')
    assert "NVIDIA Test" in user.saykey.cli("doctor", check=False).stdout
    assert not tried.exists()
    user.saykey.cli("config", "set", "engine.device", "auto")
    # The stand-in passes the trial, and fails when the model is loaded on it.
    user.is_told("Using the CPU")
