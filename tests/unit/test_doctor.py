import math
from array import array
from dataclasses import asdict
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from saykey.checks import Check
from saykey.cli.doctor import doctor
from saykey.doctor import examination
from saykey.doctor.microphone import level_dbfs
from saykey.resources.hardware import Hardware
from saykey.settings.schema import EngineSettings, Settings


def test_the_level_of_a_sine_at_a_tenth_of_full_scale():
    sine = array("h", (round(3276.8 * math.sin(math.tau * n / 32)) for n in range(512)))
    assert level_dbfs(sine.tobytes()) == pytest.approx(-23.0, abs=0.1)
    assert level_dbfs(bytes(1024)) == level_dbfs(b"") == -99


def test_asking_for_cuda_with_no_gpu_is_a_warning():
    settings = Settings(engine=EngineSettings(device="cuda"))
    assert examination.check_gpu(settings, Hardware("cpu", 4, 4, 16_000)).result == "warning"


@pytest.mark.parametrize("flags", ["--json", ""])
def test_a_latin_1_path_is_printed_as_utf_8(monkeypatch, flags):
    monkeypatch.setattr("saykey.cli.doctor.examine", lambda _: [Check("settings", "ok", "/caf\udce9")])
    assert "/caf\ufffd" in CliRunner().invoke(doctor, flags).stdout_bytes.decode()


def test_a_check_that_breaks_hides_no_other(monkeypatch, tmp_path):
    for variable in ("HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(variable, str(tmp_path))
    monkeypatch.setattr(examination.system, "backends", lambda *_: 1 / 0)
    monkeypatch.setattr(examination, "check_microphone", lambda *_: 1 / 0)
    checks = {check.name: check for check in examination.examine(print)}
    assert "ZeroDivisionError" in checks["microphone"].detail and checks["microphone"].result == "failed"
    assert "not installed" in checks["model"].detail


@pytest.mark.parametrize(
    ("own", "daemons", "shown"),
    [
        ("failed", "ok", "own"),
        ("failed", "warning", "own"),
        ("failed", "failed", "daemon's"),
        ("warning", "ok", "daemon's"),
        ("ok", "failed", "daemon's"),
    ],
)
def test_the_daemons_word_counts_unless_it_would_hide_a_failure(monkeypatch, own, daemons, shown):
    async def check_desktop(*_):
        return [Check("hotkey", own, "own"), Check("tray", "ok", "own")]

    monkeypatch.setattr(examination.system, "backends", lambda: SimpleNamespace(check_desktop=check_desktop))
    known = [Check("accessibility", "ok", "daemon's"), Check("hotkey", daemons, "daemon's")]
    checks = examination.check_desktop(Settings(), {"checks": [asdict(each) for each in known]})
    assert [(each.name, each.detail) for each in checks] == [
        ("hotkey", shown),
        ("tray", "own"),
        ("accessibility", "daemon's"),
    ]
