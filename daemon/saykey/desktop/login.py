"""A way of starting at login, and the tools for putting one in place."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from saykey import child
from saykey.errors import SaykeyError

# Says whether a daemon that was just started has ended already.
HasEnded = Callable[[], bool]


class LoginEntry(Protocol):
    name: str
    # Where it is kept, for people to read.
    place: str
    # Shows the log, where that is not in Saykey's own file.
    log_command: str = ""

    def installed(self) -> bool: ...
    def require_possible(self) -> None:
        """Raises SaykeyError if it can't be installed here."""
        return

    def install(self) -> None: ...
    def uninstall(self) -> None: ...

    def start(self) -> HasEnded | None:
        """None if there is no service manager to ask."""
        return None

    def obstacle(self) -> str:
        """Why it can't work on this desktop."""
        return ""

    def step_left_to_the_user(self) -> str:
        return ""


def write(path: Path, content: str | bytes) -> None:
    """In one step, as desktops watch these folders and read a file the moment it appears."""
    draft = path.with_name(f".{path.name}.new")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(content.encode(errors="surrogateescape") if isinstance(content, str) else content)
        draft.replace(path)
    except OSError as error:
        raise SaykeyError(f"Can't write {path}: {error.strerror}. Mend that, and try again.") from error


def remove(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise SaykeyError(f"Can't remove {path}: {error.strerror}. Mend that, and try again.") from error


def try_tool(*command: str) -> str | None:
    """What a service manager's tool prints, or None if it is missing or fails."""
    return child.output_of(*command, timeout_s=60)


def run_tool(*command: str) -> str:
    """Like `try_tool`, but a failure is a SaykeyError."""
    try:
        status, output, errors = child.run(*command, timeout_s=60)
    except OSError as error:
        raise SaykeyError(f"`{' '.join(command)}` could not be run: {error}") from error
    if status:
        raise SaykeyError(
            f"`{' '.join(command)}` failed: {errors.decode(errors='replace').strip() or status}"
        )
    return output.decode(errors="replace").strip()
