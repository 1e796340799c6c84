"""The command line's parser, `saykey run`, and the one place where errors become messages."""

import io
import os
import sys
from collections import UserDict
from importlib import import_module
from pathlib import Path
from typing import Any, BinaryIO

import click

from saykey.cli.options import daemon_options
from saykey.control.client import NoDaemon, parse_reply
from saykey.errors import SaykeyError
from saykey.settings.problems import SettingsError

EXIT_NO_DAEMON = 3
# sysexits' EX_CONFIG. The service is not restarted after it.
EXIT_BAD_SETTINGS = 78

_REMOTE = ("record", "status", "last", "quit", "undo", "sleep", "wake", "pause", "resume")
_OTHERS = (
    "read",
    "history",
    "transcribe",
    "models",
    "config",
    "bench",
    "doctor",
    "service",
    "setup",
    "web",
    "words",
)
# The module that defines each command.
_MODULES = {"run": "main", "completion": "setup"} | dict.fromkeys(_REMOTE, "remote") | {n: n for n in _OTHERS}


class _Commands(UserDict[str, Any]):
    """Imports only the command that is asked for, which keeps it quick and the daemon small."""

    def __getitem__(self, name: str) -> Any:
        return getattr(import_module(f"saykey.cli.{self.data[name]}"), name)


class _Output(io.RawIOBase):
    """Standard output, on which a failed write is an error like any other."""

    name = "<stdout>"

    def __init__(self, file: BinaryIO) -> None:
        self._file = file

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._file.fileno()

    def isatty(self) -> bool:
        return self._file.isatty()

    def write(self, data: Any) -> int:
        try:
            left = memoryview(data)
            while left:
                left = left[self._file.write(left) :]
            self._file.flush()
        except OSError as error:
            # What is still in the buffer would fail again at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.fileno())
            if isinstance(error, BrokenPipeError):
                sys.exit(1)  # Quietly: a reader such as `head` has had enough.
            raise SaykeyError(
                f"can't write to standard output: {error.strerror}. Send it elsewhere."
            ) from error
        return len(data)


@click.group(
    commands=_Commands(_MODULES),
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@daemon_options
@click.version_option(package_name="saykey")
@click.pass_context
def saykey(context: click.Context, /, **options: object) -> None:
    """Hold a key, speak, and the words are typed. With no command, run the daemon."""
    if context.invoked_subcommand is None:
        context.invoke(run, **options)
    elif any(options.values()):
        raise click.UsageError(
            f"Put the options after the command: saykey {context.invoked_subcommand} --..."
        )


@click.command()
@daemon_options
def run(config_path: Path | None, no_tray: bool, no_desktop: bool, stand_in: bool, **flags: object) -> None:
    """Run the daemon, in the foreground."""
    from saykey.app.launch import run_on_desktop, run_without_desktop  # Late, as it is the whole daemon.

    # The other flags are named as the settings that they override.
    flags["hotkey.key"] = flags.pop("hotkey")
    if no_desktop:
        run_without_desktop(config_path, flags, stand_in)
    else:
        run_on_desktop(config_path, flags, tray=not no_tray)


def run_command_line(reply: bytes | None = None) -> None:
    """`reply` is the daemon's answer, if the command has been sent already."""
    if "web" not in sys.argv:
        # asyncio loads OpenSSL if it can, which is 4 MB of the daemon. Only the web server must have it.
        sys.modules.setdefault("ssl", None)  # type: ignore[arg-type]
    if isinstance(sys.stdout, io.TextIOWrapper):
        output = _Output(sys.stdout.buffer)
        sys.stdout = io.TextIOWrapper(output, "utf-8", "surrogateescape", write_through=True)
    try:
        if reply is None:
            saykey.main(prog_name="saykey")
        parse_reply(reply or b"")
    except SaykeyError as error:
        click.echo(f"saykey: {error}", err=True)
        if isinstance(error, NoDaemon):
            sys.exit(EXIT_NO_DAEMON)
        sys.exit(EXIT_BAD_SETTINGS if isinstance(error, SettingsError) else 1)
