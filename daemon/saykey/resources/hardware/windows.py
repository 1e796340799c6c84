"""Processors and memory on Windows."""

import ctypes
import struct
import winreg
from contextlib import suppress
from ctypes import wintypes
from pathlib import Path

kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)

_THIS_PROCESS = wintypes.HANDLE(-1)
_RELATION_PROCESSOR_CORE = 0
# SYSTEM_LOGICAL_PROCESSOR_INFORMATION: a mask, a relationship, and a union of 16 bytes.
_PROCESSOR_RECORD = struct.Struct("NiQQ")
# MEMORYSTATUSEX: its length, the load, then seven sizes of which the first is the RAM.
_MEMORY_STATUS = struct.Struct("II7Q")


def cores(root: Path) -> list[list[int]]:
    """The logical processors that this process may use, grouped by physical core."""
    allowed, system = ctypes.c_size_t(), ctypes.c_size_t()
    kernel32.GetProcessAffinityMask(_THIS_PROCESS, ctypes.byref(allowed), ctypes.byref(system))
    size = wintypes.DWORD()
    kernel32.GetLogicalProcessorInformation(None, ctypes.byref(size))
    buffer = ctypes.create_string_buffer(size.value)
    if not kernel32.GetLogicalProcessorInformation(buffer, ctypes.byref(size)):
        return []
    masks = (
        mask & (allowed.value or mask)
        for mask, relation, _, _ in _PROCESSOR_RECORD.iter_unpack(buffer.raw)
        if relation == _RELATION_PROCESSOR_CORE
    )
    return [[bit for bit in range(mask.bit_length()) if mask >> bit & 1] for mask in masks if mask]


def ram_bytes(root: Path) -> int:
    status = ctypes.create_string_buffer(struct.pack("I", _MEMORY_STATUS.size), _MEMORY_STATUS.size)
    kernel32.GlobalMemoryStatusEx(status)
    return int(_MEMORY_STATUS.unpack(status.raw)[2])


def cpu_name(root: Path) -> str:
    path = r"HARDWARE\DESCRIPTION\System\CentralProcessor\0"
    with suppress(OSError), winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, path) as key:
        return str(winreg.QueryValueEx(key, "ProcessorNameString")[0]).strip()
    return ""
