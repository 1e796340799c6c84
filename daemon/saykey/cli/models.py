"""`saykey models`."""

from pathlib import Path
from typing import Any

import click

from saykey.app.config import load_settings, save_setting
from saykey.cli.remote import tell_daemon_that_models_changed
from saykey.control import client
from saykey.errors import SaykeyError
from saykey.models import store
from saykey.models.names import STANDARD_MODELS, canonical_name
from saykey.settings.paths import config_file


def fetch_with_progress(name: str) -> Path:
    from tqdm import tqdm

    from saykey.models.download import fetch_model

    bars: dict[str, Any] = {}

    def show(stage: str, done: int, total: int) -> None:
        if stage not in bars:
            for finished in bars.values():
                finished.close()
            bars[stage] = tqdm(desc=f"{stage} {name}", unit="B", unit_scale=True, mininterval=0.5)
        bars[stage].total = total or None
        bars[stage].update(done - bars[stage].n)

    try:
        return fetch_model(name, show)
    finally:
        for bar in bars.values():
            bar.close()


def _resolved(name: str | None) -> str:
    """The model that `name`, or else the settings, stand for on this machine."""
    from saykey.models.choice import ModelPlan
    from saykey.resources.hardware import detect_hardware

    return ModelPlan(load_settings(None, {"model": name}), detect_hardware()).choice()[0].model


def _in_use() -> str | None:
    try:
        model: str | None = client.request("status")["model"]
    except client.NoDaemon:
        return None
    return model


@click.group()
def models() -> None:
    """List, download, use or remove speech models."""


@models.command(name="list")
def list_models() -> None:
    """Show the standard sizes and every installed model. A star marks the one in use."""
    sizes = {model.name: f"{model.bytes / 1e6:.0f} MB" for model in store.installed_models()}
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
    click.echo(f"{name} is ready, in {fetch_with_progress(name)}")
    tell_daemon_that_models_changed()


@models.command()
@click.argument("name")
def use(name: str) -> None:
    """Switch to NAME, and remember it. It is fetched if need be."""
    name = load_settings(None, {"model": name}).model
    if name != "auto" and not store.find_model(name):
        fetch_with_progress(name)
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
