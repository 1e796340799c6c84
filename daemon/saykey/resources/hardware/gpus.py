"""NVIDIA GPUs, as nvidia-smi lists them."""

import os
from dataclasses import dataclass

from saykey import child

QUERY_TIMEOUT_S = 5.0


@dataclass(frozen=True)
class Gpu:
    name: str
    # With unified memory this is the usable RAM. Zero when the driver doesn't say.
    memory_mb: int
    unified_memory: bool = False
    compute_capability: float | None = None


def detect_gpus(ram_mb: int) -> tuple[Gpu, ...]:
    """Those that CUDA may use, the likeliest to be its device 0 first."""
    rows = _query("uuid,memory.total,name")
    if not rows:
        return ()
    # One query each: a field that an old driver lacks fails the whole query.
    modes, capabilities = _query("addressing_mode"), _query("compute_cap")
    override = os.environ.get("SAYKEY_UNIFIED_MEMORY", "").strip()
    gpus: dict[tuple[str, str], Gpu] = {}
    for index, row in rows.items():
        uuid, _, rest = row.partition(", ")
        memory, _, name = rest.partition(", ")
        own_mb = int(memory) if memory.isdigit() else 0
        unified = (
            override == "1" if override in ("0", "1") else not own_mb and modes.get(index) in ("ATS", "HMM")
        )
        capability = capabilities.get(index, "")
        version = float(capability) if capability.replace(".", "", 1).isdigit() else None
        gpus[index, uuid] = Gpu(name, ram_mb if unified else own_mb, unified, version)
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    if visible is None:
        # CUDA puts the fastest first, which nvidia-smi doesn't tell. The largest is the best guess.
        return tuple(sorted(gpus.values(), key=lambda gpu: -gpu.memory_mb))
    return tuple(
        gpu
        for wanted in map(str.strip, visible.split(","))
        for (index, uuid), gpu in gpus.items()
        if wanted == index or (wanted and uuid.startswith(wanted))
    )


def _query(fields: str) -> dict[str, str]:
    """The rest of each GPU's row, by its index."""
    command = ("nvidia-smi", f"--query-gpu=index,{fields}", "--format=csv,noheader,nounits")
    output = child.output_of(*command, timeout_s=QUERY_TIMEOUT_S) or ""
    rows = (line.strip().partition(", ") for line in output.splitlines())
    return {index: rest for index, _, rest in rows if index.isdigit()}
