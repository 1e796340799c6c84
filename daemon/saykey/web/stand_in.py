"""Starts a daemon without the desktop when none is running, and ends it again."""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from saykey.app.config import load_settings
from saykey.control import client
from saykey.errors import SaykeyError

_PATIENCE_S = 30


@contextmanager
def a_daemon() -> Iterator[bool]:
    """Gives whether one had to be started."""
    if _answers():
        yield False
        return
    load_settings()  # A mistake in them is then told once, and by this process.
    command = (sys.executable, "-P", "-m", "saykey", "run", "--no-desktop", "--stand-in")
    # Leaving the block closes its input, which ends it.
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as daemon:
        deadline = time.monotonic() + _PATIENCE_S
        while not _answers():
            if time.monotonic() > deadline or (daemon.poll() is not None and not _answers()):
                daemon.kill()
                raise SaykeyError("The daemon did not start. Run `saykey run --no-desktop` to see why.")
            time.sleep(0.05)
        yield True


def _answers() -> bool:
    try:
        client.request("status")
    except client.NoDaemon:
        return False
    return True
