"""Makes sure that a user has one daemon."""

import fcntl
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from saykey.control.address import control_dir, is_private
from saykey.errors import SaykeyError


@contextmanager
def only_instance() -> Iterator[None]:
    """The lock dies with the process, so whatever else is in the folder can be taken to be stale."""
    folder = Path(control_dir())
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
        if (status := folder.lstat()).st_uid == os.getuid() and stat.S_ISDIR(status.st_mode):
            folder.chmod(0o700)
        if not is_private(str(folder)):
            raise SaykeyError(
                f"{folder} belongs to another user. Set XDG_RUNTIME_DIR to a folder of your own."
            )
        lock = (folder / "daemon.lock").open("a+")
    except OSError as error:
        raise SaykeyError(f"Can't use {folder}: {error.strerror}. Check XDG_RUNTIME_DIR.") from error
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            lock.seek(0)
            raise SaykeyError(
                f"Saykey is already running, as process {lock.read().strip()}. `saykey quit` ends it."
            ) from None
        lock.truncate(0)
        os.write(lock.fileno(), b"%d\n" % os.getpid())
        yield
