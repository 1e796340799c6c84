import json
import os
import subprocess

import pytest

from saykey.events import Events, Notice
from saykey.models.names import parse_model
from saykey.settings.live import LiveConfig
from saykey.ui.teaching import MAX_OFFERED, new_names, teach
from tests.rig.speech import SAYKEY

MINE = """# mine
[text]
vocabulary = [
  # tools
  "github",  # the site
  'pytest', # tests
]
"""


@pytest.fixture
def config(empty_store, tmp_path):
    path = tmp_path / "saykey/config.toml"
    path.parent.mkdir()
    path.write_text(MINE)
    return path


def words(*arguments):
    return subprocess.run([SAYKEY, "words", *arguments], capture_output=True, text=True)


def test_adding_and_removing_leave_the_rest_of_the_file_as_it_was(config):
    added = words("add", "GitHub,", " Ada  Okonkwo ", "pytest").stdout
    assert added == "Changed github to GitHub\nAdded Ada Okonkwo\npytest is there already\n"
    assert words("list").stdout == "GitHub\npytest\nAda Okonkwo\n"
    assert words("remove", "ada okonkwo").stdout == "Removed Ada Okonkwo\n"
    assert config.read_text() == MINE.replace("github", "GitHub")


def test_the_first_word_makes_the_file_and_an_accent_is_one_however_it_was_typed(config):
    config.unlink()
    assert words("list").stdout == ""
    words("add", "Zoe\u0308", 'the "A\\B" team')
    words("add", "ZOË")
    listed = list(map(json.loads, words("list", "--json").stdout.splitlines()))
    assert listed == [{"word": "ZOË"}, {"word": 'the "A\\B" team'}]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("remove", "pytest", "gthub"), "nothing was removed. Did you mean 'github'?"),
        (("add", "fine", "x" * 101), "can have 100 characters"),
        (("add", "two\nlines"), "U+000A"),
        (("add", "red\x1b[31m"), "U+001B"),
        (("add", "back\u202ewards"), "U+202E"),
        (("add", os.fsdecode(b"caf\xe9")), "LANG to UTF-8"),
        (("add", " "), "a letter or a digit"),
        (("add", *map(str, range(4999))), "holds 5,000 entries, and that would make 5,001"),
    ],
)
def test_a_refusal_says_why_and_changes_nothing(config, arguments, message):
    result = words(*arguments)
    assert (result.returncode, config.read_text()) == (1, MINE)
    assert result.stderr.startswith("saykey: ") and message in result.stderr


def test_a_list_that_is_over_the_limit_can_still_be_mended(config):
    config.write_text(f"text.vocabulary = {[f'w{number}' for number in range(5002)]}")
    assert (words("add", "W1").returncode, words("remove", "w0").returncode) == (0, 0)
    assert words("list").stdout.startswith("W1\nw2\n")


def test_commands_at_the_same_time_lose_no_word(config):
    # A long list takes long enough to save that they overlap.
    config.write_text(f"text.vocabulary = {[f'w{number}' for number in range(2000)]}")
    names = ["Ana", "Bo", "Cy", "Di"]
    for process in [subprocess.Popen([SAYKEY, "words", "add", name]) for name in names]:
        process.wait()
    assert sorted(words("list").stdout.split()[2000:]) == names


def test_a_broken_file_is_named_and_left_alone(config):
    config.write_text(broken := MINE + "commands = maybe\n")
    result = words("add", "Ada")
    assert (result.returncode, config.read_text()) == (78, broken)
    assert result.stderr.startswith("saykey: config.toml, line 8")


async def test_a_taught_word_is_saved_and_in_force_and_no_notice_quotes_it(config, monkeypatch):
    live, events, notices = LiveConfig(None, {}, parse_model), Events(), []
    events.subscribe(Notice, notices.append)
    for word in ("Okonkwo", "Okonkwo", "Okonkwo" * 20):
        await teach(word, live, events)
    assert live.settings.text.vocabulary == ("github", "pytest", "Okonkwo")
    # Root may write any file.
    monkeypatch.setattr(os, "access", lambda *_: False)
    await teach("Okonkwo-Smith", live, events)
    assert "Smith" not in config.read_text()
    for notice, news in zip(notices, ("was added", "already", "100 characters", "read-only"), strict=True):
        assert news in str(notice) and "Okonkwo" not in str(notice)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Ask Siobhan's team. Then I'll call (Siobhan), as I said.", ["Siobhan"]),
        ("GitHub and iPhone use Node.js, C++ and AT&T.", ["GitHub", "iPhone", "Node.js", "C++", "AT&T"]),
        ("Tell Dr. Nakamura.\n- Bring it. He said: “Yes.” Good.", ["Nakamura"]),
        ("L'enfant d'Amélie ? Oui. Bueno, ¿Vienes?", ["Amélie"]),
        ("Mail Ana@example.org at https://example.org/Docs", []),
        ("We use KUBERNETES, says Okonkwo.", []),
    ],
)
def test_the_names_that_are_offered(text, names):
    assert new_names(text, ["Kubernetes", "Ada Okonkwo"]) == names


def test_the_offer_fits_a_menu():
    assert len(new_names(" ".join(f"Name{number}" for number in range(500)), [])) == MAX_OFFERED
