"""The control socket: JSON lines, for the same user only."""

import asyncio
import os
import socket
import struct
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from saykey.app.daemon import Daemon
from saykey.control.address import socket_path
from saykey.control.commands import Request, as_event, carry_out
from saykey.errors import SaykeyError

LONGEST_REQUEST = 64 * 1024
MOST_UNREAD = 256 * 1024
MOST_CLIENTS = 64
_IDLE_CLIENT_S = 60


@asynccontextmanager
async def serving(daemon: Daemon) -> AsyncIterator[None]:
    clients: set[_Client] = set()

    async def welcome(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        client = _Client(daemon, reader, writer)
        clients.add(client)
        try:
            if len(clients) > MOST_CLIENTS:
                client.refuse(f"Saykey serves {MOST_CLIENTS} clients at most. Close one.")
            elif _is_same_user(writer.get_extra_info("socket")):
                with suppress(OSError, asyncio.CancelledError):
                    await client.serve()
        finally:
            clients.remove(client)
            client.close()

    path = Path(socket_path())
    try:
        path.unlink(missing_ok=True)
        server = await asyncio.start_unix_server(welcome, path, limit=LONGEST_REQUEST)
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
        for client in clients:
            client.close()


def _is_same_user(connection: socket.socket) -> bool:
    # Where the system can't say, the folder's permissions still keep others out.
    if not hasattr(socket, "SO_PEERCRED"):
        return True
    _, uid, _ = struct.unpack("iII", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
    return bool(uid == os.getuid())


class _Client:
    def __init__(self, daemon: Daemon, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._daemon = daemon
        self._reader = reader
        self._writer = writer

    async def serve(self) -> None:
        while line := await self._next_line():
            try:
                request = msgspec.json.decode(line, type=Request)
                self._send({"ok": True, **await carry_out(self._daemon, request)})
            except (msgspec.MsgspecError, UnicodeError, RecursionError) as error:
                self.refuse(f'Send one JSON object a line, like {{"command": "status"}}: {str(error)[:200]}')
                return
            except SaykeyError as error:
                self.refuse(str(error))
                continue
            if request.command == "follow":
                await self._follow(request.text)
                return
            # Lines that are already here would otherwise keep the loop from everything else.
            await asyncio.sleep(0)

    def refuse(self, message: str) -> None:
        self._send({"ok": False, "error": message})

    def close(self) -> None:
        self._writer.close()
        if self._writer.transport.get_write_buffer_size():
            asyncio.get_running_loop().call_later(_IDLE_CLIENT_S, self._writer.transport.abort)

    async def _next_line(self) -> bytes:
        try:
            async with asyncio.timeout(_IDLE_CLIENT_S):
                return b"" if self._writer.is_closing() else await self._reader.readline()
        except ValueError:
            self.refuse(f"A request may be {LONGEST_REQUEST} bytes at most.")
            return b""

    async def _follow(self, text: bool) -> None:
        unfollow = self._daemon.follow(lambda news: self._send(as_event(news)), text)
        try:
            # A follower has nothing more to say: this returns when it hangs up.
            while (await self._reader.read(LONGEST_REQUEST)).isspace():
                pass
        finally:
            unfollow()

    def _send(self, message: dict[str, Any]) -> None:
        if self._writer.transport.get_write_buffer_size() > MOST_UNREAD:
            self._writer.transport.abort()
        if not self._writer.is_closing():
            self._writer.write(msgspec.json.encode(message) + b"\n")
