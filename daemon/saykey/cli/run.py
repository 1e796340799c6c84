"""`saykey run`."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from saykey.cli.options import config_option, language_option, model_option

F = TypeVar("F", bound=Callable[..., Any])


def do_without_tls() -> None:
    """asyncio loads OpenSSL if it can, which is 4 MB. The daemon has no use for the network."""
    sys.modules.setdefault("ssl", None)  # type: ignore[arg-type]


def daemon_options(command: F) -> F:
    command = click.option("--stand-in", is_flag=True, hidden=True)(command)
    without = "Serve only streams and the web page: no hotkey, microphone, typing or tray."
    command = click.option("--no-desktop", is_flag=True, help=without)(command)
    command = click.option("--no-tray", is_flag=True, help="Show no tray icon.")(command)
    command = click.option("--hotkey", metavar="KEY", help='Such as ctrl_r, f9 or "ctrl+alt+space".')(command)
    return config_option(model_option(language_option(command)))


@click.command()
@daemon_options
def run(
    config_path: Path | None,
    model: str | None,
    language: str | None,
    hotkey: str | None,
    no_tray: bool,
    no_desktop: bool,
    stand_in: bool,
) -> None:
    """Run the daemon, in the foreground."""
    do_without_tls()
    # Here and in the other commands, late imports keep `--help` quick and the daemon small.
    from saykey.app.launch import run_on_desktop, run_without_desktop

    flags = {"model": model, "language": language, "hotkey.key": hotkey}
    if no_desktop:
        run_without_desktop(config_path, flags, stand_in)
    else:
        run_on_desktop(config_path, flags, tray=not no_tray)
