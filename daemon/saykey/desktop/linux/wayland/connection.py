"""One connection to the compositor. Saykey needs few requests, so it writes them itself."""

import asyncio
import itertools
import logging
import os
import socket
import struct
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from saykey.desktop.interfaces import DesktopError
from saykey.desktop.linux.display import runtime_dir
from saykey.events import within

log = logging.getLogger(__name__)

TIMEOUT_S = 5.0
DISPLAY, REGISTRY = 1, 2
SYNC, GET_REGISTRY, BIND = 0, 1, 0
GLOBAL = ERROR = 0
DELETE_ID = 1
# In one message, as libwayland sends them.
MAX_DESCRIPTORS = 28
HEADER = struct.Struct("=II")


class ConnectionLost(DesktopError):
    def __init__(self, refusal: str) -> None:
        cause = f"hung up on Saykey: {refusal}" if refusal else "does not answer"
        super().__init__(f"The Wayland compositor {cause}. Start Saykey again from your desktop.")


def request(target: int, opcode: int, *arguments: int | str) -> bytes:
    body = b"".join(struct.pack("=I", each) if isinstance(each, int) else _string(each) for each in arguments)
    return HEADER.pack(target, (HEADER.size + len(body)) << 16 | opcode) + body


def _string(text: str) -> bytes:
    data = text.encode() + b"\0"
    return struct.pack("=I", len(data)) + data + bytes(-len(data) % 4)


def string_at(body: bytes, offset: int) -> str:
    return body[offset + 4 :].partition(b"\0")[0].decode(errors="replace")


class Connection:
    """`globals` has the number of each interface that the compositor offers."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.globals: dict[str, int] = {}
        self.versions: dict[str, int] = {}
        # By object. Each gets the opcode and body of its events, and takes their `descriptors`.
        self.handlers: dict[int, Callable[[int, bytes], None]] = {}
        self.descriptors: deque[int] = deque()
        self.on_lost: Callable[[], None] = lambda: None
        self._ids = itertools.count(REGISTRY + 1)
        self._unread = b""
        # The protocol error for which the compositor hung up.
        self._refusal = ""
        self._syncs: dict[int, asyncio.Event] = {}
        self._loop = asyncio.get_running_loop()
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.settimeout(TIMEOUT_S)
        try:
            self._socket.connect(os.fspath(path))
        except OSError as error:
            self._socket.close()
            raise DesktopError(
                f"Can't open the Wayland display {path}. Check WAYLAND_DISPLAY, or start from a desktop."
            ) from error
        self.is_open = True
        self._loop.add_reader(self._socket, self._read)

    def compositor_process(self) -> tuple[int, int]:
        """Its process id and user id."""
        pid, uid, _ = struct.unpack(
            "=iII", self._socket.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
        )
        return pid, uid

    def new_id(self) -> int:
        """The compositor wants ids used in the order in which they are taken."""
        return next(self._ids)

    def bind(self, interface: str, version: int = 1) -> int:
        bound = self.new_id()
        self.send(request(REGISTRY, BIND, self.globals[interface], interface, version, bound))
        return bound

    def send(self, data: bytes, descriptors: Sequence[int] = ()) -> None:
        try:
            sent = socket.send_fds(self._socket, [data], descriptors) if descriptors else 0
            self._socket.sendall(data[sent:])
        except OSError as error:
            if self.is_open and isinstance(error, ConnectionError):
                self._read()  # It may have said why.
            self._lose()
            raise ConnectionLost(self._refusal) from error

    async def round_trip(self) -> None:
        """Returns once the compositor has handled all that was sent."""
        callback = self.new_id()
        self._syncs[callback] = done = asyncio.Event()
        try:
            self.send(request(DISPLAY, SYNC, callback))
            if not (await within(TIMEOUT_S, done.wait()) and self.is_open):
                raise ConnectionLost(self._refusal)
        finally:
            del self._syncs[callback]

    def close(self) -> None:
        if self.is_open:
            self.is_open = False
            self._loop.remove_reader(self._socket)
            self._socket.close()
            for done in self._syncs.values():
                done.set()

    def _lose(self) -> None:
        if self.is_open:
            self.close()
            self._loop.call_soon(self.on_lost)

    def _read(self) -> None:
        try:
            data, descriptors, _, _ = socket.recv_fds(self._socket, 65536, MAX_DESCRIPTORS)
            for descriptor in descriptors:
                os.set_inheritable(descriptor, False)
            self.descriptors.extend(descriptors)
        except OSError:
            data = b""
        if not data:
            self._lose()
        self._unread += data
        for sender, opcode, body in self._whole_events():
            if sender in self._syncs:
                self._syncs[sender].set()
            elif (sender, opcode) == (REGISTRY, GLOBAL):
                self.globals.setdefault(interface := string_at(body, 4), HEADER.unpack_from(body)[0])
                self.versions.setdefault(interface, struct.unpack("=I", body[-4:])[0])
            elif handler := self.handlers.get(sender):
                handler(opcode, body)
            elif (sender, opcode) == (DISPLAY, DELETE_ID):
                self.handlers.pop(struct.unpack("=I", body)[0], None)
            elif (sender, opcode) == (DISPLAY, ERROR):
                self._refusal = string_at(body, 8)
                log.error("Wayland protocol error: %s", self._refusal)
                self._lose()

    def _whole_events(self) -> Iterator[tuple[int, int, bytes]]:
        while len(self._unread) >= HEADER.size:
            sender, word = HEADER.unpack_from(self._unread)
            if len(self._unread) < (size := max(word >> 16, HEADER.size)):
                return
            body, self._unread = self._unread[HEADER.size : size], self._unread[size:]
            yield sender, word & 0xFFFF, body


async def open_wayland() -> Connection:
    """The display that WAYLAND_DISPLAY names, or else the first in the runtime folder that answers."""
    name = os.environ.get("WAYLAND_DISPLAY")
    found = [] if name else sorted(runtime_dir().glob("wayland-[0-9]"))
    *others, last = found or [runtime_dir() / (name or "wayland-0")]
    for path in others:
        with suppress(DesktopError):
            return await _open(path)
    return await _open(last)


async def _open(path: Path) -> Connection:
    connection = Connection(path)
    try:
        connection.send(request(DISPLAY, GET_REGISTRY, REGISTRY))
        await connection.round_trip()
    except BaseException:
        connection.close()
        raise
    return connection
