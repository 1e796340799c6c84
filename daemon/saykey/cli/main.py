"""The command line's parser, `saykey run`, and the one place where errors become messages."""

import sys
from pathlib import Path

import click

from saykey.cli.console import guard_standard_output, tell
from saykey.cli.listing import MainGroup
from saykey.cli.options import daemon_options
from saykey.control.client import NoDaemon, parse_reply
from saykey.errors import SaykeyError
from saykey.settings.problems import SettingsError

EXIT_NO_DAEMON = 3
# sysexits' EX_CONFIG. The service is not restarted after it.
EXIT_BAD_SETTINGS = 78


@click.group(
    cls=MainGroup,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@daemon_options
@click.version_option(package_name="saykey")
@click.pass_context
def saykey(context: click.Context, /, **options: object) -> None:
    """Hold a key, speak, and the words are typed. With no command, run the daemon.

    Tap the key twice to go hands-free, and once more to finish (not in toggle mode, nor where the key is
    bound to `saykey record`). New here? Run `saykey web`.
    """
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
    guard_standard_output()
    try:
        if reply is None:
            saykey.main(prog_name="saykey")
        parse_reply(reply or b"")
    except SaykeyError as error:
        tell(str(error))
        if isinstance(error, NoDaemon):
            sys.exit(EXIT_NO_DAEMON)
        sys.exit(EXIT_BAD_SETTINGS if isinstance(error, SettingsError) else 1)
