"""The store and its downloads, against a stand-in hub on the loopback."""

import os
import resource
import shutil
import signal
import socket
import threading
from pathlib import Path

import ctranslate2
import pytest
from huggingface_hub import hf_hub_download

from saykey.engines.interfaces import ModelError
from saykey.engines.manifest import MANIFEST, verify_model
from saykey.models import store
from saykey.models.download import fetch_model
from tests.rig.hub import CHECKPOINT, READY, READY_FILES, Hub


@pytest.fixture(autouse=True)
def empty_store(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))


@pytest.fixture
def hub():
    with Hub() as hub:
        threading.Thread(target=hub.serve_forever, args=(0.02,)).start()
        yield hub
        hub.may_send.set()
        for process in hub.processes:
            process.kill()
            process.wait()
        hub.shutdown()


@pytest.fixture(scope="module")
def checkpoint():
    names = ("config.json", "generation_config.json", "tokenizer.json", "model.safetensors")
    return {name: Path(hf_hub_download(CHECKPOINT, name)) for name in names}


def leftovers():
    """The store's folders and files, but for locks and empty staging folders."""
    root = store.store_dir()
    staged = [path for path in root.glob(".staging/*/**/*") if path.is_file()]
    return [path.name for path in (*root.iterdir(), *staged) if path.name not in (".staging", ".lock")]


@pytest.mark.parametrize("name", ["Small", "openai/whisper-small", "Systran/faster-whisper-small"])
def test_a_size_serves_its_repos(name):
    assert store.canonical_name(name) == "small"


def test_a_ready_repo_is_taken_as_it_is_and_only_once(hub, tmp_path):
    total = sum(map(len, READY_FILES.values()))
    progress, error = hub.fetch()
    assert (progress[-1], error) == (f"downloading {total} {total}", "")
    path = store.find_model(READY)
    assert {name: (path / name).read_bytes() for name in READY_FILES} == READY_FILES
    assert [model.name for model in store.installed_models()] == ["tiny"]
    assert not (tmp_path / "hf").exists()
    assert all(READY in address for _, address in hub.requests)
    hub.requests.clear()
    assert (hub.fetch(), hub.requests) == (([], ""), [])
    store.remove_model("tiny")
    assert (store.find_model("tiny"), leftovers()) == (None, [])


def test_a_refused_ready_repo_falls_back_to_converting(hub, checkpoint):
    hub.repos = {CHECKPOINT: {name: path.read_bytes() for name, path in checkpoint.items()}}
    progress, error = hub.fetch()
    assert ({line.split()[0] for line in progress}, error) == ({"downloading", "converting"}, "")
    assert ctranslate2.models.Whisper(str(store.find_model("tiny"))).is_multilingual
    assert leftovers() == ["tiny"]


def test_a_copy_in_the_hubs_cache_needs_no_network(hub, checkpoint, tmp_path):
    cached = tmp_path / "hf/hub/models--openai--whisper-tiny"
    (cached / "refs").mkdir(parents=True)
    (cached / "refs/main").write_text("a" * 40)
    (cached / "snapshots").mkdir()
    (cached / "snapshots" / ("a" * 40)).symlink_to(checkpoint["config.json"].parent)
    assert (hub.fetch()[1], hub.requests, leftovers()) == ("", [], ["tiny"])


def test_damage_is_named_and_mended(hub):
    hub.fetch()
    path = store.find_model("tiny")
    (path / "vocabulary.txt").write_text("ward")
    verify_model(path, quick=True)
    with pytest.raises(ModelError, match=r"vocabulary\.txt has changed.*`saykey models download tiny`"):
        verify_model(path)
    (path / "config.json").write_text("")
    with pytest.raises(ModelError, match=r"config\.json has 0 bytes"):
        verify_model(path, quick=True)
    (path / MANIFEST).unlink()
    with pytest.raises(ModelError, match="download tiny"):
        verify_model(path, quick=True)
    hub.fetch()
    assert (path / "vocabulary.txt").read_text() == "word"


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_download_installs_nothing_and_the_next_one_works(hub, interruption):
    hub.may_send.clear()
    process = hub.start()
    assert hub.sending.wait(60)
    process.send_signal(interruption)
    process.communicate()
    assert (store.find_model("tiny"), store.installed_models()) == (None, [])
    hub.may_send.set()
    assert (hub.fetch()[1], leftovers()) == ("", ["tiny"])


def test_two_at_once_download_once(hub):
    hub.may_send.clear()
    first = hub.start()
    assert hub.sending.wait(60)
    second = hub.start()
    assert second.stdout.readline() == "waiting 0 0\n"
    hub.may_send.set()
    assert (first.communicate()[1], second.communicate()) == ("", ("", ""))
    assert leftovers() == ["tiny"]


def test_a_model_too_large_for_the_disk_is_refused_beforehand(hub):
    hub.claimed_size = shutil.disk_usage(store.store_dir().parents[1]).total
    assert "MB free" in hub.fetch()[1]
    assert (hub.sending.is_set(), leftovers()) == (False, [])


def test_a_write_that_fails_half_way_leaves_nothing(hub):
    hub.may_send.clear()
    process = hub.start()
    assert hub.sending.wait(60)
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (1000, 1000))
    hub.may_send.set()
    assert process.communicate()[1].startswith('Can\'t install "tiny"')
    assert leftovers() == []


def test_a_file_that_arrives_damaged_is_not_installed(hub):
    hub.claimed_hash = "0" * 64
    assert "arrived damaged" in hub.fetch()[1]
    assert leftovers() == []


def test_an_unknown_repo_or_no_network_is_one_line(hub):
    (line,) = hub.fetch("nobody/nothing")[1].splitlines()
    assert "has no model nobody/nothing" in line
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        (line,) = hub.fetch(port=not_listening.getsockname()[1])[1].splitlines()
    assert "Check the network" in line


def test_a_ctranslate2_folder_is_used_in_place_and_never_removed(tmp_path):
    folder = tmp_path / "mine"
    folder.mkdir()
    for name, data in READY_FILES.items():
        (folder / name).write_bytes(data)
    assert fetch_model(str(folder), print) == store.find_model(str(folder)) == folder
    with pytest.raises(ModelError, match="your own folder"):
        store.remove_model(str(folder))
    assert {path.name for path in folder.iterdir()} == set(READY_FILES)


def test_a_checkpoint_folder_is_converted_into_the_store_until_it_changes(tmp_path, checkpoint):
    folder = tmp_path / "mine"
    folder.mkdir()
    for name, path in checkpoint.items():
        shutil.copyfile(path, folder / name)
    path = fetch_model(str(folder), lambda *progress: None)
    assert (path.parent, store.find_model(str(folder))) == (store.store_dir(), path)
    os.utime(folder / "model.safetensors", (0, 0))
    assert store.find_model(str(folder)) is None


@pytest.mark.parametrize("name", ["", ".", "..", "../..", "base"])
def test_removing_what_is_not_installed_removes_nothing(name):
    (store.store_dir() / "tiny").mkdir(parents=True)
    with pytest.raises(ModelError, match="not installed"):
        store.remove_model(name)
    assert leftovers() == ["tiny"]
