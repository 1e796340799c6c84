"""The standard repos hold float16 weights, where Saykey's own conversions hold int8."""

import subprocess
from functools import partialmethod
from pathlib import Path

import pytest
from ctranslate2.specs import WhisperSpec
from huggingface_hub import snapshot_download

from saykey.engines import layers
from saykey.engines.whisper import convert
from saykey.engines.whisper.files import read_index
from tests.rig.speech import CLIPS, SAYKEY, said, words


@pytest.fixture(scope="module")
def float16_model(tmp_path_factory):
    source = snapshot_download("openai/whisper-tiny", allow_patterns=["*.json", "model.safetensors"])
    folder = tmp_path_factory.mktemp("float16")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(layers, "quantise", lambda layer, weight: setattr(layer, "weight", weight))
        patch.setattr(WhisperSpec, "optimize", partialmethod(WhisperSpec.optimize, quantization="float16"))
        convert.convert_checkpoint(Path(source), folder, lambda done, total: None)
    assert {dtype for dtype, shape, _ in read_index(folder / "model.bin").values() if shape} == {"<f2"}
    return folder


@pytest.mark.parametrize(("window", "has_graphs"), [("auto", True), ("full", False)])
def test_both_engines_run_a_float16_model(float16_model, tmp_path, monkeypatch, window, has_graphs):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    (config := tmp_path / "config.toml").write_text(f'[engine]\nwindow = "{window}"\ndevice = "cpu"\n')
    command = [SAYKEY, "transcribe", "--config", config, "--model", float16_model, CLIPS / "report.flac"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (words(result.stdout), result.stderr) == (said("report"), "")
    assert any(tmp_path.rglob("encoder.onnx")) == has_graphs
