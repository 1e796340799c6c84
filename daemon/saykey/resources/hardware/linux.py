"""Processors and memory on Linux, within what control groups, v1 or v2, allow this process."""

import math
import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath


def read_text(path: Path) -> str:
    try:
        return path.read_text(errors="replace").strip()
    except OSError:
        return ""


def cpu_name(root: Path) -> str:
    model = re.search(r"^(?:model name|Model)\s*: (.+)", read_text(root / "proc/cpuinfo"), re.MULTILINE)
    return model[1] if model else ""


def cores(root: Path) -> list[list[int]]:
    """The logical processors that this process may use, grouped by physical core."""
    groups: dict[str, list[int]] = {}
    for cpu in sorted(os.sched_getaffinity(0)):
        siblings = read_text(root / f"sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list")
        groups.setdefault(siblings or str(cpu), []).append(cpu)
    return list(groups.values())


def cpu_quota(root: Path) -> float:
    """In cores; infinite when there is none."""
    quotas = [math.inf]
    for folder in (*group_folders(root, "cpu"), *group_folders(root, "")):
        v1 = [read_text(folder / f"cpu.cfs_{name}_us") for name in ("quota", "period")]
        quota, period, *_ = read_text(folder / "cpu.max").split() + v1
        if quota.isdigit() and period.isdigit() and int(period):
            quotas.append(int(quota) / int(period))
    return min(quotas)


def ram_bytes(root: Path) -> int:
    texts = (
        read_text(folder / name)
        for folder in (*group_folders(root, "memory"), *group_folders(root, ""))
        for name in ("memory.max", "memory.high", "memory.limit_in_bytes")
    )
    installed = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return min([installed, *(int(text) for text in texts if text.isdigit())])


def group_folders(root: Path, controller: str) -> Iterator[Path]:
    """This process's group, then those above it, whose limits apply too. v2's controller is ""."""
    memberships = (line.split(":", 2) for line in read_text(root / "proc/self/cgroup").splitlines())
    group = next(
        (PurePosixPath(path) for _, names, path in memberships if controller in names.split(",")), None
    )
    if group is None:
        return
    for line in read_text(root / "proc/self/mountinfo").splitlines():
        fields = line.split()
        mounted, mount_point, kind, options = fields[3], fields[4], fields[-3], fields[-1]
        if (kind == "cgroup" and controller in options.split(",")) or (kind == "cgroup2" and not controller):
            # A container sees only its own part of the tree, at the mount point.
            inside = group.relative_to(mounted) if group.is_relative_to(mounted) else PurePosixPath()
            for folder in (inside, *inside.parents):
                yield root / mount_point.lstrip("/") / folder
