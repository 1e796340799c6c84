"""The light half of Piper's family: names, downloads, folders and defaults."""

import json
import re
import subprocess
import sys

import pytest

from saykey.engines.interfaces import ModelError
from saykey.engines.manifest import MANIFEST, verify_model
from saykey.engines.piper.defaults import DEFAULT_VOICES
from saykey.engines.piper.family import FAMILY
from saykey.engines.registry import default_voice, family_named, voice_obstacle
from saykey.models.install import fetch_model
from saykey.models.store import find_model, installed_models
from saykey.settings.languages import LANGUAGES
from saykey.settings.schema import EngineSettings

NAME = "pt_PT-tugão-medium"


def config(**changes):
    usual = {"espeak": {"voice": "pt"}, "language": {"code": "pt_PT"}, "phoneme_id_map": {"a": [14]}}
    return json.dumps(usual | changes).encode()


def folder_with(tmp_path, files):
    (folder := tmp_path / "mine").mkdir()
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return folder


def fetch(folder):
    return fetch_model(str(folder), lambda *_: None, "voice")


def test_a_name_leads_to_its_folder_on_the_hub():
    assert FAMILY.repos_of(NAME) == ["rhasspy/piper-voices/pt/pt_PT/tugão/medium"]
    assert FAMILY.repos_of("ca_ES-upc_ona-x_low") == ["rhasspy/piper-voices/ca/ca_ES/upc_ona/x_low"]
    for other in ("medium", "en_US-amy", "en_US-../../x-low", "en_US-amy-medium\n", "me/en_US-amy-low"):
        assert not FAMILY.repos_of(other)


def test_a_voice_is_fetched_with_its_card_and_without_its_samples_or_neighbours(hub):
    files = {".onnx": b"graph", ".onnx.json": config(language={"code": "pt_BR"})}
    hub.repos["rhasspy/piper-voices"] = {
        **{f"pt/pt_BR/jeff/{q}/pt_BR-jeff-{q}{end}": files[end] for q in ("low", "high") for end in files},
        "pt/pt_BR/jeff/low/MODEL_CARD": b"CC0",
        "pt/pt_BR/jeff/low/samples/speaker_0.mp3": b"sound",
    }
    assert hub.fetch("pt_BR-jeff-low")[1] == ""
    verify_model(folder := find_model("pt_BR-jeff-low"), kind="voice")
    assert {file.name for file in folder.iterdir()} == {
        "voice.onnx",
        "voice.onnx.json",
        "MODEL_CARD",
        MANIFEST,
    }
    assert (list(installed_models("voice")), installed_models()) == (["pt_BR-jeff-low"], {})
    part = FAMILY.part("pt_BR-jeff-low", folder, EngineSettings())
    assert (part.host, part.lane, part.abilities.languages) == ("voice", "speaking", {"pt"})
    assert "holds no Piper voice" in hub.fetch("pt_BR-nobody-low")[1]


@pytest.mark.parametrize("stem", ["nora", "voice"])
def test_a_users_folder_is_a_voice_and_is_left_as_it_was(empty_store, tmp_path, stem):
    files = {f"{stem}.onnx": b"graph", f"{stem}.onnx.json": config(language={}, espeak={"voice": "nb"})}
    installed = fetch(folder := folder_with(tmp_path, files))
    assert {file.name: file.read_bytes() for file in folder.iterdir()} == files
    assert FAMILY.part(str(folder), installed, EngineSettings()).abilities.languages == {"no"}
    (folder / f"{stem}.onnx").write_bytes(b"trained further")
    assert (fetch(folder) / "voice.onnx").read_bytes() == b"trained further"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.onnx": b"x"}, "holds no Piper voice"),
        ({"voice.onnx": b"x"}, "voice.onnx.json is missing"),
        ({"a.onnx": b"x", "a.onnx.json": b"<html>"}, "a.onnx.json can't be read"),
        ({"a.onnx": b"x", "a.onnx.json": config(phoneme_type="pinyin")}, '"pinyin" phonemes'),
        ({f"{n}.onnx{end}": config() for n in "ab" for end in ("", ".json")}, "holds 2 voices"),
    ],
)
def test_a_folder_that_is_not_one_usable_voice_is_refused(empty_store, tmp_path, files, message):
    with pytest.raises(ModelError, match=re.escape(message)):
        fetch(folder := folder_with(tmp_path, files))
    assert {file.name for file in folder.iterdir()} == {*files} and not installed_models("voice")


def test_each_default_is_a_voice_for_a_language_that_saykey_knows():
    assert DEFAULT_VOICES.keys() <= LANGUAGES.keys()
    assert {family_named(default_voice(language)) for language in DEFAULT_VOICES} == {FAMILY}
    with pytest.raises(ModelError, match="no voice for Japanese"):
        default_voice("ja")


def test_the_extra_is_looked_for_and_not_imported(monkeypatch):
    script = "import sys, saykey.engines.registry as r; print(repr(r.voice_obstacle()), *sys.modules)"
    obstacle, *modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert obstacle == "''" and not {"piper", "numpy"} & {*modules}
    monkeypatch.setitem(sys.modules, "piper", None)
    assert "./installers/install.sh --voice" in voice_obstacle()
