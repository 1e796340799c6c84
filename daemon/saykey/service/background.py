"""A daemon with no terminal: starting one, and the file that it logs to."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from saykey.service.command import saykey_command
from saykey.service.entry import HasEnded
from saykey.settings.paths import cache_dir

_LOG_LIMIT_BYTES = 1 << 20


def log_file() -> Path:
    return cache_dir() / "saykey.log"


def spawn_daemon() -> HasEnded:
    nowhere = subprocess.DEVNULL
    daemon = subprocess.Popen(
        saykey_command("service", "run"),
        stdin=nowhere,
        stdout=nowhere,
        stderr=nowhere,
        cwd=Path.home(),
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
    return lambda: daemon.poll() is not None


def log_to_file() -> None:
    """Unless the journal or a terminal takes the log. Under pythonw, descriptors 0 to 2 start closed."""
    if "NOTIFY_SOCKET" in os.environ or (sys.stderr and sys.stderr.isatty() and sys.platform != "win32"):
        return
    path = log_file()
    with suppress(OSError):
        if path.stat().st_size > _LOG_LIMIT_BYTES:
            path.replace(path.with_suffix(".old"))
    nowhere = os.open(os.devnull, os.O_RDWR)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        log = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
    except OSError:
        log = nowhere
    for source, target in ((log, 2), (log, 1), (nowhere, 0)):
        os.dup2(source, target)
    sys.stdout = sys.stderr = os.fdopen(2, "w", 1, encoding="utf-8", errors="backslashreplace", closefd=False)


def last_error() -> str:
    """The message that the last daemon ended with, if it did."""
    with suppress(OSError, IndexError):
        line = log_file().read_text(encoding="utf-8", errors="replace").splitlines()[-1]
        if line.startswith("saykey: "):
            return line.removeprefix("saykey: ")
    return ""
