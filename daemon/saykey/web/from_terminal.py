"""The server as `saykey web` runs it: until it is interrupted."""

import asyncio
import signal
import sys
from contextlib import suppress

from saykey.web.server import Server
from saykey.web.stand_in import a_daemon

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
        with a_daemon() as started:
            if started:
                _tell(_STANDING_IN)
            if open_browser:
                server.show(
                    "dictate", lambda: _tell("No browser could be opened. Paste the address into one.")
                )
            asyncio.run(server.serve())


def _tell(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
