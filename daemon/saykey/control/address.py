"""Where the daemon listens. `saykey record` imports this, so it imports next to nothing."""

import os


def control_dir() -> str:
    runtime = os.environ.get("XDG_RUNTIME_DIR", "")
    return f"{runtime}/saykey" if runtime.startswith("/") else f"/tmp/saykey-{os.getuid()}"


def socket_path() -> str:
    return f"{control_dir()}/control.sock"


def is_private(folder: str) -> bool:
    """Under /tmp, another user could have made the folder first."""
    status = os.lstat(folder)
    return status.st_uid == os.getuid() and not status.st_mode & 0o077
