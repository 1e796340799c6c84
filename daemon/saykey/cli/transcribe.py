"""`saykey transcribe`."""

import sys
from pathlib import Path

import click

from saykey.app.config import load_settings
from saykey.cli.options import config_option, json_option, language_option, model_option


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@model_option
@language_option
@config_option
@json_option
def transcribe(
    files: tuple[Path, ...], model: str | None, language: str | None, config_path: Path | None, as_json: bool
) -> None:
    """Print the text of audio FILES (WAV, FLAC, MP3, Ogg, M4A), one line each. Needs no daemon."""
    from saykey.cli.file_batch import transcribe_files

    settings = load_settings(config_path, {"model": model, "language": language})
    sys.exit(0 if transcribe_files(files, settings, as_json) else 1)
