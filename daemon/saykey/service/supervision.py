"""The daemon's side of being a service: sd_notify(3)."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from saykey.desktop.system import system


@asynccontextmanager
async def supervised() -> AsyncIterator[bool]:
    """Reports READY at once, as the login waits for that. Yields whether systemd started this process."""
    # Removed from the environment, so that no child notifies systemd in the daemon's name.
    address = os.environ.pop("NOTIFY_SOCKET", "")
    watchdog_us = os.environ.pop("WATCHDOG_USEC", "")
    watched = os.environ.pop("WATCHDOG_PID", str(os.getpid()))
    if not address:
        yield False
        return
    system.tell_service_manager(address, "READY=1")
    feeding = None
    if watchdog_us.isdecimal() and int(watchdog_us) and watched == str(os.getpid()):
        feeding = asyncio.create_task(_feed_watchdog(address, int(watchdog_us) / 2e6))
    try:
        yield True
    finally:
        if feeding:
            feeding.cancel()
        system.tell_service_manager(address, "STOPPING=1")


async def _feed_watchdog(address: str, interval_s: float) -> None:
    # On the event loop, so that a stuck loop is what the watchdog notices.
    while True:
        await asyncio.sleep(interval_s)
        system.tell_service_manager(address, "WATCHDOG=1")
