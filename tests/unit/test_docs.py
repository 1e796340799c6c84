"""The manual's links lead somewhere, and its reference pages leave nothing out."""

import re
from collections import Counter
from pathlib import Path
from typing import get_args, get_origin
from urllib.parse import unquote, urlsplit

import click
import pytest
from msgspec import Struct
from msgspec.structs import fields

from saykey.cli.main import saykey
from saykey.settings.schema import Settings

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]


def read(page):
    return page.read_text(encoding="utf-8")


def prose(page):
    return re.sub(r"^```.*?^```", "", read(page), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    """As GitHub makes them: a heading that is there again gets -1, -2 and so on."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    counts = Counter(re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings)
    return {f"{name}-{n}" if n else name for name, count in counts.items() for n in range(count)}


def resolves(page, link):
    path, _, anchor = unquote(link).partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_image_and_anchor_resolves(page):
    links = [link for link in re.findall(r"\]\(([^)]*)\)", prose(page)) if not urlsplit(link).scheme]
    assert [link for link in links if not resolves(page, link)] == []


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
