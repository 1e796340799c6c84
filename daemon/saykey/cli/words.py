"""`saykey words`."""

import json
from pathlib import Path

import click

from saykey.app.config import load_settings
from saykey.cli.options import config_option, json_option
from saykey.models.names import parse_model
from saykey.settings.paths import config_file
from saykey.settings.vocabulary import LONGEST_ENTRY, MAX_ENTRIES, add_words, remove_words

_entries_argument = click.argument("entries", metavar="WORD...", nargs=-1, required=True)


@click.group()
def words() -> None:
    """Teach Saykey names and terms, spelled your way. A running daemon follows."""


@words.command(epilog=f"At most {MAX_ENTRIES:,} entries, of {LONGEST_ENTRY} characters each.")
@config_option
@_entries_argument
def add(config_path: Path | None, entries: tuple[str, ...]) -> None:
    """Add to the vocabulary, as in `saykey words add GitHub "Ada Okonkwo"`.

    An entry that is there in another case gets the new spelling.
    """
    for entry, was in add_words(config_path or config_file(), entries, parse_model=parse_model).items():
        if was is None:
            click.echo(f"Added {entry}")
        else:
            click.echo(f"{entry} is there already" if was == entry else f"Changed {was} to {entry}")


@words.command()
@config_option
@_entries_argument
def remove(config_path: Path | None, entries: tuple[str, ...]) -> None:
    """Remove from the vocabulary, whatever the case."""
    for entry in remove_words(config_path or config_file(), entries, parse_model=parse_model):
        click.echo(f"Removed {entry}")


@words.command(name="list")
@config_option
@json_option
def list_words(config_path: Path | None, as_json: bool) -> None:
    """Print the vocabulary, one entry a line."""
    for entry in load_settings(config_path).text.vocabulary:
        click.echo(json.dumps({"word": entry}, ensure_ascii=False) if as_json else entry)
