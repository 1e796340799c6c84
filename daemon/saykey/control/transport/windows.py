"""The control channel on Windows: a named pipe that only this user may open.

asyncio's own pipe server lets every user, and the network, open the pipe for reading.
"""

import asyncio
import ctypes
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from ctypes import wintypes
from typing import Any

from saykey.errors import SaykeyError

assert sys.platform == "win32"

import _winapi  # noqa: E402
from asyncio.windows_utils import PipeHandle  # noqa: E402

from saykey.control.pipe import pipe_name  # noqa: E402
from saykey.desktop.windows.api import advapi32, kernel32, last_error  # noqa: E402
from saykey.desktop.windows.processes import user_sid  # noqa: E402

_REJECT_REMOTE_CLIENTS = 0x8
_BUFFER = 64 * 1024

Welcome = Callable[[asyncio.StreamReader, asyncio.StreamWriter], Awaitable[None]]


class _SecurityAttributes(ctypes.Structure):
    _fields_ = (("length", wintypes.DWORD), ("descriptor", wintypes.LPVOID), ("inherit", wintypes.BOOL))


@asynccontextmanager
async def listening(welcome: Welcome, limit: int) -> AsyncIterator[None]:
    try:
        first = _new_instance(_winapi.FILE_FLAG_FIRST_PIPE_INSTANCE)
    except OSError as error:
        raise SaykeyError(
            f"Can't listen on {pipe_name()}: {error.strerror}. End the program that has this pipe, "
            "or restart Windows."
        ) from error
    accepting = asyncio.create_task(_accept(first, welcome, limit))
    try:
        yield
    finally:
        accepting.cancel()
        await asyncio.wait([accepting])


async def _accept(waiting: PipeHandle, welcome: Welcome, limit: int) -> None:
    # The loop has no public way to serve a pipe that it did not make.
    loop: Any = asyncio.get_running_loop()
    try:
        while True:
            with suppress(OSError):  # The client has hung up already, which the first read will show.
                await loop._proactor.accept_pipe(waiting)
            # The next instance is made first, so that the name is never free for the taking.
            connected, waiting = waiting, _new_instance()
            protocol = asyncio.StreamReaderProtocol(asyncio.StreamReader(limit), welcome)
            loop._make_duplex_pipe_transport(connected, protocol)
    finally:
        waiting.close()


def _new_instance(flags: int = 0) -> PipeHandle:
    descriptor = wintypes.LPVOID()
    owned_by_and_open_to_user = f"O:{user_sid()}D:P(A;;FA;;;{user_sid()})"
    if not advapi32.ConvertStringSecurityDescriptorToSecurityDescriptorW(
        owned_by_and_open_to_user, 1, ctypes.byref(descriptor), None
    ):
        raise last_error()
    try:
        handle = kernel32.CreateNamedPipeW(
            pipe_name(),
            _winapi.PIPE_ACCESS_DUPLEX | _winapi.FILE_FLAG_OVERLAPPED | flags,
            _REJECT_REMOTE_CLIENTS,
            _winapi.PIPE_UNLIMITED_INSTANCES,
            *(_BUFFER, _BUFFER, 0),
            ctypes.byref(_SecurityAttributes(ctypes.sizeof(_SecurityAttributes), descriptor, False)),
        )
        if handle == wintypes.HANDLE(-1).value:
            raise last_error()
    finally:
        kernel32.LocalFree(descriptor)
    return PipeHandle(handle)
