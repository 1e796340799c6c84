"""`saykey record`, for key bindings: done sooner than `socket` and `json` could be imported."""

import io
import time

from saykey.control.transport import transport

ACTIONS = ("start", "stop", "toggle", "cancel")


def record(action: str) -> bytes | None:
    """The daemon's reply, or None if it could not be asked."""
    try:
        connection = transport.connect(10)
        connection.sendall(b'{"command":"record","action":"%s","time":%f}\n' % (action.encode(), time.time()))
    except OSError:
        return None
    try:
        return io.BufferedReader(connection).readline()
    except OSError:
        return b""
