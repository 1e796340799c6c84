"""A client's end of the control channel on Windows, with the methods of a socket."""

import sys

assert sys.platform == "win32"

import _winapi  # noqa: E402
from ctypes import WinError, byref  # noqa: E402
from ctypes.wintypes import HANDLE, LPVOID  # noqa: E402

from saykey.desktop.windows.api import advapi32, kernel32  # noqa: E402
from saykey.desktop.windows.processes import sid_text, user_sid  # noqa: E402

# The server may learn who the client is, but never act as it.
_IDENTIFY_ONLY = 0x0011_0000
_KERNEL_OBJECT, _OWNER = 6, 0x1
_BUSY_WAIT_MS = 10_000


def pipe_name() -> str:
    return rf"\\.\pipe\saykey-{user_sid()}"


class Connection:
    def __init__(self, handle: int, timeout_s: float | None) -> None:
        self._handle = handle
        self._timeout_ms = _winapi.INFINITE if timeout_s is None else round(timeout_s * 1000)

    def sendall(self, data: bytes) -> None:
        self._finish(_winapi.WriteFile(self._handle, data, True)[0])

    def recv(self, size: int) -> bytes:
        try:
            return self._finish(_winapi.ReadFile(self._handle, size, True)[0]).getbuffer() or b""
        except BrokenPipeError:
            return b""

    def close(self) -> None:
        _winapi.CloseHandle(self._handle)

    def _finish(self, operation: "_winapi.Overlapped") -> "_winapi.Overlapped":
        try:
            # Unlike the other waits, this one ends on Ctrl+C.
            if _winapi.WaitForMultipleObjects([operation.event], False, self._timeout_ms):
                raise TimeoutError
        except BaseException:
            operation.cancel()
            raise
        operation.GetOverlappedResult(True)
        return operation


def connect(timeout_s: float | None) -> Connection:
    """Raises OSError unless a daemon of this user's is listening."""
    handle = _open()
    try:
        # Names of pipes are shared by all users, so another could have taken this one first.
        if _owner(handle) != user_sid():
            raise PermissionError
    except OSError:
        _winapi.CloseHandle(handle)
        raise
    return Connection(handle, timeout_s)


def _open() -> int:
    access, flags = (
        _winapi.GENERIC_READ | _winapi.GENERIC_WRITE,
        _winapi.FILE_FLAG_OVERLAPPED | _IDENTIFY_ONLY,
    )
    while True:
        try:
            return _winapi.CreateFile(pipe_name(), access, 0, 0, _winapi.OPEN_EXISTING, flags, 0)
        except OSError as error:
            if error.winerror != _winapi.ERROR_PIPE_BUSY:
                raise
        _winapi.WaitNamedPipe(pipe_name(), _BUSY_WAIT_MS)


def _owner(handle: int) -> str:
    owner, descriptor = LPVOID(), LPVOID()
    if failure := advapi32.GetSecurityInfo(
        HANDLE(handle), _KERNEL_OBJECT, _OWNER, byref(owner), None, None, None, byref(descriptor)
    ):
        raise WinError(failure)
    try:
        return sid_text(owner)
    finally:
        kernel32.LocalFree(descriptor)
