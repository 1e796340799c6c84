import pytest

from saykey.app.config import load_settings
from saykey.control.editor import Editor
from saykey.desktop.interfaces import DesktopError
from saykey.errors import SaykeyError
from saykey.models.names import parse_model
from saykey.settings.live import LiveConfig
from saykey.settings.saving import example_config
from saykey.settings.values import to_plain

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
    editor = Editor(config, None)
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
    editor = Editor(config, None)
    seen = (await editor.view())["saved"]
    config.path.write_text(edited := FILE.replace(old, '"3"'))
    with pytest.raises(SaykeyError, match="changed elsewhere"):
        await editor.set(key, value, seen[key])
    assert config.path.read_text() == edited
    await editor.set("sleep.deep_s", "never", seen["sleep.deep_s"])
    assert '"3"' in config.path.read_text()


async def test_a_flag_is_shown_until_the_page_replaces_it(config):
    assert (await Editor(config, None).view())["values"]["language"] == "fr"
    assert await change(config, "language", "German") == config.settings.language == "de"


async def test_a_hotkey_that_the_desktop_refuses_is_not_left_in_the_file(config):
    def refuse(_):
        raise DesktopError("Another program has that key.")

    with config.in_force(refuse), pytest.raises(DesktopError):
        await change(config, "hotkey.key", "f9")
    assert "f9" not in config.path.read_text()


RULES = """\
# chats
[[apps]]
match = "Slack"  # and its clones
line_break = "Shift+Enter"

# code
[[apps]]
match = ["code"]
style = "plain"  # no full stops

# the end
[hotkey]
mode = "toggle"
"""


def rule(config, index):
    return to_plain(config.settings.apps[index])


async def test_an_entry_replaces_one_for_the_same_words_and_can_be_put_back(config):
    editor = Editor(config, None)
    edit = await editor.set_entry("text.replacements", ["Pie  Test", "py.test\nnext"], None, None)
    assert config.settings.text.replacements == {"Pie  Test": "py.test\nnext", "old one": "gone"}
    await editor.set_entry("text.replacements", edit["replaced"], edit["entry"], None)
    assert config.settings.text.replacements == {"pie test": "pytest", "old one": "gone"}


async def test_an_entry_is_saved_beside_one_that_was_added_meanwhile(config):
    config.path.write_text(FILE.replace('"Old"', '"Old", "Theirs"'))
    await Editor(config, None).set_entry("text.vocabulary", " Mine ", "Old", None)
    assert config.settings.text.vocabulary == ("Ada", "Mine", "Theirs", "Zed")
    assert "# an editor" in config.path.read_text()


@pytest.mark.parametrize(
    ("key", "entry", "was", "complaint"),
    [
        ("text.vocabulary", "ZED", "Old", "already"),
        ("text.vocabulary", "New", "Gone", "changed elsewhere"),
        ("text.vocabulary", "…", None, "needs a letter"),
        ("text.replacements", [" ", "x"], None, "not empty"),
        ("text.replacements", "pie", None, "is a pair"),
        ("apps", {"style": "plain"}, None, "has no match"),
        ("hotkey.extra", {"key": "right ctrl"}, None, "same as hotkey.key"),
        ("text.replacements", ["pie", None], None, "is a pair"),
        ("apps", {"match": " , "}, None, "needs the name"),
        ("text.hook", "rm", None, "must be one of"),
    ],
)
async def test_a_bad_entry_changes_nothing(config, key, entry, was, complaint):
    with pytest.raises(SaykeyError, match=complaint):
        await Editor(config, None).set_entry(key, entry, was, None)
    assert config.path.read_text() == FILE


async def test_rules_are_edited_added_moved_and_removed_among_their_comments(config):
    config.path.write_text(RULES)
    await config.reload()
    editor = Editor(config, None)
    await editor.set_entry("apps", rule(config, 1) | {"language": "French"}, rule(config, 1), None)
    edited = RULES.replace("stops\n", 'stops\nlanguage = "fr"\n')
    assert config.path.read_text() == edited

    await editor.set_entry("apps", {"match": "foot", "press_enter": False}, None, None)
    added = '\n[[apps]]\nmatch = ["foot"]\npress_enter = false\n'
    assert config.path.read_text() == edited.replace('"fr"\n', f'"fr"\n{added}')

    for at in (1, 0):
        await editor.set_entry("apps", rule(config, at + 1), rule(config, at + 1), at)
    assert [each.match for each in config.settings.apps] == [("foot",), ("Slack",), ("code",)]
    assert all(line in config.path.read_text() for line in RULES.splitlines())
    assert '# chats\n[[apps]]\nmatch = "Slack"' in config.path.read_text()
    with pytest.raises(SaykeyError, match="already"):
        await editor.set_entry("apps", {"match": "slack", "style": "plain"}, None, None)

    for _ in range(3):
        await editor.set_entry("apps", None, rule(config, 0), None)
    left = [line for line in config.path.read_text().splitlines() if line]
    assert left == ["# chats", "# code", "# the end", "[hotkey]", 'mode = "toggle"']


@pytest.mark.parametrize(
    "text", [None, "", RULES, 'hotkey = { extra = [{ key = "f7" }] }', "[hotkey]\nextra = []"]
)
async def test_an_extra_hotkey_is_added_and_removed_however_the_file_is_laid_out(config, text):
    config.path.write_text(example_config() if text is None else text)
    await config.reload()
    before, editor = config.settings, Editor(config, None)
    edit = await editor.set_entry("hotkey.extra", {"key": "F8", "language": "German"}, None, None)
    assert (str(config.settings.hotkey.extra[-1].key), config.settings.hotkey.extra[-1].language) == (
        "f8",
        "de",
    )
    await editor.set_entry("hotkey.extra", None, edit["entry"], None)
    assert config.settings == before


@pytest.mark.parametrize(
    ("text", "key", "entry", "was", "lines"),
    [
        (FILE, "text.vocabulary", "Adele", "Ada", '"Adele",  # a colleague\n'),
        (FILE, "text.replacements", ["new", "New"], None, '"gone"\nnew = "New"\n\n# the end\n'),
        (RULES.replace("apps", "Apps"), "apps", {"match": "foot"}, None, "# no full stops\n"),
        ('apps = [\n  { match = "a" },  # mine\n]\n', "apps", {"match": "foot"}, None, '"a" },  # mine\n'),
    ],
)
async def test_comments_stay_where_they_were(config, text, key, entry, was, lines):
    config.path.write_text(text)
    await Editor(config, None).set_entry(key, entry, was, None)
    assert lines in config.path.read_text()
    assert config.path.read_text().count("#") == text.count("#")


@pytest.mark.parametrize(
    ("between", "heading"), [('# style = "plain"\n', "# two\n"), ("\n", '# two\n# style = "plain"\n')]
)
async def test_a_rule_that_moves_takes_only_its_own_heading_along(config, between, heading):
    first, second = '# one\n[[apps]]\nmatch = "a"\n', f'{heading}[[apps]]\nmatch = "b"\n'
    config.path.write_text(first + between + second)
    await config.reload()
    await Editor(config, None).set_entry("apps", rule(config, 1), rule(config, 1), 0)
    assert config.path.read_text() == second + between + first


@pytest.mark.parametrize("above", ["", "\n", 'language = "en"\n\n'])
async def test_a_disabled_setting_above_the_rules_stays_when_the_first_one_moves(config, above):
    top, first, second = above + '# model = "small"\n', '[[apps]]\nmatch = "a"\n', '[[apps]]\nmatch = "b"\n'
    config.path.write_text(top + first + second)
    await config.reload()
    await Editor(config, None).set_entry("apps", rule(config, 1), rule(config, 1), 0)
    assert config.path.read_text() == top + second + first


async def test_taking_back_a_flags_value_leaves_the_file_alone(config):
    await config.take_back("language", "auto")
    assert (config.settings.language, config.path.read_text()) == ("system", FILE)


async def test_the_settings_in_force_are_shown_while_the_file_has_a_mistake(config):
    config.path.write_text("[commit]\nsilence_s = soon")
    view = await Editor(config, None).view(in_force=True)
    assert view["values"]["commit.silence_s"] == 1.5
    assert "line 2" in view["problem"]
