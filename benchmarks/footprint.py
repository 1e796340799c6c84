"""What Saykey costs while it sleeps, and how fast `saykey record` gets to it."""

import statistics
import sys
import time
from pathlib import Path

from benchmarks.report import table
from benchmarks.session import user_at_desktop
from tests.rig.desktop import wait_until
from tests.rig.panel import Panel

_IDLE_S = 30
_STARTS = 20


def _cpu_ns(processes):
    """By the scheduler's own count, which is far finer than clock ticks."""
    threads = [thread for process in processes for thread in Path(f"/proc/{process.pid}/task").iterdir()]
    return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads)


def _seconds(desktop, *command):
    started = time.perf_counter()
    desktop.run(*command, timeout=None)
    return time.perf_counter() - started


def fall_asleep(user, model):
    """Starts the daemon with its tray, dictates once, and returns its processes in deep sleep."""
    Panel(user.desktop)
    saykey = user.saykey.start(model=model, settings="[sleep]\ndeep_s = 5")
    user.dictates("report")
    user.sees("report")
    saykey.wait_for(worker_pid=None)
    wait_until(lambda: len(saykey.processes()) == 1, "the helpers to end", timeout=120)
    return saykey.processes()


def record_start_s(user):
    user.saykey.ask("wake")
    seconds = _seconds(user.desktop, user.saykey.program, "record", "start")
    user.saykey.ask("record", action="cancel")
    user.waits_for_saykey()
    return seconds


def footprint(setup):
    with user_at_desktop() as user:
        processes = fall_asleep(user, setup.model)
        before = _cpu_ns(processes)
        time.sleep(_IDLE_S)
        busy = (_cpu_ns(processes) - before) / 1e9 / _IDLE_S
        memory = [process.memory_full_info() for process in processes]
        microphone = "open" if user.microphone_is_open() else "closed"
        pairs = [
            (record_start_s(user), _seconds(user.desktop, sys.executable, "-c", "pass"))
            for _ in range(_STARTS)
        ]
    record_s, bare_s = map(statistics.median, zip(*pairs, strict=True))
    rows = [
        ["resident memory, all processes", f"{sum(each.rss for each in memory) / 2**20:.1f} MB"],
        ["of which shared with no other program", f"{sum(each.uss for each in memory) / 2**20:.1f} MB"],
        [f"CPU over {_IDLE_S} s", f"{100 * busy:.3f} % of a core"],
        ["microphone", microphone],
        ["`saykey record start`", f"{1000 * record_s:.0f} ms, {record_s / bare_s:.1f} times a bare Python"],
    ]
    table("In deep sleep, after a dictation", ["", ""], rows)
