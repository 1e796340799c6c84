"""Linux also says who is at the other end of a socket."""

import _socket
import os

from saykey.control.transport.unix import UnixSocket


class LinuxSocket(UnixSocket):
    def _is_same_user(self, peer: _socket.socket) -> bool:
        _, uid, _ = memoryview(peer.getsockopt(_socket.SOL_SOCKET, _socket.SO_PEERCRED, 12)).cast("I")
        return uid == os.getuid()
