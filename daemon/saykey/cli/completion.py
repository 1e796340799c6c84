"""`saykey completion`, and the files that shells load it from."""

import os
from pathlib import Path

import click

SHELLS = ("bash", "zsh", "fish")


def _script(shell: str) -> str:
    from click.shell_completion import get_completion_class

    kind = get_completion_class(shell)
    assert kind
    completer = kind(click.get_current_context().find_root().command, {}, "saykey", "_SAYKEY_COMPLETE")
    # Not `source()`, which runs the shell to check its version, and the shell may not be installed.
    return completer.source_template % completer.source_vars()


def _places() -> dict[str, Path]:
    from saykey.service.files import config_home, data_home

    return {
        "bash": data_home() / "bash-completion/completions/saykey",
        "zsh": data_home() / "zsh/site-functions/_saykey",
        "fish": config_home() / "fish/completions/saykey.fish",
    }


def install_completion() -> None:
    from saykey.service import files

    for shell, path in _places().items():
        files.write(path, _script(shell))
    if os.environ.get("SHELL", "").endswith("zsh"):
        click.echo(
            f'For completion, put this before compinit in ~/.zshrc: fpath+=("{_places()["zsh"].parent}")'
        )


def remove_completion() -> None:
    from saykey.service import files

    for path in _places().values():
        files.remove(path)


@click.command()
@click.argument("shell", type=click.Choice(SHELLS))
def completion(shell: str) -> None:
    """Print the completion script for a shell."""
    click.echo(_script(shell))
