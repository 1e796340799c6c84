"""Picks how Saykey starts at login."""

import os
import sys

from saykey.desktop.linux import autostart, systemd
from saykey.errors import SaykeyError
from saykey.service import background
from saykey.service.entry import LoginEntry


def entries() -> list[LoginEntry]:
    if sys.platform == "win32":
        from saykey.desktop.windows.login import RunKey

        return [RunKey()]
    if sys.platform == "darwin":
        from saykey.desktop.macos.login import LaunchAgent

        return [LaunchAgent()]
    return [systemd.SystemdUnit(), autostart.AutostartEntry()]


def installed_entry() -> LoginEntry | None:
    return next((entry for entry in entries() if entry.installed()), None)


def has_desktop() -> bool:
    if sys.platform == "linux":
        from saykey.desktop.linux.display import any_display_answers

        return any_display_answers(os.environ)
    return "SSH_CONNECTION" not in os.environ


def install(method: str | None = None) -> LoginEntry:
    """Leaves one entry. Of two, the one that lost the race at login would be a failed service."""
    known = {entry.name: entry for entry in entries()}
    method = method or _best_method(list(known))
    if method not in known:
        raise SaykeyError(f'"{method}" is no way to start at login here. Use {" or ".join(known)}.')
    chosen = known.pop(method)
    chosen.install()
    for other in known.values():
        other.uninstall()
    return chosen


def _best_method(names: list[str]) -> str:
    if len(names) == 1:
        return names[0]
    if systemd.runs_the_session():
        return "systemd"
    # Over SSH there is no telling what the desktop does, so an earlier choice stands.
    earlier = None if has_desktop() else installed_entry()
    return earlier.name if earlier else "autostart"


def uninstall() -> None:
    for entry in entries():
        entry.uninstall()


def step_left_to_the_user(entry: LoginEntry) -> str:
    return autostart.step_left_to_the_user() if entry.name == "autostart" else ""


def log_place(entry: LoginEntry | None) -> str:
    return f"`{systemd.LOG_COMMAND}`" if entry and entry.name == "systemd" else str(background.log_file())
