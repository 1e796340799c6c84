"""Which program a process runs."""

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
