"""Holds a running worker to the user's limits, as far as the system allows without privileges."""

import sys
from pathlib import Path
from typing import NamedTuple

from saykey.resources.hardware import MB, Hardware
from saykey.settings.schema import LimitSettings

if sys.platform == "win32":
    from saykey.resources.limits.windows import limit_process
elif sys.platform == "darwin":

    def limit_process(pid: int, cpus: tuple[int, ...], ram_bytes: int, root: Path) -> tuple[bool, bool]:
        return False, False

else:
    from saykey.resources.limits.linux import limit_process


class Enforced(NamedTuple):
    """The limits that the system now holds the worker to."""

    threads: bool
    ram: bool


def apply_limits(pid: int, limits: LimitSettings, hardware: Hardware, root: Path = Path("/")) -> Enforced:
    """Call it when a worker starts and when the limits change. A limit of zero is lifted.

    What can't be enforced, even because the worker has gone, shows in the result and is no error.
    """
    pinned, capped = limit_process(pid, hardware.cpu_ids[: limits.threads or None], limits.ram_mb * MB, root)
    return Enforced(pinned and bool(limits.threads), capped and bool(limits.ram_mb))
