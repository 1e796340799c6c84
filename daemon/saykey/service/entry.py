"""What every way of starting at login can do."""

from collections.abc import Callable
from typing import Protocol

# Says whether a daemon that was just started has ended already.
HasEnded = Callable[[], bool]


class LoginEntry(Protocol):
    name: str

    @property
    def place(self) -> str:
        """Where it is kept, for people to read."""

    def installed(self) -> bool: ...
    def install(self) -> None: ...
    def uninstall(self) -> None: ...
    def start(self) -> HasEnded: ...
