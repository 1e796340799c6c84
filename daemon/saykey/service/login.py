"""How Saykey is started at login."""

from saykey.desktop.login import LoginEntry
from saykey.desktop.system import system
from saykey.errors import SaykeyError


def installed_entry() -> LoginEntry | None:
    return next((entry for entry in system.login_entries() if entry.installed()), None)


def choose(method: str | None) -> LoginEntry:
    known = {entry.name: entry for entry in system.login_entries()}
    method = method or _best_entry().name
    if method not in known:
        raise SaykeyError(f'"{method}" is no way to start at login here. Use {" or ".join(known)}.')
    known[method].require_possible()
    return known[method]


def install(chosen: LoginEntry) -> None:
    """Removes any other entry, as the one that started second at login would be a failed service."""
    chosen.install()
    for other in system.login_entries():
        if other.name != chosen.name:
            other.uninstall()


def uninstall() -> None:
    for entry in system.login_entries():
        entry.uninstall()


def _best_entry() -> LoginEntry:
    entries = system.login_entries()
    if not entries[0].obstacle():
        return entries[0]
    # Over SSH there is no telling what the desktop does, so an earlier choice stands.
    return (None if system.has_display() else installed_entry()) or entries[-1]
