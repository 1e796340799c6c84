"""The daemon's side of being a service: sd_notify(3), and waiting for the desktop."""

import asyncio
import os
import socket
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

_unattended = False


def mark_unattended() -> None:
    """Nobody is there to read an error and try again, so a missing display is waited for."""
    global _unattended
    _unattended = True


@asynccontextmanager
async def supervised() -> AsyncIterator[None]:
    """Ready at once, as the desktop's login waits for that. Does nothing outside systemd."""
    # Taken out, so that no child speaks for the daemon.
    address = os.environ.pop("NOTIFY_SOCKET", "")
    watchdog_us = os.environ.pop("WATCHDOG_USEC", "")
    watched = os.environ.pop("WATCHDOG_PID", str(os.getpid()))
    if not address:
        yield
        return
    mark_unattended()
    notify(address, "READY=1")
    feeding = None
    if watchdog_us.isdecimal() and int(watchdog_us) and watched == str(os.getpid()):
        feeding = asyncio.create_task(_feed_watchdog(address, int(watchdog_us) / 2e6))
    try:
        yield
    finally:
        if feeding:
            feeding.cancel()
        notify(address, "STOPPING=1")


def notify(address: str, message: str) -> None:
    if sys.platform == "linux":
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
            manager.settimeout(1)
            manager.sendto(message.encode(), "\0" + address[1:] if address.startswith("@") else address)


async def _feed_watchdog(address: str, interval_s: float) -> None:
    # On the event loop, so that a stuck loop is what the watchdog notices.
    while True:
        await asyncio.sleep(interval_s)
        notify(address, "WATCHDOG=1")


async def wait_for_display() -> None:
    """Returns at once when started by hand, where an error is of more use than a wait."""
    if sys.platform == "linux" and (_unattended or "NOTIFY_SOCKET" in os.environ):
        from saykey.desktop.linux.display import display_answers

        await display_answers()
