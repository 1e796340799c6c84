"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from saykey.models.names import SUGGESTED_MODEL

config_option = click.option(
    "--config", "config_path", type=click.Path(path_type=Path), metavar="FILE", help="Use these settings."
)
model_option = click.option(
    "--model", metavar="M", help=f"A size such as {SUGGESTED_MODEL}, a hub repo, or a folder."
)
language_option = click.option(
    "--language", metavar="L", help='A language, several ("en,fr"), system or auto.'
)
translate_to_option = click.option(
    "--translate-to", "--to", metavar="L", help='Translate into this language, or "none".'
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, one object a line.")


def daemon_options(command: Callable[..., Any]) -> Callable[..., Any]:
    command = click.option("--stand-in", is_flag=True, hidden=True)(command)
    without = "Serve only streams and the web page: no hotkey, microphone, typing or tray."
    command = click.option("--no-desktop", is_flag=True, help=without)(command)
    command = click.option("--no-tray", is_flag=True, help="Show no tray icon.")(command)
    command = click.option("--hotkey", metavar="KEY", help='Such as ctrl_r, f9 or "ctrl+alt+space".')(command)
    return config_option(model_option(language_option(command)))
