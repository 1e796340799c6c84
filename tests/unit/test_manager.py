"""What the model manager does when the GPU fails, with pretend workers and downloads."""

import asyncio

import pytest

from saykey.engines.engine import Transcript
from saykey.events import Events
from saykey.models.choice import ModelPlan
from saykey.models.downloads import Downloads
from saykey.models.manager import ModelManager
from saykey.models.measuring import measure
from saykey.models.store import store_path
from saykey.resources.hardware import Gpu, Hardware
from saykey.resources.scheduler import Resources
from saykey.settings.schema import Settings
from tests.rig.clock import in_no_time
from tests.rig.shapes import install
from tests.rig.speech import install_model
from tests.rig.workers import Workers

HARDWARE = Hardware("cpu", 4, 4, 16_000, (Gpu("gpu", 8192),))
SETTINGS = Settings(language="en")
DOWNLOAD_S = 60


@pytest.fixture(autouse=True)
def turbo(empty_store):
    install("large-v3-turbo", 51866, 1280, 32, 4)


class SlowDownloads(Downloads):
    async def _download(self, model, kind):
        await asyncio.sleep(DOWNLOAD_S)
        install(model, width=768)


def with_a_failing_gpu(events):
    def think(part, order):
        if part.on_gpu:
            asyncio.get_running_loop().call_soon(workers.crash)
        return 1, Transcript("", "en", elapsed_s=7 if part.name == "large-v3-turbo" else 0.5)

    workers = Workers(think)
    return Resources(SETTINGS, HARDWARE, events, workers)


def manager():
    events = Events()
    return ModelManager(SETTINGS, with_a_failing_gpu(events), SlowDownloads(events), events)


@in_no_time
async def test_the_gpus_model_serves_on_the_cpu_only_until_the_cpus_own_is_there():
    (models := manager()).refresh()
    await asyncio.sleep(DOWNLOAD_S / 2)
    assert (models.profile.name, models.download) == ("cpu large-v3-turbo", 'Downloading "small": 0 %')
    assert "the GPU is not used" in models.reason
    await asyncio.sleep(DOWNLOAD_S)
    assert (models.profile.name, models.current.name, models.problem) == ("cpu small", "small", None)
    assert "the GPU is not used" in models.reason


@in_no_time
async def test_nor_does_it_go_on_giving_parakeet_second_opinions():
    store_path("parakeet").symlink_to(install_model("parakeet"))
    (models := manager()).refresh()
    await asyncio.sleep(10)
    await models.resources.wake(models.helpers[:1])
    await asyncio.sleep(10)
    assert (models.current.name, models.preparing) == ("parakeet", False)
    await asyncio.sleep(DOWNLOAD_S)
    assert (models.current.name, models.helpers[0].name) == ("parakeet", "small")


@in_no_time
async def test_the_cpus_time_is_not_remembered_as_the_gpus():
    profile = (plan := ModelPlan(SETTINGS, HARDWARE)).choice()[0]
    await measure(with_a_failing_gpu(Events()), plan, profile)
    assert (profile.device, ModelPlan(SETTINGS, HARDWARE).speeds.of(profile)) == ("cuda", None)
