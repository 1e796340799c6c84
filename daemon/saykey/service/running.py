"""Starts and stops the daemon now."""

import time
from contextlib import suppress
from typing import Any

from saykey.control import client
from saykey.control.instance import only_instance
from saykey.errors import SaykeyError
from saykey.service import background
from saykey.service.login import installed_entry, log_place

_START_S = 30.0


def daemon_status() -> dict[str, Any] | None:
    """Of a daemon on the desktop. One that only serves the web page gives way to a new one."""
    with suppress(client.NoDaemon):
        status = client.request("status")
        return status if status["desktop"] else None
    return None


def start() -> dict[str, Any]:
    """The status of the daemon: the one that runs already, or else a new one."""
    if status := daemon_status():
        return status
    entry = installed_entry()
    has_ended = entry.start() if entry else background.spawn_daemon()
    deadline = time.monotonic() + _START_S
    while time.monotonic() < deadline:
        time.sleep(0.1)
        ended = has_ended()
        with suppress(SaykeyError):
            if status := daemon_status():
                return status
        if ended:
            break
    cause = "" if entry and entry.name == "systemd" else background.last_error()
    raise SaykeyError(f"Saykey did not start. {cause or 'Run `saykey doctor`.'} The log: {log_place(entry)}")


def stop() -> None:
    """Waits until what was said has been typed, and another daemon can start."""
    try:
        events = client.follow()
        next(events)
    except client.NoDaemon:
        return
    client.request("quit")
    for _ in events:
        pass
    # The socket closes a little before the lock is let go.
    deadline = time.monotonic() + _START_S
    while time.monotonic() < deadline:
        with suppress(SaykeyError), only_instance():
            return
        time.sleep(0.05)
