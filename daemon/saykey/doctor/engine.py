"""The model, tried on the recording that comes with Saykey, and the GPU."""

import shlex
import wave

from saykey.checks import Check
from saykey.engines.interfaces import Part
from saykey.engines.messages import Transcribe, Transcript
from saykey.engines.registry import gpu_problem
from saykey.errors import SaykeyError
from saykey.models.choice import SAMPLE, ModelPlan
from saykey.resources.client import Worker, Workers
from saykey.resources.hardware import Hardware
from saykey.resources.scheduler import Resources
from saykey.settings.schema import NEVER, Settings, SleepSettings
from saykey.transcription.stream import retrying


async def check_model(settings: Settings, hardware: Hardware) -> Check:
    plan = ModelPlan(settings, hardware)
    profile, _ = plan.choice()
    download = f"saykey models download {shlex.quote(profile.model)}"
    if (model := plan.part(profile)) is None:
        return Check("model", "failed", f"{profile.model} is not installed.", download)
    notices: list[str] = []
    try:
        heard = await _transcribe_sample(model, notices)
    except SaykeyError as error:
        return Check("model", "failed", str(error), download)
    if not heard.text.strip():
        detail = f"{profile.model} hears no words in a recording of English."
        return Check("model", "failed", detail, "saykey models use small")
    detail = f"{profile.model} ({profile.name}) transcribed a test phrase in {heard.elapsed_s:.1f} s"
    return Check("model", "warning" if notices else "ok", ". ".join([detail, *notices]))


async def _transcribe_sample(model: Part, notices: list[str]) -> Transcript:
    with SAMPLE.open("rb") as file, wave.open(file) as sample:
        pcm = sample.readframes(sample.getnframes())

    async def transcribe(worker: Worker) -> Transcript:
        return await worker.transcribe(Transcribe(model, ("en",)), pcm)

    resources = Resources(Workers(notices.append).start, SleepSettings(NEVER, NEVER))
    try:
        return await retrying(lambda: resources.run([model], transcribe))
    finally:
        await resources.shut_down()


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
