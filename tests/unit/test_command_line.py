"""The help, and what `saykey config set` says of the entries that it drops."""

import shlex

import click
import pytest
from click.testing import CliRunner

from saykey.app.config import load_settings
from saykey.cli.main import saykey

GROUPS = [[], *([name] for name, command in saykey.commands.items() if isinstance(command, click.Group))]
SETTINGS = """language = ["en", "fr"]
[text]
vocabulary = ["GitHub", "Ada O'Neil", "-v"]
[text.replacements]
"my sign" = "Ada\\n$5"
btw = "by the way"
[spoken.fr]
fillers = ["genre"]
[[apps]]
match = ["kitty"]
press_enter = true
[[hotkey.extra]]
key = "f8"
language = "de"
"""


def run(*arguments):
    result = CliRunner().invoke(saykey, arguments, prog_name="saykey", terminal_width=78)
    assert result.exit_code == 0, result.output
    return result


@pytest.fixture
def config(tmp_path):
    (path := tmp_path / "my config.toml").write_text(SETTINGS)
    return path


@pytest.mark.parametrize("words", GROUPS, ids=" ".join)
def test_no_description_is_cut_off(words):
    lines = run(*words, "--help").stdout.splitlines()
    assert max(map(len, lines)) <= 80
    shown = " ".join(" ".join(lines).split())
    for name, command in (saykey.commands[words[0]] if words else saykey).commands.items():
        first_sentence = " ".join(command.help.split()).partition(". ")[0].removesuffix(".")
        assert f" {name} {first_sentence}." in shown


def test_the_help_mentions_the_double_tap():
    assert "Tap the key twice to go hands-free" in " ".join(run("--help").stdout.split())


@pytest.mark.parametrize(
    ("key", "value", "dropped"),
    [
        ("text.vocabulary", "GitHub", "saykey words add"),
        ("text.replacements", '{ btw = "by the way" }', 'dropped {"my sign" = "Ada\\n$5"}.'),
        ("text.replacements", '{ btw = "between", "my sign" = "Ada\\n$5" }', "by the way"),
        ("language", "en", 'dropped ["fr"].'),
        ("spoken", "{}", "genre"),
        ("apps", "[]", "kitty"),
        ("hotkey.extra", '[{ key = "f7" }]', "f8"),
    ],
)
def test_a_setting_that_loses_entries_gives_the_command_that_brings_them_back(config, key, value, dropped):
    before = load_settings(config)
    result = run("config", "set", "--config", str(config), key, value)
    assert load_settings(config) != before
    assert result.stdout == "" and dropped in result.stderr.splitlines()[0]
    run(*shlex.split(result.stderr.splitlines()[1])[1:])
    assert load_settings(config) == before


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("text.vocabulary", "pytest, GitHub, Ada O'Neil, -v"),
        ("text.replacements.brb", "be right back"),
        ("hotkey.key", "f9"),
    ],
)
def test_a_change_that_loses_no_entry_says_nothing(config, key, value):
    assert run("config", "set", "--config", str(config), key, value).output == ""


def test_a_loss_is_told_though_another_setting_is_wrong(config):
    config.write_text(f'task = "nothing"\n{SETTINGS}')
    assert "GitHub" in run("config", "set", "--config", str(config), "text.vocabulary", "pytest").stderr
