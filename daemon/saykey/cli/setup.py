"""`saykey setup`, which the installers run once the package is in place, and `saykey completion`."""

import os
import shutil
import sys
from pathlib import Path

import click
from click.shell_completion import get_completion_class

from saykey.app.config import load_settings, save_setting
from saykey.cli import doctor, models, service
from saykey.control import client
from saykey.desktop.login import remove, write
from saykey.desktop.system import system
from saykey.doctor.examination import check_desktop
from saykey.errors import SaykeyError
from saykey.models.measuring import SAMPLE
from saykey.service import background, login
from saykey.settings.paths import cache_dir, config_file, data_dir
from saykey.ui.advice import has_greeted


@click.command()
@click.option("--model", metavar="M", help="Use this model, and remember it.")
@click.option("--no-login", is_flag=True, help="Don't start Saykey at login.")
@click.option("--yes", is_flag=True, help="Accept a desktop shortcut, where one is offered.")
@click.option("--remove", is_flag=True, help="Undo it all, but keep settings and models.")
@click.option("--purge", is_flag=True, help="With --remove, delete settings, models and history too.")
@click.pass_context
def setup(
    context: click.Context, /, model: str | None, no_login: bool, yes: bool, remove: bool, purge: bool
) -> None:
    """Fetch the model, add the launcher and completion, and start Saykey, now and at login."""
    if purge and not remove:
        raise click.UsageError("--purge goes with --remove.")
    if remove:
        _remove(purge)
        return
    if model:
        model = load_settings(None, {"model": model}).model
    system.install_launcher(background.stop)
    _install_completion()
    context.invoke(models.download, name=model)
    if model:
        save_setting(config_file(), "model", model)
    if not no_login:
        earlier = login.installed_entry()
        service.install_login_entry(login.choose(earlier.name if earlier else None))
    if not system.has_display():
        _show_what_works_without_a_desktop()
        return
    # One that is running has the code from before an upgrade.
    background.stop()
    _offer_shortcut(yes)
    _offer_accessibility()
    is_new = not has_greeted()
    service.start_in_background()
    _show_hotkey_and_what_is_amiss()
    if is_new:
        client.request("welcome")
        click.echo("A short welcome opens in your browser.")
    click.echo(f"Try it in any text field. If nothing is typed, run: {_typed('doctor')}")


@click.command()
@click.argument("shell", type=click.Choice(("bash", "zsh", "fish")))
def completion(shell: str) -> None:
    """Print the completion script for a shell."""
    click.echo(_completion_script(shell))


def _completion_script(shell: str) -> str:
    kind = get_completion_class(shell)
    assert kind
    completer = kind(click.get_current_context().find_root().command, {}, "saykey", "_SAYKEY_COMPLETE")
    # Not `source()`, which runs the shell to check its version, and the shell may not be installed.
    return completer.source_template % completer.source_vars()


def _install_completion() -> None:
    for shell, path in system.completion_files().items():
        write(path, _completion_script(shell))
        if shell == "zsh" and os.environ.get("SHELL", "").endswith("zsh"):
            click.echo(f'For completion, put this before compinit in ~/.zshrc: fpath+=("{path.parent}")')


def _offer_shortcut(accepted: bool) -> None:
    if offer := system.offer_shortcut(load_settings().hotkey.key):
        click.echo(offer.description)
        if accepted or (sys.stdin.isatty() and click.confirm("Add that shortcut?", default=True)):
            offer.apply()
        else:
            click.echo(f"To add it later, run: {_typed('setup', '--yes')}")


def _offer_accessibility() -> None:
    """Not even --yes accepts it, as it affects other programs. Left off, it is shown as amiss."""
    if sys.stdin.isatty() and load_settings().text.read_field and (offer := system.offer_accessibility()):
        click.echo(offer.description)
        if click.confirm("Switch it on?", default=True):
            offer.apply()


def _show_hotkey_and_what_is_amiss() -> None:
    for check in check_desktop(load_settings(), background.daemon_status() or {}):
        if check.name == "hotkey" or check.result != "ok":
            doctor.show_check(check)


def _show_what_works_without_a_desktop() -> None:
    if background.daemon_status():
        click.echo("The Saykey on your desktop runs on as it was, until it is started again.")
    click.echo("There is no desktop here, so Saykey was not started. It can transcribe files:")
    click.echo(f"\n    {_typed('transcribe', str(SAMPLE))}\n")


def _typed(*arguments: str) -> str:
    """A command line that works in the shell that ran this one, whose PATH may lack Saykey as yet."""
    called = Path(sys.argv[0]).absolute()
    program = [str(called)] if called.stem == "saykey" else [sys.executable, "-m", "saykey"]
    return system.shell_line([*program, *arguments])


def _remove(purge: bool) -> None:
    login.uninstall()
    background.stop()
    system.remove_shortcut()
    system.remove_launcher()
    for path in system.completion_files().values():
        remove(path)
    if not purge:
        click.echo(f"Settings stay in {config_file().parent}, and models in {data_dir()}.")
        return
    for folder in (cache_dir(), config_file().parent, data_dir()):
        try:
            if folder.is_symlink():
                folder.unlink()
            elif folder.exists():
                shutil.rmtree(folder)
        except OSError as error:
            raise SaykeyError(
                f"Can't delete {error.filename}: {error.strerror}. Delete it by hand."
            ) from error
