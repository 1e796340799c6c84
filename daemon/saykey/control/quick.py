"""`saykey record`, for key bindings: done sooner than `socket` and `json` could be imported."""

import _socket

from saykey.control.address import control_dir, is_private, socket_path

ACTIONS = ("start", "stop", "toggle", "cancel")


def record(action: str) -> bytes | None:
    """The daemon's reply, or None if it could not be asked."""
    connection = _socket.socket(_socket.AF_UNIX)
    try:
        if not is_private(control_dir()):
            return None
        connection.settimeout(10)
        connection.connect(socket_path())
        connection.sendall(b'{"command":"record","action":"%s"}\n' % action.encode())
    except OSError:
        return None
    reply = b""
    try:
        while not reply.endswith(b"\n") and (more := connection.recv(4096)):
            reply += more
    except OSError:
        pass
    return reply
