"""The files that `saykey transcribe --output-dir` writes."""

import os
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import click

from saykey.errors import SaykeyError
from saykey.settings.files import rename


def targets_for(files: Sequence[str], folder: Path, suffix: str) -> list[Path]:
    """Makes the folder. All that can be known to fail is refused now, before the long work."""
    targets = [folder / (("stdin" if file == "-" else Path(file).stem) + suffix) for file in files]
    inputs = {_identity(Path(file)) for file in files if file != "-"} - {None}
    taken: dict[str, str] = {}
    for file, target in zip(map(click.format_filename, files), targets, strict=True):
        for path in (target, partial(target)):
            shown = click.format_filename(path)
            if _identity(path) in inputs:
                raise click.UsageError(
                    f"{shown} is one of the files to transcribe. Choose another --output-dir."
                )
            # Many file systems take "A" and "a" for one name.
            if (key := path.name.casefold()) in taken:
                raise click.UsageError(
                    f"{taken[key]} and {file} would both be written to {shown}. "
                    "Rename one, or transcribe it into another folder."
                )
            taken[key] = file
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        shown = click.format_filename(folder)
        raise SaykeyError(
            f"can't write in {shown}: {error.strerror}. Choose another --output-dir."
        ) from error
    return targets


def partial(target: Path) -> Path:
    """Where a transcript goes that is not all that was asked for."""
    return target.with_suffix(f".partial{target.suffix}")


def save(document: str, target: Path) -> None:
    """Whole or not at all. If that fails, it goes to standard output, so that the work is not lost."""
    part = target.with_name(f".saykey-{os.getpid()}.part")
    try:
        part.write_text(document, encoding="utf-8")
        rename(part, target)
    except OSError as error:
        click.echo(document, nl=False)
        shown = click.format_filename(target)
        raise SaykeyError(
            f"can't write {shown}: {error.strerror}. Its text is on standard output."
        ) from error
    finally:
        with suppress(OSError):
            part.unlink()


def _identity(path: Path) -> tuple[int, int] | None:
    """The same for every name and link that a file has."""
    with suppress(OSError):
        found = path.stat()
        return found.st_dev, found.st_ino
    return None
