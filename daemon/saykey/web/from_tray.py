"""The server as the daemon's child. Each line in opens the page, each line out is a problem to show.

It ends when its input closes, or some time after its last tab has.
"""

import asyncio
import os
import sys
import threading
from contextlib import suppress

from saykey.web.server import Server


async def _serve(linger_s: float) -> None:
    # On descriptors of their own, or a browser would inherit them and keep the daemon waiting.
    orders, problems = os.dup(0), os.dup(1)
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    server, loop = Server(None, linger_s), asyncio.get_running_loop()

    def complain() -> None:
        os.write(problems, b"No browser could be opened. Run `saykey web` and paste its address into one.\n")

    def obey() -> None:
        with suppress(RuntimeError):  # The loop has closed.
            while os.read(orders, 1):
                loop.call_soon_threadsafe(server.linger)
                server.show("settings", complain)
            server.end()

    threading.Thread(target=obey, daemon=True).start()
    await server.serve()


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        asyncio.run(_serve(float(sys.argv[1])))
