import pytest

from saykey.app.config import live_config, load_settings
from saykey.control.editor import Editor
from saykey.desktop.interfaces import DesktopError
from saykey.errors import SaykeyError

FILE = """\
# mine
[text]
vocabulary = [
    "Ada",  # a colleague
    "Old",
    "Zed",  # an editor
]

[text.replacements]
# for work
"pie test" = "pytest"  # always wrong
"old one" = "gone"

# the end
[commit]
silence_s = 1.5  # I speak slowly
"""


@pytest.fixture
def config(tmp_path):
    (tmp_path / "config.toml").write_text(FILE)
    return live_config(tmp_path / "config.toml", {"language": "fr"})


def change(config, key, value):
    editor = Editor(config, str)
    editor.set(key, value, editor.view()["saved"][key])
    return editor.view()["saved"][key]


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("commit.silence_s", 2),
        ("text.vocabulary", ["Ada", "Zed", "New"]),
        ("text.replacements", {"pie test": "pytest", "dot.com": '"new"'}),
    ],
)
def test_a_save_keeps_every_comment(config, key, value):
    assert change(config, key, value) == value
    assert config.settings == load_settings(config.path, {"language": "fr"})
    for line in FILE.splitlines():
        assert line[line.find("#") :] in config.path.read_text() or "#" not in line


@pytest.mark.parametrize(("key", "empty"), [("text.vocabulary", []), ("text.replacements", {})])
def test_a_collection_can_be_emptied(config, key, empty):
    assert change(config, key, empty) == empty
    assert "# the end" in config.path.read_text()


@pytest.mark.parametrize(
    ("key", "old", "value"),
    [
        ("commit.silence_s", "1.5", 2),
        ("text.vocabulary", '"Old"', ["Ada"]),
        ("text.replacements", '"gone"', {}),
    ],
)
def test_an_edit_made_meanwhile_is_not_overwritten(config, key, old, value):
    editor = Editor(config, str)
    seen = editor.view()["saved"]
    config.path.write_text(edited := FILE.replace(old, '"3"'))
    with pytest.raises(SaykeyError, match="changed elsewhere"):
        editor.set(key, value, seen[key])
    assert config.path.read_text() == edited
    editor.set("sleep.deep_s", "never", seen["sleep.deep_s"])
    assert '"3"' in config.path.read_text()


def test_a_flag_is_shown_until_the_page_replaces_it(config):
    assert Editor(config, str).view()["values"]["language"] == "fr"
    assert change(config, "language", "German") == config.settings.language == "de"


async def test_a_hotkey_that_the_desktop_refuses_is_not_left_in_the_file(config):
    def refuse(_):
        raise DesktopError("Another program has that key.")

    stop_watching = config.watch(refuse, lambda: None)
    with pytest.raises(DesktopError):
        change(config, "hotkey.key", "f9")
    stop_watching()
    assert "f9" not in config.path.read_text()
