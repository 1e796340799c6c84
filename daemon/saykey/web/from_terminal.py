"""The server as `saykey web` runs it: until it is interrupted."""

import asyncio
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from subprocess import PIPE

from saykey import child
from saykey.app.config import load_settings
from saykey.control import client
from saykey.control.instance import wait_until
from saykey.errors import SaykeyError
from saykey.web.server import Server

_STANDING_IN = (
    "Saykey was not running, so it was started without the desktop: no hotkey, no tray. "
    "It ends with this command, and gives way if you start `saykey`."
)


def serve(port: int | None, open_browser: bool) -> None:
    server = Server(port)
    # uvicorn raises the signal again once it has shut down, and the daemon is still to be ended then.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        # The port is listening already, so whoever reads this line may connect at once.
        print(server.access.address, flush=True)
        with _a_daemon():
            if open_browser:
                server.show(
                    "dictate", lambda: _tell("No browser could be opened. Paste the address into one.")
                )
            asyncio.run(server.serve())


@contextmanager
def _a_daemon() -> Iterator[None]:
    """Starts one without the desktop if none is running, and ends it again."""
    if _daemon_answers():
        yield
        return
    load_settings()  # A mistake in them is then told once, and by this process.
    command = child.python_command("saykey", "run", "--no-desktop", "--stand-in")
    # Leaving the block closes its input, which ends it.
    with child.spawn(command, stdin=PIPE, stderr=sys.stderr) as daemon:
        wait_until(lambda: daemon.poll() is not None or _daemon_answers())
        if not _daemon_answers():
            daemon.kill()
            raise SaykeyError("The daemon did not start. Run `saykey run --no-desktop` to see why.")
        _tell(_STANDING_IN)
        yield


def _daemon_answers() -> bool:
    try:
        client.request("status")
    except client.NoDaemon:
        return False
    return True


def _tell(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
