"""`saykey config`."""

from pathlib import Path

import click

from saykey.app.config import load_settings, save_setting
from saykey.cli.console import tell
from saykey.cli.dropped import warning_of_loss
from saykey.cli.options import config_option
from saykey.settings.document import read_document
from saykey.settings.paths import config_file
from saykey.settings.saving import dump_settings


@click.group()
def config() -> None:
    """Find, show, check or change the settings."""


@config.command()
def path() -> None:
    """Print where the settings are."""
    click.echo(config_file())


@config.command()
@config_option
def show(config_path: Path | None) -> None:
    """Print every setting as Saykey reads it, defaults included."""
    click.echo(dump_settings(load_settings(config_path)), nl=False)


@config.command()
@config_option
def check(config_path: Path | None) -> None:
    """Say what is wrong with the settings, if anything."""
    load_settings(config_path)
    file = config_path or config_file()
    document = read_document(file)
    click.echo(f"{file} is fine." if document else f"{file} does not exist, so the defaults apply.")
    if document and document.encoding == "cp1252":
        # One stray byte makes a UTF-8 file read so, and spoils every other accent in it.
        before = document.text.encode("cp1252").decode(errors="replace").partition("\ufffd")[0]
        line = before.count("\n") + 1
        click.echo(
            f"It is read as Windows-1252, as line {line} is not UTF-8. If `saykey config show` "
            "has wrong accents, type that line again and save the file as UTF-8."
        )
    elif document and document.encoding != "utf_8":
        click.echo(f"It is read as {document.encoding.upper().replace('_', '-')}, not UTF-8.")


@config.command(name="set", context_settings={"ignore_unknown_options": True})
@config_option
@click.argument("key")
@click.argument("value")
def set_value(config_path: Path | None, key: str, value: str) -> None:
    """Change one setting, as in `saykey config set hotkey.key f9`. A running daemon follows.

    A list or a table is replaced as a whole. To add to the vocabulary, use `saykey words add`.
    """
    file, flags = config_path or config_file(), ["--config", str(config_path)] if config_path else []
    warning = warning_of_loss(file, key, value, flags)
    save_setting(file, key, value)
    if warning:
        tell(warning)
