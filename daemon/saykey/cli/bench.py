"""`saykey bench`."""

import asyncio
import json
from pathlib import Path

import click

from saykey.app.config import load_settings
from saykey.cli.options import config_option, json_option
from saykey.cli.remote import tell_daemon_that_models_changed
from saykey.cli.terminal import own_add_ons
from saykey.errors import SaykeyError
from saykey.models.add_ons import AddOn, AddOns, add_ons_of
from saykey.models.choice import ModelPlan
from saykey.models.measuring import measure, time_add_on
from saykey.resources.hardware import detect_hardware


@click.command()
@config_option
@json_option
def bench(config_path: Path | None, as_json: bool) -> None:
    """Time the installed models on this machine, and show which one "auto" takes."""

    def report(line: str, **facts: object) -> None:
        if facts or not as_json:
            click.echo(json.dumps(facts) if as_json else line)

    def conclude(line: str) -> None:
        report(line, type="advice", text=line.strip())

    settings = load_settings(config_path)
    hardware = detect_hardware(settings.engine.device)
    plan = ModelPlan(settings, hardware)
    if not plan.installed:
        raise SaykeyError("No standard model that fits is installed. Run `saykey models download`.")
    parts = [hardware.cpu_name, f"{plan.threads} threads", f"{hardware.ram_mb / 1024:.1f} GB of RAM"]
    report(", ".join([*parts, *(gpu.name for gpu in hardware.gpus)]))
    report(f"\n{'profile':<20}{'model':<16}{'type':<14}{'5 s phrase':>10}")

    async def report_add_on(add_ons: AddOns, add_on: AddOn) -> None:
        try:
            sample, seconds = await time_add_on(add_ons, add_on)
        except SaykeyError as error:
            conclude(str(error))
            return
        kind, model = add_on.kind, add_on.model
        line = f"{kind:<20}{model:<30}{seconds:>8.2f} s for {sample}"
        report(line, type="add-on", kind=kind, model=model, sample=sample, seconds=round(seconds, 3))

    async def measure_all() -> None:
        async with own_add_ons(settings, hardware) as add_ons:
            for profile in plan.installed:
                seconds = await measure(add_ons.resources, plan, profile)
                report(
                    f"{profile.name:<20}{profile.model:<16}{profile.compute_type:<14}{seconds:>8.2f} s",
                    type="timing",
                    profile=profile.name,
                    model=profile.model,
                    compute_type=profile.compute_type,
                    seconds=round(seconds, 3),
                )
            for add_on in {each.model: each for each in add_ons_of(settings) if each.is_installed}.values():
                await report_add_on(add_ons, add_on)

    asyncio.run(measure_all())
    chosen, reason = plan.automatic_choice()
    conclude(f'\n"auto" takes {chosen.model} ({chosen.name}), since {reason}.')
    if settings.model != "auto":
        conclude(f"The settings name {settings.model} instead; `saykey models use auto` changes that.")
    if better := plan.speeds.worth_downloading(plan.fitting, chosen, plan.budget_s):
        conclude(f"Worth trying, as it should meet the budget too: `saykey models download {better.model}`.")
    tell_daemon_that_models_changed()
