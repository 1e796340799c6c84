import re
import resource
import threading
import tomllib

import pytest

from saykey.app.config import load_settings, save_setting
from saykey.events import Events
from saykey.models.names import parse_model
from saykey.settings.hotkey import Hotkey
from saykey.settings.live import LiveConfig
from saykey.settings.problems import SettingsError
from saykey.settings.saving import dump_settings, ensure_config, example_config
from saykey.settings.schema import NEVER, Settings


@pytest.fixture
def path(tmp_path):
    return tmp_path / "config.toml"


def test_the_example_shows_every_key_at_its_default_and_sets_none():
    defaults = tomllib.loads(dump_settings(Settings()))
    assert tomllib.loads(re.sub(r"(?m)^# (\w+ = )", r"\1", example_config())) == defaults
    assert not any(tomllib.loads(example_config()).values())


def test_the_example_is_written_only_where_there_is_no_file(tmp_path):
    path = tmp_path / "new" / "config.toml"
    ensure_config(path)
    assert path.read_text() == example_config()
    path.write_text("# mine")
    ensure_config(path)
    assert path.read_text() == "# mine"


@pytest.mark.parametrize("start", [None, "", "[hotkey]\nmode = 'hold'", "hotkey = { mode = 'hold' }\n"])
def test_typed_text_and_python_values_are_saved_and_dumped_faithfully(path, start):
    if start is not None:
        path.write_text(start)
    changes = {
        "engine.device": "CPU",
        "audio.device": 'My "USB" mic',
        "language": '["en", "French"]',
        "model": "Base",
        "hotkey.key": Hotkey("f9", ("ctrl",)),
        "sleep.deep_s": NEVER,
        "limits.threads": "2",
    }
    for key, value in changes.items():
        save_setting(path, key, value)
    saved = load_settings(path)
    assert (saved.engine.device, saved.audio.device, saved.model) == ("cpu", 'My "USB" mic', "base")
    assert (saved.language, str(saved.hotkey.key)) == (("en", "fr"), "ctrl+f9")
    assert (saved.sleep.deep_s, saved.limits.threads) == (NEVER, 2)
    path.write_text(dump_settings(saved))
    assert load_settings(path) == saved


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_saving_changes_the_value_and_nothing_else(path, tmp_path, encoding):
    real, text = tmp_path / "dotfile.toml", '# café\r\nModel = "tiny"  # fast\r\n\r\n[sleep]\r\n# none\r\n'
    real.write_bytes(text.encode(encoding))
    real.chmod(0o640)
    path.symlink_to(real)
    save_setting(path, "model", "small")
    assert path.is_symlink()
    assert real.read_bytes() == text.replace("tiny", "small").encode(encoding)
    assert real.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [("language", "frenh", "french"), ("hotkey", "f9", "hotkey.key"), ("sleep.deep", "5", "deep_s")],
)
def test_a_bad_setting_is_not_saved(path, key, value, message):
    with pytest.raises(SettingsError, match=message):
        save_setting(path, key, value)
    assert not path.exists()


def test_a_write_that_fails_half_way_loses_nothing(path):
    ensure_config(path)
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, before[1]))
    try:
        with pytest.raises(SettingsError, match="The file is as it was"):
            save_setting(path, "model", "small")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert path.read_text() == example_config()
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(("key", "value"), [("hotkey.key", "F9"), ("hotkey.translate_key", "Alt + D")])
def test_one_key_is_never_saved_for_both_hotkeys(path, key, value):
    path.write_text(text := '[Hotkey]\nkey = "alt+d"\nTranslate-Key = "f9"\n')
    with pytest.raises(SettingsError, match=r"line 3: hotkey.translate_key is the same as hotkey.key"):
        save_setting(path, key, value)
    assert path.read_text() == text


def test_a_file_with_several_mistakes_can_be_mended_one_at_a_time(path):
    path.write_text('task = "x"\n[hotkey]\nkey = "f9"\ntranslate_key = "f9"\nmode = "x"\n')
    for key, value in {"hotkey.mode": "hold", "hotkey.key": "f8", "task": "translate"}.items():
        save_setting(path, key, value)
    assert load_settings(path).task == "translate"


async def test_an_edit_is_read_off_the_loop_and_applied_on_it(path, monkeypatch):
    path.write_text("")
    config, threads = LiveConfig(path, {}, parse_model), {}
    loads = tomllib.loads

    def parse(text):
        threads["read"] = threading.current_thread()
        return loads(text)

    monkeypatch.setattr(tomllib, "loads", parse)
    path.write_text('task = "translate"')
    with config.in_force(lambda _: threads.update(applied=threading.current_thread())):
        await config.follow_edit(Events())
    assert threads["applied"] is threading.current_thread() is not threads["read"]
    assert config.settings.task == "translate"
