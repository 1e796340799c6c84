"""What the release stored opens whole."""

import hashlib
import json
import shutil
import time
import tomllib
from pathlib import Path

import pytest

from tests.release.surface import a_user
from tests.rig.daemon import Saykey
from tests.rig.desktop import Desktop
from tests.rig.speech import CLIPS, install_model, pcm, said, sound, words

STORED = Path(__file__).with_name("stored")
PRINTED = json.loads((STORED / "printed.json").read_text())


@pytest.fixture
def saykey():
    with Desktop() as desktop:
        saykey = Saykey(desktop)
        saykey.env["HF_HUB_OFFLINE"] = "1"
        yield saykey


def without_additions(now, then):
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: without_additions(now[key], then[key]) for key in now if key in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(without_additions, now, then))
    return now


@pytest.mark.parametrize("file", sorted(STORED.glob("config-*.toml")), ids=lambda file: file.stem)
def test_a_config_that_sets_every_key(saykey, file):
    shown = tomllib.loads(saykey.cli("config", "show", "--config", file).stdout)
    assert without_additions(shown, PRINTED["config"]) == PRINTED["config"]


@pytest.mark.parametrize("stored", sorted(STORED.glob("models/*/*.json")), ids=lambda file: file.parent.name)
def test_a_model_folder(saykey, stored):
    folder = saykey.with_own_store() / stored.parent.name
    shutil.copytree(install_model("tiny"), folder, ignore=shutil.ignore_patterns(stored.name))
    manifest = json.loads(stored.read_text())
    # The weights at hand may be a download or a conversion.
    manifest["files"] = {
        file.name: manifest["files"]["model.bin"]
        | {"bytes": file.stat().st_size, "sha256": hashlib.sha256(file.read_bytes()).hexdigest()}
        for file in folder.iterdir()
    }
    (folder / stored.name).write_text(json.dumps(manifest, indent=2))
    saykey.configure(f'model = "{manifest["name"]}"\nengine.window = "full"')
    [listed] = [line.split() for line in saykey.cli("models", "list").stdout.splitlines() if "MB" in line]
    assert listed[:2] == ["*", manifest["name"]]
    assert words(saykey.cli("transcribe", CLIPS / "report.flac").stdout) == said("report")
    (folder / "config.json").write_text("{}")
    assert "damaged" in saykey.cli("transcribe", CLIPS / "report.flac", check=False).stderr


@pytest.mark.parametrize("daemon", [False, True])
def test_a_history(saykey, daemon):
    shutil.copy(STORED / "history.sqlite", saykey.with_own_store("tiny").parent)
    saykey.configure('model = "tiny"\nhistory = { save = true, keep_days = 36500 }')
    if daemon:
        saykey.start("--no-desktop", model=None, settled=False)
    printed = list(map(json.loads, saykey.cli("history", "--json").stdout.splitlines()))
    assert without_additions(printed, PRINTED["history"]) == PRINTED["history"]


def test_the_audio_that_a_killed_daemon_left():
    with a_user() as user:
        for folder in ("saykey", "saykey/unheard"):
            (user.desktop.runtime / folder).mkdir(mode=0o700)
        left = user.desktop.runtime / f"saykey/unheard/{time.time_ns():020}.pcm"
        left.write_bytes(pcm(sound(0.2, "report", 1.2, "window")))
        user.saykey.start(model="tiny")
        assert user.last() == said("report", "window")
        user.sees_nothing_typed()
