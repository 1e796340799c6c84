"""Who a process belongs to, and how far it is trusted."""

import ctypes
import os
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import byref
from ctypes.wintypes import DWORD, HANDLE, LPVOID, LPWSTR
from functools import cache
from pathlib import PureWindowsPath

from saykey.desktop.windows.api import advapi32, kernel32, last_error

_QUERY_LIMITED_INFORMATION, _TOKEN_QUERY = 0x1000, 0x8
_TOKEN_USER, _TOKEN_INTEGRITY_LEVEL = 1, 25


@cache
def user_sid() -> str:
    return _token_sid(os.getpid(), _TOKEN_USER)


def outranks_us(pid: int) -> bool:
    """Windows drops keys sent to a process of a higher integrity level, and reports success."""
    try:
        return _integrity(pid) > _integrity(os.getpid())
    except PermissionError:
        return True
    except OSError:
        return False


def program_name(pid: int) -> str:
    path, length = ctypes.create_unicode_buffer(1024), DWORD(1024)
    try:
        with _opened(pid) as process:
            kernel32.QueryFullProcessImageNameW(process, 0, path, byref(length))
    except OSError:
        return ""
    return PureWindowsPath(path.value).stem


def sid_text(sid: LPVOID) -> str:
    text = LPWSTR()
    if not advapi32.ConvertSidToStringSidW(sid, byref(text)):
        raise last_error()
    try:
        return text.value or ""
    finally:
        kernel32.LocalFree(text)


def _integrity(pid: int) -> int:
    return int(_token_sid(pid, _TOKEN_INTEGRITY_LEVEL).rpartition("-")[2])


def _token_sid(pid: int, kind: int) -> str:
    token, answer = HANDLE(), ctypes.create_string_buffer(256)
    with _opened(pid) as process:
        if not advapi32.OpenProcessToken(process, _TOKEN_QUERY, byref(token)):
            raise last_error()
    try:
        if not advapi32.GetTokenInformation(token, kind, answer, len(answer), byref(DWORD())):
            raise last_error()
        # Both kinds of answer start with a pointer to the SID.
        return sid_text(LPVOID.from_buffer(answer))
    finally:
        kernel32.CloseHandle(token)


@contextmanager
def _opened(pid: int) -> Iterator[HANDLE]:
    if not (process := HANDLE(kernel32.OpenProcess(_QUERY_LIMITED_INFORMATION, False, pid))):
        raise last_error()
    try:
        yield process
    finally:
        kernel32.CloseHandle(process)
