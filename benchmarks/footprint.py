"""What Saykey costs while it sleeps, and how fast `saykey record` gets to it."""

import statistics
import sys
import time
from pathlib import Path

from benchmarks.report import table
from benchmarks.session import user_at_desktop
from tests.rig.desktop import wait_until
from tests.rig.panel import Panel
from tests.rig.speech import SAYKEY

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


def footprint(setup):
    with user_at_desktop() as user:
        Panel(user.desktop)
        saykey = user.saykey.start(model=setup.model, settings="[sleep]\ndeep_s = 5")
        user.dictates("report")
        user.sees("report")
        saykey.wait_for(worker_pid=None)
        wait_until(lambda: len(saykey.processes()) == 1, "the helpers to end", timeout=120)
        processes = saykey.processes()
        before = _cpu_ns(processes)
        time.sleep(_IDLE_S)
        busy = (_cpu_ns(processes) - before) / 1e9 / _IDLE_S
        memory = [process.memory_full_info() for process in processes]
        microphone = "open" if user.microphone_is_open() else "closed"
        bare, record = [], []
        for _ in range(_STARTS):
            saykey.ask("wake")
            bare.append(_seconds(user.desktop, sys.executable, "-c", "pass"))
            record.append(_seconds(user.desktop, SAYKEY, "record", "start"))
            saykey.ask("record", action="cancel")
            user.waits_for_saykey()
    bare_s, record_s = statistics.median(bare), statistics.median(record)
    rows = [
        ["resident memory, all processes", f"{sum(each.rss for each in memory) / 2**20:.0f} MB"],
        ["of which shared with no other program", f"{sum(each.uss for each in memory) / 2**20:.0f} MB"],
        [f"CPU over {_IDLE_S} s", f"{100 * busy:.3f} % of a core"],
        ["microphone", microphone],
        ["`saykey record start`", f"{1000 * record_s:.0f} ms, {record_s / bare_s:.1f} times a bare Python"],
    ]
    table("In deep sleep, after a dictation", ["", ""], rows)
