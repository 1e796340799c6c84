"""`saykey record`, for key bindings: done sooner than `socket` and `json` could be imported."""

import sys

ACTIONS = ("start", "stop", "toggle", "cancel")

if sys.platform == "win32":
    from saykey.control.pipe import connect as connect
else:
    import _socket

    from saykey.control.address import control_dir, is_private, socket_path

    def connect(timeout_s: float | None) -> _socket.socket:
        """Raises OSError unless a daemon of this user's is listening."""
        if not is_private(control_dir()):
            raise PermissionError
        connection = _socket.socket(_socket.AF_UNIX)
        try:
            connection.settimeout(timeout_s)
            connection.connect(socket_path())
        except OSError:
            connection.close()
            raise
        return connection


def record(action: str) -> bytes | None:
    """The daemon's reply, or None if it could not be asked."""
    try:
        connection = connect(10)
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
