"""The scheduler with real worker processes."""

import asyncio

import psutil
import pytest
from msgspec.structs import replace

from saykey.engines.engine import DetectVoice
from saykey.engines.interfaces import ModelError, Part
from saykey.errors import SaykeyError
from saykey.events import Events
from saykey.resources.hardware import detect_hardware
from saykey.resources.scheduler import own_resources
from saykey.settings.schema import Settings
from tests.rig.desktop import wait_until
from tests.rig.speech import REPOSITORY

ECHO = Part(name="echo", engine="tests.rig.engines:Echo", memory_mb=1)


@pytest.fixture
async def resources(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(REPOSITORY))
    async with own_resources(Settings(), detect_hardware(), Events()) as resources:
        resources.budget_mb = 10
        yield resources


def ask(resources, order="", part=ECHO, pcm=b""):
    return asyncio.create_task(resources.run(part, DetectVoice(pcm, order.encode())))


async def test_each_host_has_a_process_whose_replies_may_carry_audio_and_sleep_ends_them_all(resources):
    audio, parts = bytes(range(256)) * 8000, (ECHO, replace(ECHO, name="same"), replace(ECHO, host="other"))
    answers = await asyncio.gather(*(ask(resources, part=part, pcm=audio) for part in parts))
    first, second, third = (int(answer.probabilities[0]) for answer in answers)
    assert first == second != third and all(answer.state == audio for answer in answers)
    assert await resources.sleep()
    assert not psutil.pid_exists(first) and not psutil.pid_exists(third)


async def test_a_cancelled_computation_is_interrupted_and_the_worker_lives_on(resources, tmp_path):
    waiting = ask(resources, f"wait {tmp_path}/begun")
    await asyncio.to_thread(wait_until, (tmp_path / "begun").exists, "the computation")
    pids = resources.worker_pids
    waiting.cancel()
    assert (await ask(resources)).probabilities == pids


async def test_a_worker_that_hangs_is_replaced(resources, tmp_path, monkeypatch, caplog):
    await ask(resources)
    [first] = resources.worker_pids
    monkeypatch.setattr("saykey.resources.worker._PATIENCE_S", 3)
    assert (await ask(resources, f"freeze {tmp_path}/frozen")).probabilities != [first]
    assert "stopped answering" in caplog.text


async def test_an_engines_refusal_is_final_and_its_bug_is_not_blamed_on_memory(resources):
    with pytest.raises(ModelError, match="damaged"):
        await ask(resources, "refuse")
    assert resources.worker_pids
    with pytest.raises(SaykeyError, match=r"KeyError.*saykey doctor"):
        await ask(resources, "break")
