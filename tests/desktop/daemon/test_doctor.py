"""`saykey doctor` on a real desktop, whole and broken."""

import json
import os
import pty
import re
import shlex
import shutil
from contextlib import suppress

from tests.rig.desktop import Desktop
from tests.rig.speech import SAYKEY, install_model


def examined(desktop, env=None):
    done = desktop.run(SAYKEY, "doctor", "--json", env=env, check=False)
    assert "Traceback" not in done.stderr
    report = json.loads(done.stdout)
    assert done.returncode == (0 if report["ok"] else 1)
    return report["ok"], {check["name"]: check for check in report["checks"]}


def test_a_working_desktop_passes_and_the_report_has_nothing_that_was_dictated(user):
    user.saykey.start()
    user.saykey.cli("service", "install")
    user.dictates("report")
    user.sees("report")
    user.starts_saying(*["garden"] * 60)
    ok, checks = examined(user.desktop, user.saykey.env)
    assert ok, checks
    passed = {name for name, check in checks.items() if check["result"] == "ok"}
    assert passed >= {"settings", "desktop", "microphone", "model", "gpu", "service", "daemon"}
    assert {"hotkey", "typist", "clipboard", "tray"} <= set(checks)
    assert not re.search(f"report|garden|{user.desktop.home}", json.dumps(checks), re.IGNORECASE)


def test_with_nothing_in_place_every_failure_has_its_fix():
    with Desktop() as desktop:
        (desktop.home / ".config/saykey").mkdir(parents=True)
        (desktop.home / ".config/saykey/config.toml").write_text("\nlanguage = 'frenh'")
        ok, checks = examined(desktop)
    failed = {name for name, check in checks.items() if check["result"] == "failed"}
    assert not ok and failed >= {"settings", "desktop", "microphone", "model"}
    assert [name for name, check in checks.items() if check["result"] != "ok" and not check["fix"]] == []
    assert "line 2" in checks["settings"]["detail"]
    assert checks["model"]["fix"].startswith("saykey models download ")


def test_a_muted_microphone_fails_and_its_fix_brings_a_live_level(user):
    user.desktop.run("pactl", "set-source-mute", "mic.monitor", "1")
    microphone = examined(user.desktop)[1]["microphone"]
    assert microphone["result"] == "failed"
    user.desktop.run(*shlex.split(microphone["fix"]))

    user.starts_saying(*["garden"] * 60)
    terminal, its_end = pty.openpty()
    user.desktop.spawn(SAYKEY, "doctor", stdout=its_end, stderr=its_end)
    os.close(its_end)
    shown = b""
    with suppress(OSError):
        while b"model" not in shown:
            shown += os.read(terminal, 4096)
    os.close(terminal)
    assert len(set(re.findall(rb"\[(#*) *\]", shown))) > 3
    assert re.search(rb"ok\s+\S* +microphone +default, up to -\d+ dBFS", shown)


def test_a_damaged_model_is_found():
    with Desktop() as desktop:
        copy = shutil.copytree(install_model("tiny"), desktop.home / ".local/share/saykey/models/tiny")
        with (copy / "model.bin").open("r+b") as weights:
            weights.seek(1_000_000)
            weights.write(b"bit rot")
        model = examined(desktop)[1]["model"]
    assert (model["result"], model["fix"]) == ("failed", "saykey models download tiny")
    assert "damaged" in model["detail"]
