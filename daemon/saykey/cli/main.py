"""The command line's parser, and the one place where errors become messages."""

import io
import sys

import click

from saykey.cli import bench, config, doctor, models, remote, run, service, setup, transcribe, web
from saykey.control.client import NoDaemon, parse_reply
from saykey.errors import SaykeyError
from saykey.settings.problems import SettingsError

EXIT_NO_DAEMON = 3
# sysexits' EX_CONFIG. The service is not restarted after it.
EXIT_BAD_SETTINGS = 78


@click.group(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@run.daemon_options
@click.version_option(package_name="saykey")
@click.pass_context
def saykey(context: click.Context, /, **options: object) -> None:
    """Hold a key, speak, and the words are typed. With no command, run the daemon."""
    if context.invoked_subcommand is None:
        context.invoke(run.run, **options)
    elif any(options.values()):
        raise click.UsageError(
            f"Put the options after the command: saykey {context.invoked_subcommand} --..."
        )


for command in (run.run, *remote.COMMANDS, transcribe.transcribe, models.models, config.config, bench.bench):
    saykey.add_command(command)
for command in (doctor.doctor, service.service, setup.setup, setup.completion, web.web):
    saykey.add_command(command)


def run_command_line(reply: bytes | None = None) -> None:
    """`reply` is the daemon's answer, if the command has been sent already."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    try:
        if reply is None:
            saykey.main(prog_name="saykey")
        parse_reply(reply or b"")
    except SaykeyError as error:
        click.echo(f"saykey: {error}", err=True)
        if isinstance(error, NoDaemon):
            sys.exit(EXIT_NO_DAEMON)
        sys.exit(EXIT_BAD_SETTINGS if isinstance(error, SettingsError) else 1)
