"""`saykey models`."""

import click

from saykey.app.config import load_settings, save_setting
from saykey.cli.remote import tell_daemon_that_models_changed
from saykey.cli.terminal import download_with_progress
from saykey.control import client
from saykey.errors import SaykeyError
from saykey.models import store
from saykey.models.choice import ModelPlan
from saykey.models.names import STANDARD_MODELS, canonical_name
from saykey.resources.hardware import detect_hardware
from saykey.settings.paths import config_file


def _resolved(name: str | None) -> str:
    """The model that `name`, or else the settings, stand for on this machine."""
    return ModelPlan(load_settings(None, {"model": name}), detect_hardware()).choice()[0].model


def _in_use() -> str | None:
    status = client.status()
    return status["model"] if status else None


@click.group()
def models() -> None:
    """List, download, use or remove speech models."""


@models.command(name="list")
def list_models() -> None:
    """Show the standard sizes and every installed model. A star marks the one in use."""
    sizes = {name: f"{size / 1e6:.0f} MB" for name, size in store.installed_models().items()}
    chosen = _in_use() or _resolved(None)
    names = dict.fromkeys((*STANDARD_MODELS, *sizes, chosen))
    width = max(map(len, names))
    for name in names:
        state = sizes.get(name) or ("your folder" if store.find_model(name) else "not installed")
        click.echo(f"{'*' if name == chosen else ' '} {name:<{width}}  {state}")


@models.command()
@click.argument("name", required=False)
def download(name: str | None) -> None:
    """Fetch NAME, a size, a hub repo or a folder, or mend it. By default, the model of the settings."""
    name = _resolved(name)
    download_with_progress(name)
    click.echo(f"{name} is ready, in {store.find_model(name)}")
    tell_daemon_that_models_changed()


@models.command()
@click.argument("name")
def use(name: str) -> None:
    """Switch to NAME, and remember it. It is fetched if need be."""
    name = load_settings(None, {"model": name}).model
    if name != "auto" and not store.find_model(name):
        download_with_progress(name)
    try:
        client.request("use", model=name)
    except client.NoDaemon:
        save_setting(config_file(), "model", name)
    click.echo(f"The model is now {name}.")


@models.command()
@click.argument("name")
def remove(name: str) -> None:
    """Delete Saykey's copy of NAME."""
    if canonical_name(name) == _in_use():
        raise SaykeyError(f'"{name}" is in use. Switch with `saykey models use`, or `saykey quit` first.')
    store.remove_model(name)
    click.echo(f"Removed {name}.")
