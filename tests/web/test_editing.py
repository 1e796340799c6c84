import pytest

from saykey.app.config import load_settings
from saykey.control.editor import Editor
from saykey.desktop.interfaces import DesktopError
from saykey.errors import SaykeyError
from saykey.models.names import parse_model
from saykey.settings.live import LiveConfig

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
    return LiveConfig(tmp_path / "config.toml", {"language": "fr"}, parse_model)


async def change(config, key, value):
    editor = Editor(config, str)
    await editor.set(key, value, (await editor.view())["saved"][key])
    return (await editor.view())["saved"][key]


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("commit.silence_s", 2),
        ("text.vocabulary", ["Ada", "Zed", "New"]),
        ("text.replacements", {"pie test": "pytest", "dot.com": '"new"'}),
    ],
)
async def test_a_save_keeps_every_comment(config, key, value):
    assert await change(config, key, value) == value
    assert config.settings == load_settings(config.path, {"language": "fr"})
    for line in FILE.splitlines():
        assert line[line.find("#") :] in config.path.read_text() or "#" not in line


@pytest.mark.parametrize(("key", "empty"), [("text.vocabulary", []), ("text.replacements", {})])
async def test_a_collection_can_be_emptied(config, key, empty):
    assert await change(config, key, empty) == empty
    assert "# the end" in config.path.read_text()


@pytest.mark.parametrize(
    ("key", "old", "value"),
    [
        ("commit.silence_s", "1.5", 2),
        ("text.vocabulary", '"Old"', ["Ada"]),
        ("text.replacements", '"gone"', {}),
    ],
)
async def test_an_edit_made_meanwhile_is_not_overwritten(config, key, old, value):
    editor = Editor(config, str)
    seen = (await editor.view())["saved"]
    config.path.write_text(edited := FILE.replace(old, '"3"'))
    with pytest.raises(SaykeyError, match="changed elsewhere"):
        await editor.set(key, value, seen[key])
    assert config.path.read_text() == edited
    await editor.set("sleep.deep_s", "never", seen["sleep.deep_s"])
    assert '"3"' in config.path.read_text()


async def test_a_flag_is_shown_until_the_page_replaces_it(config):
    assert (await Editor(config, str).view())["values"]["language"] == "fr"
    assert await change(config, "language", "German") == config.settings.language == "de"


async def test_a_hotkey_that_the_desktop_refuses_is_not_left_in_the_file(config):
    def refuse(_):
        raise DesktopError("Another program has that key.")

    with config.in_force(refuse), pytest.raises(DesktopError):
        await change(config, "hotkey.key", "f9")
    assert "f9" not in config.path.read_text()
