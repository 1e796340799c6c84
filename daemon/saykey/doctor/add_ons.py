"""Tries the translators, voices and denoiser. Dictation works without them, so a fault is a warning."""

import shlex

from saykey.checks import Check, failure
from saykey.errors import SaykeyError
from saykey.events import Events
from saykey.models.add_ons import AddOn, AddOns, add_ons_of
from saykey.models.downloads import Downloads
from saykey.models.measuring import time_add_on
from saykey.resources.hardware import Hardware
from saykey.resources.scheduler import own_resources
from saykey.settings.schema import Settings


async def check_add_ons(settings: Settings, hardware: Hardware) -> list[Check]:
    async with own_resources(settings, hardware, events := Events()) as resources:
        add_ons = AddOns(settings, resources, Downloads(events), events)
        return [await _check(add_ons, each) for each in add_ons_of(settings)]


async def _check(add_ons: AddOns, add_on: AddOn) -> Check:
    kind, model, purpose = add_on.kind, add_on.model, add_on.purpose
    if add_on.problem:
        return failure(kind, add_on.problem, "warning")
    if not model:
        return Check(kind, "ok", purpose)
    if not add_on.is_installed:
        if kind == "voice":
            return Check(kind, "ok", f"{model} ({purpose}) is fetched when it first speaks")
        download = f"saykey models download {shlex.quote(model)}"
        return Check(kind, "warning", f"{model} ({purpose}) is not installed.", download)
    try:
        sample, seconds = await time_add_on(add_ons, add_on, runs=1)
    except SaykeyError as error:
        return failure(kind, error, "warning")
    return Check(kind, "ok", f"{model} ({purpose}) took {seconds:.1f} s for {sample}")
