"""Which program a process runs, and whether it is running."""

from pathlib import Path

# What a bus sees in place of a Flatpak application.
SANDBOX_PROXY = "xdg-dbus-proxy"


def program_of(pid: int) -> str:
    """The name of its executable, or "" if it has ended or is another user's."""
    try:
        # The mark appears when a running program is upgraded.
        return Path(f"/proc/{pid}/exe").readlink().name.removesuffix(" (deleted)")
    except OSError:
        return ""


def is_frozen(pid: int) -> bool:
    """Whether it is stopped, or waiting for a disk."""
    return _state_of(pid) in ("T", "t", "D")


def is_busy(pid: int) -> bool:
    return _state_of(pid) in ("T", "t", "D", "R")


def _state_of(pid: int) -> str:
    try:
        # It follows the program's name, which may have brackets of its own.
        return chr(Path(f"/proc/{pid}/stat").read_bytes().rpartition(b") ")[2][0])
    except (OSError, IndexError):
        return ""
