"""Options that several commands share."""

from pathlib import Path

import click

config_option = click.option(
    "--config", "config_path", type=click.Path(path_type=Path), metavar="FILE", help="Use these settings."
)
model_option = click.option("--model", metavar="M", help="A size such as small, a hub repo, or a folder.")
language_option = click.option(
    "--language", metavar="L", help='A language, several ("en,fr"), system or auto.'
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, one object a line.")
