"""Options that several commands share."""

from pathlib import Path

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
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, one object a line.")
