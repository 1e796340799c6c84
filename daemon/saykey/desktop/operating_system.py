"""What Saykey needs from an operating system. Each system's folder has a subclass, in its system.py.

A subclass imports its back ends only when they are asked for, as each process needs few of them.
"""

import asyncio
import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Coroutine
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from saykey.checks import Check
from saykey.desktop.file_watch import FileWatch
from saykey.desktop.interfaces import Desktop, DesktopError
from saykey.desktop.login import LoginEntry, remove, write
from saykey.desktop.screen import FontFile, Screen
from saykey.settings.hotkey import Hotkey
from saykey.settings.schema import DesktopSettings, Settings

FIELDS_OFF = Check("fields", "ok", "not read, as text.read_field is false")


class Backends(Protocol):
    """A system's backends.py."""

    def open_desktop(
        self, settings: DesktopSettings, on_lost: Callable[[], None]
    ) -> AbstractAsyncContextManager[Desktop]: ...

    async def check_desktop(self, settings: Settings, daemon_is_running: bool) -> list[Check]:
        """The doctor's lines. It sends no key and opens no dialog."""


class Offer(NamedTuple):
    description: str
    apply: Callable[[], None]


class OperatingSystem(ABC):
    # Where the user chooses a microphone.
    sound_settings: str

    @abstractmethod
    def backends(self) -> Backends: ...

    def has_display(self) -> bool:
        """Whether a desktop is up. If so, the variables of a display that is down are dropped."""
        return "SSH_CONNECTION" not in os.environ

    async def wait_for_display(self) -> None:
        """Only on Linux can a login entry start before its display."""
        return

    def run_main(self, main: Coroutine[Any, Any, None]) -> None:
        """Runs the main coroutine of a daemon that opens the desktop."""
        asyncio.run(main)

    @abstractmethod
    def on_quit_signal(self, callback: Callable[[], None]) -> None: ...

    def tell_service_manager(self, address: str, message: str) -> None:
        return

    def keep_heap_small(self) -> None:
        """From now on, a large block such as a phrase's audio goes back to the system when it is freed."""
        return

    def give_back_memory(self) -> None:
        """Memory that this process has freed, but that its allocator still holds."""
        return

    def has_terminal(self) -> bool:
        return bool(sys.stderr and sys.stderr.isatty())

    @abstractmethod
    def show_alert(self, summary: str, body: str) -> None:
        """For a process that has neither a tray icon nor an event loop."""

    def watch_file(self, path: Path, on_change: Callable[[], object]) -> Callable[[], None]:
        """Calls back on the running loop when the file changes. Returns a function that stops the watch."""
        return FileWatch(path, on_change).stop

    async def open_file(self, path: Path) -> None:
        if not await asyncio.to_thread(self._open_in_editor, path):
            raise DesktopError(
                f"No program is set to open {path}. Open it in a text editor, or use `saykey config set`."
            )

    @abstractmethod
    def _open_in_editor(self, path: Path) -> bool: ...

    def open_outside_service(self, target: str) -> bool:
        """Opens a file or an address, if a program that Saykey started itself would be killed with it."""
        return False

    def is_another_users(self, from_port: int, to_port: int) -> bool:
        """Whether a loopback connection is known to come from another user."""
        return False

    # The overlay's process.

    @abstractmethod
    def open_screen(self) -> Screen | None:
        """None where no picture can be shown, as on Wayland without XWayland."""

    @abstractmethod
    def font_files(self, character: str) -> list[FontFile]:
        """The fonts that may have this character, best first. Some may not exist."""

    @abstractmethod
    def lower_priority(self) -> None: ...

    # Installing, and advice.

    @abstractmethod
    def saykey_command(self, *arguments: str) -> list[str]:
        """Runs this very Saykey, with no console and without the user's shell."""

    @abstractmethod
    def shell_line(self, command: list[str]) -> str:
        """The command as the user would type it."""

    @abstractmethod
    def login_entries(self) -> list[LoginEntry]:
        """The best first. The last works on any desktop."""

    def launcher_files(self) -> dict[Path, Callable[[], bytes]]:
        """Saykey's entry in the applications menu and its icons, each with what makes its content."""
        return {}

    def install_launcher(self, stop_daemon: Callable[[], None]) -> None:
        """Call it before the login entry, which may run it. macOS stops the daemon to replace its app."""
        for path, content in self.launcher_files().items():
            write(path, content())

    def remove_launcher(self) -> None:
        for path in self.launcher_files():
            remove(path)

    def completion_files(self) -> dict[str, Path]:
        """Where each shell looks for Saykey's completion script."""
        return {}

    def offer_shortcut(self, hotkey: Hotkey) -> Offer | None:
        """A shortcut of the desktop's own, where Saykey can't see its hotkey."""
        return None

    def offer_accessibility(self) -> Offer | None:
        """A switch of the desktop's, without which some applications don't show their fields."""
        return None

    def remove_shortcut(self) -> None:
        return

    def portaudio_command(self) -> str:
        """The command that installs PortAudio, where it does not come with Saykey."""
        return ""

    def unmute_command(self) -> str:
        """Empty unless the default microphone is known to be muted."""
        return ""
