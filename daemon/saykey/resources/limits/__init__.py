"""Holds a running worker to the user's limits, as far as the system allows without privileges."""

import sys
from pathlib import Path

from saykey.resources.hardware import MB, Hardware
from saykey.settings.schema import LimitSettings


def apply_limits(pid: int, limits: LimitSettings, hardware: Hardware, root: Path = Path("/")) -> None:
    """Call it when a worker starts and when the limits change. A limit of zero is lifted.

    What can't be enforced, even because the worker has gone, is no error. On macOS nothing can.
    """
    cpus, ram_bytes = hardware.cpu_ids[: limits.threads or None], limits.ram_mb * MB
    if sys.platform == "win32":
        from saykey.resources.limits import windows

        windows.limit_process(pid, cpus, ram_bytes)
    elif sys.platform != "darwin":
        from saykey.resources.limits import linux

        linux.limit_process(pid, cpus, ram_bytes, root)
