"""Affinity for the cores, and a control group for RAM."""

import os
from contextlib import suppress
from pathlib import Path

from saykey.resources.hardware.linux import group_folders, read_text

_DAEMON_GROUP, _WORKER_GROUP = "saykey-daemon", "saykey-worker"


def limit_process(pid: int, cpus: tuple[int, ...], ram_bytes: int, root: Path) -> None:
    with suppress(OSError):
        _pin_threads(pid, cpus)
    with suppress(OSError):
        _cap_memory(pid, ram_bytes, root)


def _pin_threads(pid: int, cpus: tuple[int, ...]) -> None:
    pinned: set[int] = set()
    # Affinity is per thread, and one not yet pinned may start another meanwhile.
    while cpus and (threads := {int(task.name) for task in Path(f"/proc/{pid}/task").iterdir()} - pinned):
        for thread in threads:
            with suppress(ProcessLookupError):
                os.sched_setaffinity(thread, cpus)
        pinned |= threads


def _cap_memory(pid: int, ram_bytes: int, root: Path) -> None:
    """Give the worker a v2 cgroup of its own, inside the daemon's."""
    home = next(group_folders(root, ""), None)
    if home is None:
        return
    if home.name == _DAEMON_GROUP:
        home = home.parent
    elif not (ram_bytes and _split_group(home, root)):
        return
    (home / "cgroup.subtree_control").write_text("+memory")
    (home / _WORKER_GROUP).mkdir(exist_ok=True)
    (home / _WORKER_GROUP / "memory.max").write_text(str(ram_bytes or "max"))
    (home / _WORKER_GROUP / "cgroup.procs").write_text(str(pid))


def _split_group(home: Path, root: Path) -> bool:
    """Move our processes one level down, since a group that holds any can't limit groups below it."""
    members = read_text(home / "cgroup.procs").split()
    if "memory" not in read_text(home / "cgroup.controllers").split():
        return False
    # A group shared with a terminal or a whole session is not ours to rearrange.
    if not members or not all(_descends_from_us(member, root) for member in members):
        return False
    (home / _DAEMON_GROUP).mkdir(exist_ok=True)
    for member in members:
        with suppress(ProcessLookupError):
            (home / _DAEMON_GROUP / "cgroup.procs").write_text(member)
    return True


def _descends_from_us(pid: str, root: Path) -> bool:
    while pid != str(os.getpid()):
        after_name = read_text(root / "proc" / pid / "stat").rpartition(")")[2].split()
        if not after_name:
            return False
        pid = after_name[1]
    return True
