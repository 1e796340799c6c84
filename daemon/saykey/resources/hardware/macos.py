"""Processors and memory on macOS."""

import os
from pathlib import Path

from saykey import child


def cpu_name(root: Path) -> str:
    return child.output_of("/usr/sbin/sysctl", "-n", "machdep.cpu.brand_string") or ""


def cores(root: Path) -> list[list[int]]:
    """A process can't choose among them, so they are not numbered."""
    # Apple's efficiency cores would hold the others back.
    counts = child.output_of("/usr/sbin/sysctl", "-in", "hw.perflevel0.physicalcpu", "hw.physicalcpu") or ""
    return [[] for _ in range(next((int(count) for count in counts.split() if count.isdigit()), 0))]


def ram_bytes(root: Path) -> int:
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
