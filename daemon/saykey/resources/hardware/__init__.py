"""What this machine lets Saykey use. Sizes are in MB of 2**20 bytes."""

import os
import platform
import re
import sys
import zlib
from dataclasses import dataclass
from pathlib import Path

from saykey.resources.hardware.cgroups import cpu_quota, memory_limit, read_text
from saykey.resources.hardware.gpus import Gpu, detect_gpus, run_tool

__all__ = ["MB", "Gpu", "Hardware", "detect_hardware"]

MB = 1 << 20


@dataclass(frozen=True)
class Hardware:
    cpu_name: str
    # Logical and physical cores, both within the affinity mask and the cgroup's quota.
    cores: int
    physical_cores: int
    ram_mb: int
    gpus: tuple[Gpu, ...] = ()
    # The logical CPUs allowed, one of each physical core before any sibling. Empty on macOS.
    cpu_ids: tuple[int, ...] = ()

    @property
    def unified_memory(self) -> bool:
        return bool(self.gpus) and self.gpus[0].unified_memory

    @property
    def fingerprint(self) -> str:
        """Changes with what affects speed. Memory is rounded, as its total shifts with each kernel."""
        gpus = [(gpu.name, round(gpu.memory_mb / 1024)) for gpu in self.gpus]
        facts = (self.cpu_name, self.cores, self.physical_cores, round(self.ram_mb / 1024), gpus)
        return f"{zlib.crc32(repr(facts).encode()):08x}"


def detect_hardware(root: Path = Path("/")) -> Hardware:
    """Blocks while nvidia-smi runs. `root` is where /proc and /sys are."""
    cores: list[list[int]] = []
    physical = 0
    if sys.platform == "win32":
        from saykey.resources.hardware import windows as hardware_windows

        name, ram, cores = hardware_windows.cpu_name(), hardware_windows.ram_bytes(), hardware_windows.cores()
    else:
        ram = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
        if sys.platform == "linux":
            model = re.search(
                r"^(?:model name|Model)\s*: (.+)", read_text(root / "proc/cpuinfo"), re.MULTILINE
            )
            name, cores = model[1] if model else "", _group_by_core(root, os.sched_getaffinity(0))
        else:
            name = run_tool("/usr/sbin/sysctl", "-n", "machdep.cpu.brand_string")
            # Apple's efficiency cores would hold the others back.
            counts = run_tool("/usr/sbin/sysctl", "-in", "hw.perflevel0.physicalcpu", "hw.physicalcpu")
            physical = next((int(count) for count in counts.split() if count.isdigit()), 0)
    cpu_ids = (*(core[0] for core in cores), *(cpu for core in cores for cpu in core[1:]))
    usable = max(1, round(min(len(cpu_ids) or os.cpu_count() or 1, cpu_quota(root))))
    ram_mb = int(min(ram, memory_limit(root))) // MB
    physical = min(usable, physical or len(cores) or usable)
    return Hardware(name or platform.machine(), usable, physical, ram_mb, detect_gpus(ram_mb), cpu_ids)


def _group_by_core(root: Path, cpus: set[int]) -> list[list[int]]:
    cores: dict[str, list[int]] = {}
    for cpu in sorted(cpus):
        siblings = read_text(root / f"sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list")
        cores.setdefault(siblings or str(cpu), []).append(cpu)
    return list(cores.values())
