import os
import subprocess
import sys
from pathlib import Path

import pytest

from saykey.resources.hardware import MB, detect_hardware
from saykey.resources.limits import apply_limits
from saykey.settings.schema import LimitSettings

THREE_THREADS = """
import sys, threading
for _ in range(2):
    threading.Thread(target=threading.Event().wait, daemon=True).start()
print(flush=True)
sys.stdin.read()
"""


@pytest.fixture
def worker():
    command = [sys.executable, "-c", THREE_THREADS]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        yield process


def affinities(pid):
    return [os.sched_getaffinity(int(task.name)) for task in Path(f"/proc/{pid}/task").iterdir()]


def cgroup(root, worker, *others):
    files = {
        "proc/self/cgroup": "0::/saykey.service",
        "proc/self/mountinfo": "30 20 0:26 / /cg rw - cgroup2 cgroup2 rw",
        f"proc/{worker.pid}/stat": Path(f"/proc/{worker.pid}/stat").read_text(),
        "cg/saykey.service/cgroup.controllers": "cpu memory pids",
        "cg/saykey.service/cgroup.procs": "\n".join(map(str, (os.getpid(), worker.pid, *others))),
    }
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root / "cg/saykey.service"


def test_every_thread_is_pinned_and_then_freed(worker, tmp_path):
    hardware = detect_hardware()
    apply_limits(worker.pid, LimitSettings(threads=1), hardware, tmp_path)
    assert affinities(worker.pid) == [{hardware.cpu_ids[0]}] * 3
    apply_limits(worker.pid, LimitSettings(), hardware, tmp_path)
    assert affinities(worker.pid) == [os.sched_getaffinity(0)] * 3


def test_a_worker_that_has_gone_is_no_error(worker, tmp_path):
    worker.communicate()
    apply_limits(worker.pid, LimitSettings(1, 500), detect_hardware(), tmp_path)


def test_ram_is_capped_in_a_group_of_the_workers_own_and_lifted(worker, tmp_path):
    group = cgroup(tmp_path, worker) / "saykey-worker"
    apply_limits(worker.pid, LimitSettings(ram_mb=500), detect_hardware(), tmp_path)
    assert (group / "memory.max").read_text() == str(500 * MB)
    assert (group / "cgroup.procs").read_text() == str(worker.pid)
    (tmp_path / "proc/self/cgroup").write_text("0::/saykey.service/saykey-daemon")
    apply_limits(worker.pid, LimitSettings(), detect_hardware(), tmp_path)
    assert (group / "memory.max").read_text() == "max"


def test_a_group_shared_with_other_programs_is_left_alone(worker, tmp_path):
    home = cgroup(tmp_path, worker, os.getppid())
    apply_limits(worker.pid, LimitSettings(ram_mb=500), detect_hardware(), tmp_path)
    assert sorted(path.name for path in home.iterdir()) == ["cgroup.controllers", "cgroup.procs"]
