"""The model, tried on the recording that comes with Saykey, and the GPU."""

import shlex

from saykey.checks import Check
from saykey.engines.registry import gpu_problem
from saykey.errors import SaykeyError
from saykey.events import Events, Notice
from saykey.models.choice import ModelPlan
from saykey.models.measuring import transcribe_sample
from saykey.models.names import SUGGESTED_MODEL
from saykey.resources.hardware import Hardware
from saykey.resources.scheduler import own_resources
from saykey.settings.schema import Settings


async def check_model(settings: Settings, hardware: Hardware) -> Check:
    plan = ModelPlan(settings, hardware)
    profile, _ = plan.choice()
    download = f"saykey models download {shlex.quote(profile.model)}"
    if (model := plan.part(profile)) is None:
        return Check("model", "failed", f"{profile.model} is not installed.", download)
    notices: list[str] = []
    (events := Events()).subscribe(Notice, lambda notice: notices.append(notice.body))
    try:
        async with own_resources(settings, hardware, events) as resources:
            heard = await transcribe_sample(resources, model)
    except SaykeyError as error:
        return Check("model", "failed", str(error), download)
    if not heard.text.strip():
        detail = f"{profile.model} hears no words in a recording of English."
        return Check("model", "failed", detail, f"saykey models use {SUGGESTED_MODEL}")
    detail = f"{profile.model} ({profile.name}) transcribed a test phrase in {heard.elapsed_s:.1f} s"
    return Check("model", "warning" if notices else "ok", ". ".join([detail, *notices]))


def check_gpu(settings: Settings, hardware: Hardware) -> Check:
    if not hardware.gpus:
        if settings.engine.device == "cuda":
            detail = 'engine.device is "cuda", but nvidia-smi lists no GPU, so the CPU is used.'
            fix = "Install NVIDIA's driver, or run: saykey config set engine.device auto"
            return Check("gpu", "warning", detail, fix)
        return Check("gpu", "ok", "no NVIDIA GPU, so the CPU is used")
    gpu = f"{hardware.gpus[0].name}, {hardware.gpus[0].memory_mb} MB"
    if settings.engine.device == "cpu":
        return Check("gpu", "ok", f'{gpu}; not used, as engine.device is "cpu"')
    if problem := gpu_problem():
        return Check("gpu", "warning", f"{gpu}; not used, as {problem[0]}.", problem[1])
    return Check("gpu", "ok", gpu)
