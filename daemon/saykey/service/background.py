"""A daemon with no terminal: starting one, and where its log and its errors go."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from saykey import child
from saykey.control import client
from saykey.control.instance import stop_daemon, wait_until
from saykey.desktop.login import HasEnded, LoginEntry
from saykey.desktop.system import system
from saykey.errors import SaykeyError
from saykey.service.login import installed_entry
from saykey.settings.paths import cache_dir

_LOG_LIMIT_BYTES = 1 << 20


def daemon_status() -> dict[str, Any] | None:
    """None unless a daemon runs on the desktop. One that only serves the page gives way to a new one."""
    status = client.status()
    return status if status and status["desktop"] else None


def start() -> dict[str, Any]:
    """The status of the daemon: the one that runs already, or else a new one."""

    def answer() -> dict[str, Any] | None:
        with suppress(SaykeyError):
            return daemon_status()
        return None

    if status := daemon_status():
        return status
    entry = installed_entry()
    has_ended = (entry and entry.start()) or _spawn()
    wait_until(lambda: has_ended() or answer())
    if status := answer():
        return status
    cause = "" if entry and entry.log_command else _last_error()
    raise SaykeyError(f"Saykey did not start. {cause or 'Run `saykey doctor`.'} The log: {log_place(entry)}")


def stop() -> None:
    with suppress(client.NoDaemon):
        stop_daemon()


def _spawn() -> HasEnded:
    daemon = child.spawn(system.saykey_command("service", "run"), detached=True, cwd=Path.home())
    return lambda: daemon.poll() is not None


def log_place(entry: LoginEntry | None) -> str:
    return f"`{entry.log_command}`" if entry and entry.log_command else str(_log_file())


def _log_file() -> Path:
    return cache_dir() / "saykey.log"


def log_to_file() -> None:
    """Does nothing if the journal or a terminal takes the log. pythonw starts with no streams."""
    if "NOTIFY_SOCKET" in os.environ or system.has_terminal():
        return
    path = _log_file()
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


def _last_error() -> str:
    """The message that the last daemon ended with, if it did."""
    with suppress(OSError, IndexError):
        line = _log_file().read_text(encoding="utf-8", errors="replace").splitlines()[-1]
        if line.startswith("saykey: "):
            return line.removeprefix("saykey: ")
    return ""


@contextmanager
def errors_shown_on_the_desktop() -> Iterator[None]:
    """At login or from the menu there is no terminal, so a failed start would go unseen."""
    try:
        yield
    except SaykeyError as error:
        if not system.has_terminal() and system.has_display():
            system.show_alert("Saykey is not running", str(error))
        raise
