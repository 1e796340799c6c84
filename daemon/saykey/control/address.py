"""Where the daemon listens. `saykey record` imports this, so it imports next to nothing."""

import os
import sys

if sys.platform == "win32":

    def control_dir() -> str:
        return f"{os.environ.get('LOCALAPPDATA') or os.path.expanduser('~')}\\saykey\\run"  # noqa: PTH111

    def is_private(folder: str) -> bool:
        """It is inside the user's profile, and holds only the lock."""
        return True

else:

    def control_dir() -> str:
        runtime = os.environ.get("XDG_RUNTIME_DIR", "")
        if runtime.startswith("/"):
            return f"{runtime}/saykey"
        if sys.platform == "darwin":
            # macOS clears old files out of its temporary folders, and would take the lock.
            return os.path.expanduser("~/Library/Application Support/saykey/run")  # noqa: PTH111
        return f"/tmp/saykey-{os.getuid()}"

    def is_private(folder: str) -> bool:
        """Under /tmp, another user could have made the folder first."""
        status = os.lstat(folder)
        return status.st_uid == os.getuid() and not status.st_mode & 0o077


def socket_path() -> str:
    return f"{control_dir()}/control.sock"
