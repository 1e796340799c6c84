import asyncio
import subprocess
from unittest import mock

import psutil
import pytest

from saykey.child import OutputTooLong, run_async


@pytest.fixture(autouse=True)
def only_asyncio_reaps(monkeypatch):
    """If `poll` gets there first, asyncio logs an unknown child process."""
    monkeypatch.setattr("saykey.child._DYING_S", 30)
    with mock.patch.object(subprocess.Popen, "poll", return_value=None) as poll:
        yield
    poll.assert_not_called()


async def test_a_program_that_hangs_is_ended():
    with pytest.raises(TimeoutError):
        await run_async("sleep", "60", timeout_s=0.01)


async def test_a_program_that_prints_too_much_is_ended():
    with pytest.raises(OutputTooLong):
        await run_async("sh", "-c", "echo 12345; exec sleep 600", max_bytes=4, timeout_s=60)


async def test_a_cancelled_program_is_gone(tmp_path):
    started = tmp_path / "pid"
    started.touch()
    # Its input ends only once the start is over.
    script = 'read _; echo $$ >"$0"; exec sleep 60'
    running = asyncio.create_task(run_async("sh", "-c", script, started, timeout_s=60))
    while not (pid := started.read_text()):
        await asyncio.wait([running], timeout=0.01)
    running.cancel()
    await asyncio.wait([running])
    assert not psutil.pid_exists(int(pid))
