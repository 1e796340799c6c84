"""`saykey models`."""

from contextlib import suppress
from typing import get_args

import click

from saykey.app.config import load_settings, save_setting
from saykey.cli.remote import tell_daemon_that_models_changed
from saykey.cli.terminal import download_with_progress
from saykey.control import client
from saykey.engines.interfaces import Kind
from saykey.engines.manifest import require_kind
from saykey.engines.registry import family_named
from saykey.errors import SaykeyError
from saykey.models import store
from saykey.models.add_ons import ADD_ON_KINDS, AddOn, add_ons_of, unused_add_ons
from saykey.models.choice import ModelPlan
from saykey.models.names import STANDARD_MODELS, canonical_name
from saykey.models.offer import close_offer, describe_offer, discard_download, note_new_install, note_removed
from saykey.resources.hardware import detect_hardware
from saykey.settings.paths import config_file
from saykey.settings.problems import SettingsError


def _plan(name: str | None = None) -> ModelPlan:
    settings = load_settings(None, {"model": name})
    return ModelPlan(settings, detect_hardware(settings.engine.device))


def _in_use() -> str | None:
    status = client.status()
    return status["model"] if status else None


@click.group()
def models() -> None:
    """List, download, use or remove models: recognisers, translators and voices."""


@models.command(name="list")
def list_models() -> None:
    """Show the standard sizes and every installed model. A star marks the recogniser in use."""
    sizes = {name: size for kind in get_args(Kind) for name, size in store.installed_models(kind).items()}

    def state(name: str) -> str:
        if name in sizes:
            return f"{sizes[name] / 1e6:.0f} MB"
        return "your folder" if store.find_model(name) else "not installed"

    chosen = _in_use() or _plan().choice()[0].model
    rows = [
        (name, state(name)) for name in dict.fromkeys((*STANDARD_MODELS, *store.installed_models(), chosen))
    ]
    for kind, model, purpose, problem, _ in _every_add_on():
        rows.append((model, f"{state(model)}, {kind}: {purpose}") if model else (kind, problem or purpose))
    width = max(len(name) for name, _ in rows)
    for name, text in rows:
        click.echo(f"{'*' if name == chosen else ' '} {name:<{width}}  {text}")


def _every_add_on() -> list[AddOn]:
    try:
        wanted = add_ons_of(load_settings())
    except SettingsError:
        wanted = []  # The daemon goes on with its earlier settings.
    return sorted([*wanted, *unused_add_ons(wanted)], key=lambda each: ADD_ON_KINDS.index(each.kind))


@models.command()
@click.argument("name", required=False)
def download(name: str | None) -> None:
    """Fetch NAME, a size, a voice, a hub repo or a folder, or mend it. By default, what the settings need."""
    if name and (family := family_named(name := canonical_name(name))) and family.kind != "recogniser":
        _fetch(name, family.kind)
        return
    note_new_install(settings := load_settings(None, {"model": name}))
    # Only its files tell what a repo or a folder is.
    _fetch((plan := _plan(name)).choice()[0].model, None if name else "recogniser")
    if offer := describe_offer(plan.model_to_offer()):
        click.echo(offer, err=True)
    for each in () if name else add_ons_of(settings):
        if each.model:
            _fetch(each.model, each.kind)


def _fetch(name: str, kind: Kind | None) -> None:
    download_with_progress(name, kind)
    click.echo(f"{name} is ready, in {store.find_model(name)}")
    tell_daemon_that_models_changed()


@models.command()
@click.argument("name")
def use(name: str) -> None:
    """Switch to NAME, and remember it. It is fetched if need be."""
    name = load_settings(None, {"model": name}).model
    if name != "auto" and not store.find_model(name):
        download_with_progress(name)
    require_kind(name, store.family_for(name, store.find_model(name)), "recogniser")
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
    was_installed = store.find_model(name)
    store.remove_model(name)
    note_removed(canonical_name(name))
    click.echo(f"Removed {name}.")
    if was_installed:
        tell_daemon_that_models_changed()


@models.command()
def skip() -> None:
    """Do without the more accurate model that Saykey offers, or is fetching."""
    if (better := _plan().model_to_offer()) is None:
        raise SaykeyError("No model is on offer, so there is nothing to skip.")
    with suppress(client.NoDaemon):
        client.request("skip")
    close_offer()
    discard_download(better.model)
    click.echo(f"Skipped {better.model}. `saykey models download {better.model}` fetches it at any time.")
