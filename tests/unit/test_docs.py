"""The manual's reference pages leave nothing out."""

import re
from pathlib import Path
from typing import get_args, get_origin

import click
import pytest
from msgspec import Struct
from msgspec.structs import fields

from saykey.cli.main import saykey
from saykey.settings.schema import Settings

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"


def read(page):
    return page.read_text(encoding="utf-8")


def settings_keys(struct=Settings, prefix=""):
    for field in fields(struct):
        kind, key = field.type, prefix + field.name
        while arguments := get_args(kind):
            # A table of tables has one for each language.
            key += ".LANGUAGE" if get_origin(kind) is dict and is_struct(arguments[1]) else ""
            kind = arguments[1] if get_origin(kind) is dict else arguments[0]
        yield from settings_keys(kind, f"{key}.") if is_struct(kind) else [key]


def is_struct(kind):
    return isinstance(kind, type) and issubclass(kind, Struct)


def commands(command=saykey, name="saykey"):
    yield name, command
    if isinstance(command, click.Group):
        for word in command.commands:
            yield from commands(command.commands[word], f"{name} {word}")


def described(name):
    """The part of cli.md that is about a command: its section, or for a subcommand its row there."""
    page = read(DOCS / "cli.md")
    if name == "saykey":
        return page.partition("\n## ")[0] + described("saykey run")
    pattern = rf"^### {name}\n.*?(?=^##|\Z)" if name.count(" ") == 1 else rf"^\| `{name}[ `][^\n]*"
    return "".join(re.findall(pattern, page, re.MULTILINE | re.DOTALL))


def test_the_settings_page_has_a_row_for_every_key():
    rows = re.findall(r"^\| `([\w.]+)` \|", read(DOCS / "settings.md"), re.MULTILINE)
    keys = list(settings_keys())
    assert {"model", "hotkey.extra.key", "spoken.LANGUAGE.fillers", "apps.match"} <= set(keys)
    assert [key for key in keys if key not in rows] == []


@pytest.mark.parametrize("name", dict(commands()))
def test_the_command_line_page_has_the_command_and_its_flags(name):
    text, options = described(name), dict(commands())[name].params
    assert text, f"cli.md does not describe `{name}`"
    # A hidden option is one that Saykey passes to itself, and `--help` leaves it out too.
    flags = [
        flag
        for option in options
        if isinstance(option, click.Option) and not option.hidden
        for flag in (*option.opts, *option.secondary_opts)
    ]
    assert [flag for flag in flags if not re.search(rf"(?<![\w-]){flag}(?![\w-])", text)] == []
