"""The control channel on Linux and macOS: a socket in a private folder."""

import asyncio
import os
import socket
import struct
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from saykey.control.address import socket_path
from saykey.errors import SaykeyError

assert sys.platform != "win32"


@asynccontextmanager
async def listening(
    welcome: Callable[[asyncio.StreamReader, asyncio.StreamWriter], Awaitable[None]], limit: int
) -> AsyncIterator[None]:
    async def admit(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if _is_same_user(writer.get_extra_info("socket")):
            await welcome(reader, writer)
        else:
            writer.close()

    path = Path(socket_path())
    try:
        path.unlink(missing_ok=True)
        server = await asyncio.start_unix_server(admit, path, limit=limit)
        path.chmod(0o600)
    except OSError as error:
        raise SaykeyError(
            f"Can't listen on {path}: {error.strerror or error}. Check XDG_RUNTIME_DIR."
        ) from error
    try:
        yield
    finally:
        server.close()
        path.unlink(missing_ok=True)


def _is_same_user(connection: socket.socket) -> bool:
    if sys.platform == "linux":
        _, uid, _ = struct.unpack("iII", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
        return bool(uid == os.getuid())
    # The folder's permissions keep others out.
    return True
