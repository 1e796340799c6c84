"""The server as the daemon's child. Each line in names a view to open, each line out is a problem to show.

It ends when its input closes, or some time after its last use.
"""

import asyncio
import json
import os
import sys
import threading
from contextlib import suppress

from saykey.child import Parent
from saykey.errors import SaykeyError
from saykey.web.server import Server
from saykey.web.token_file import read_token

_NO_BROWSER = "No browser could be opened. Run `saykey web` and paste its address into one."


async def _serve(linger_s: float) -> None:
    parent, loop = Parent(), asyncio.get_running_loop()
    try:
        fixed_token = read_token(None)
    except SaykeyError as error:
        # The page needs none, and must still open.
        fixed_token = None
        parent.send(str(error))
    server = Server(None, fixed_token, linger_s)
    # A browser inherits descriptor 1, and may print the address, which holds a ticket.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)

    def obey() -> None:
        with suppress(RuntimeError):  # The loop has closed.
            for line in parent:
                loop.call_soon_threadsafe(server.linger)
                server.show(json.loads(line), lambda: parent.send(_NO_BROWSER))
            server.end()

    threading.Thread(target=obey, daemon=True).start()
    await server.serve()


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        asyncio.run(_serve(float(sys.argv[1])))
