"""Holds a running worker to the user's limits, as far as the system allows without privileges."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from saykey.resources.hardware import MB, Hardware
from saykey.resources.hardware.cgroups import group_folders, read_text
from saykey.settings.schema import LimitSettings

_DAEMON_GROUP, _WORKER_GROUP = "saykey-daemon", "saykey-worker"


class Enforced(NamedTuple):
    """The limits that the system now holds the worker to."""

    threads: bool
    ram: bool


def apply_limits(pid: int, limits: LimitSettings, hardware: Hardware, root: Path = Path("/")) -> Enforced:
    """Call it when a worker starts and when the limits change. A limit of zero is lifted.

    What can't be enforced, even because the worker has gone, shows in the result and is no error.
    """
    cpus = hardware.cpu_ids[: limits.threads or None]
    pinned = capped = False
    if sys.platform == "linux":
        with suppress(OSError):
            pinned = _pin_threads(pid, cpus)
        with suppress(OSError):
            capped = _cap_memory(pid, limits.ram_mb, root)
    elif sys.platform == "win32":
        from saykey.resources.limits.windows import limit_process

        pinned, capped = limit_process(pid, cpus, limits.ram_mb * MB)
    return Enforced(pinned and bool(limits.threads), capped and bool(limits.ram_mb))


if sys.platform == "linux":

    def _pin_threads(pid: int, cpus: tuple[int, ...]) -> bool:
        pinned: set[int] = set()
        # Affinity is per thread, and one not yet pinned may start another meanwhile.
        while cpus and (threads := {int(task.name) for task in Path(f"/proc/{pid}/task").iterdir()} - pinned):
            for thread in threads:
                with suppress(ProcessLookupError):
                    os.sched_setaffinity(thread, cpus)
            pinned |= threads
        return bool(pinned)


def _cap_memory(pid: int, ram_mb: int, root: Path) -> bool:
    """Give the worker a v2 cgroup of its own, inside the daemon's."""
    home = next(group_folders(root, ""), None)
    if home is None:
        return False
    if home.name == _DAEMON_GROUP:
        home = home.parent
    elif not (ram_mb and _split_group(home, root)):
        return False
    (home / "cgroup.subtree_control").write_text("+memory")
    (home / _WORKER_GROUP).mkdir(exist_ok=True)
    (home / _WORKER_GROUP / "memory.max").write_text(str(ram_mb * MB) if ram_mb else "max")
    (home / _WORKER_GROUP / "cgroup.procs").write_text(str(pid))
    return True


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
