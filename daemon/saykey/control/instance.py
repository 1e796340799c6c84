"""Makes sure that a user has one daemon."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from saykey.control.address import control_dir, is_private
from saykey.errors import SaykeyError

_PID_BYTES = 32

if sys.platform == "win32":
    import msvcrt

    _FOLDER_VARIABLE = "LOCALAPPDATA"

    def _close_to_others(folder: Path) -> None:
        """The user's profile is closed to others already."""

    def _take(lock: int) -> None:
        # A locked byte can't be read, so it lies beyond the process id.
        os.lseek(lock, _PID_BYTES, os.SEEK_SET)
        try:
            msvcrt.locking(lock, msvcrt.LK_NBLCK, 1)
        except OSError as error:
            raise BlockingIOError from error

else:
    import fcntl

    _FOLDER_VARIABLE = "XDG_RUNTIME_DIR"

    def _close_to_others(folder: Path) -> None:
        if (status := folder.lstat()).st_uid == os.getuid() and stat.S_ISDIR(status.st_mode):
            folder.chmod(0o700)

    def _take(lock: int) -> None:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)


@contextmanager
def only_instance() -> Iterator[None]:
    """The lock dies with the process, so whatever else is in the folder can be taken to be stale."""
    folder = Path(control_dir())
    try:
        folder.mkdir(mode=0o700, exist_ok=True, parents=sys.platform != "linux")
        _close_to_others(folder)
        if not is_private(str(folder)):
            raise SaykeyError(
                f"{folder} belongs to another user. Set XDG_RUNTIME_DIR to a folder of your own."
            )
        lock = (folder / "daemon.lock").open("a+b", buffering=0)
    except OSError as error:
        raise SaykeyError(f"Can't use {folder}: {error.strerror}. Check {_FOLDER_VARIABLE}.") from error
    with lock:
        try:
            _take(lock.fileno())
        except BlockingIOError:
            lock.seek(0)
            pid = lock.read(_PID_BYTES).decode(errors="replace").strip()
            raise SaykeyError(
                f"Saykey is already running, as process {pid}. `saykey quit` ends it."
            ) from None
        with suppress(OSError):  # The id is only for that message, and the disk may be full.
            lock.truncate(0)
            lock.write(b"%d\n" % os.getpid())
        yield
