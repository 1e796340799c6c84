"""NVIDIA GPUs, as nvidia-smi lists them, and whether they can be used."""

import os
from dataclasses import dataclass
from itertools import takewhile

from saykey import child
from saykey.engines.cuda import GpuProblem, gpu_problem

QUERY_TIMEOUT_S = 5.0
UNTRIED = GpuProblem("it has not been tried yet", "wait a moment")


@dataclass(frozen=True)
class Gpu:
    name: str
    # With unified memory this is the usable RAM. Zero when the driver doesn't say.
    memory_mb: int
    unified_memory: bool = False
    compute_capability: float | None = None
    # Its major version.
    driver: int | None = None


def detect_gpus(ram_mb: int, is_wanted: bool) -> tuple[tuple[Gpu, ...], GpuProblem | None]:
    """The GPUs, the likeliest to be CUDA's device 0 first, and why that one can't be used."""
    if not (listed := _listed(ram_mb)):
        return (), None
    if not is_wanted:
        return tuple(listed.values()), UNTRIED
    if not (gpus := _visible(listed)):
        hidden = GpuProblem("CUDA_VISIBLE_DEVICES hides it", "unset that variable, and start Saykey again")
        return tuple(listed.values()), hidden
    if problem := gpu_problem(gpus[0].driver, gpus[0].compute_capability):
        return gpus, problem
    if not gpus[0].memory_mb:
        fix = "if it shares the computer's RAM, start Saykey with SAYKEY_UNIFIED_MEMORY=1"
        return gpus, GpuProblem("nvidia-smi does not say how much memory it has", fix)
    return gpus, None


def _listed(ram_mb: int) -> dict[tuple[str, str], Gpu]:
    """The GPUs that nvidia-smi lists, by index and UUID."""
    if not (rows := _query("uuid,driver_version,memory.total,name")):
        return {}
    # One query each: a field that an old driver lacks fails the whole query.
    modes, capabilities = _query("addressing_mode"), _query("compute_cap")
    override = os.environ.get("SAYKEY_UNIFIED_MEMORY", "").strip()
    gpus: dict[tuple[str, str], Gpu] = {}
    for index, row in rows.items():
        uuid, _, rest = row.partition(", ")
        release, _, rest = rest.partition(", ")
        driver = int(major) if (major := release.partition(".")[0]).isdigit() else None
        memory, _, name = rest.partition(", ")
        own_mb = int(memory) if memory.isdigit() else 0
        unified = (
            override == "1" if override in ("0", "1") else not own_mb and modes.get(index) in ("ATS", "HMM")
        )
        capability = capabilities.get(index, "")
        version = float(capability) if capability.replace(".", "", 1).isdigit() else None
        gpus[index, uuid] = Gpu(name, ram_mb if unified else own_mb, unified, version, driver)
    return gpus


def _visible(gpus: dict[tuple[str, str], Gpu]) -> tuple[Gpu, ...]:
    def named(wanted: str) -> list[Gpu]:
        return [gpu for (index, uuid), gpu in gpus.items() if wanted == index or uuid.startswith(wanted)]

    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is None:
        # CUDA puts the fastest first, which nvidia-smi doesn't tell. The largest is the best guess.
        return tuple(sorted(gpus.values(), key=lambda gpu: -gpu.memory_mb))
    # CUDA reads no further than the first entry that names no GPU.
    entries = takewhile(lambda wanted: wanted and named(wanted), map(str.strip, visible.split(",")))
    return tuple(named(wanted)[0] for wanted in entries)


def _query(fields: str) -> dict[str, str]:
    """The rest of each GPU's row, by its index."""
    command = ("nvidia-smi", f"--query-gpu=index,{fields}", "--format=csv,noheader,nounits")
    output = child.output_of(*command, timeout_s=QUERY_TIMEOUT_S) or ""
    rows = (line.strip().partition(", ") for line in output.splitlines())
    return {index: rest for index, _, rest in rows if index.isdigit()}
