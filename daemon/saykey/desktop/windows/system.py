"""Windows."""

import asyncio
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from ctypes.wintypes import HANDLE
from pathlib import Path

from saykey.desktop.icons import launcher_icon
from saykey.desktop.login import LoginEntry
from saykey.desktop.operating_system import Backends, OperatingSystem
from saykey.desktop.screen import FontFile, Screen
from saykey.desktop.windows import login
from saykey.desktop.windows.api import kernel32, user32
from saykey.events import post_to
from saykey.settings.paths import data_dir

_THIS_PROCESS, _BELOW_NORMAL_PRIORITY_CLASS, _ERROR_ICON = HANDLE(-1), 0x4000, 0x10
# The interface font, then Chinese, Japanese, Korean, Indic, Thai and the rest.
_FONTS = (
    *("segoeui.ttf", "msyh.ttc", "YuGothM.ttc", "msjh.ttc", "malgun.ttf", "Nirmala.ttf", "Nirmala.ttc"),
    *("LeelawUI.ttf", "ebrima.ttf", "mmrtext.ttf", "himalaya.ttf", "seguisym.ttf", "arial.ttf", "tahoma.ttf"),
)


class Windows(OperatingSystem):
    sound_settings = "Settings > System > Sound > Input"
    saykey_command = staticmethod(login.saykey_command)

    def backends(self) -> Backends:
        from saykey.desktop.windows import backends

        return backends

    def on_quit_signal(self, callback: Callable[[], None]) -> None:
        loop = asyncio.get_running_loop()
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGBREAK):
            signal.signal(number, lambda *_: post_to(loop, callback))

    def has_terminal(self) -> bool:
        """There is no telling: the null device counts as one too."""
        return False

    def show_alert(self, summary: str, body: str) -> None:
        # With no tray icon there is nothing to show a notification from.
        if sys.executable.endswith("pythonw.exe"):
            user32.MessageBoxW(None, body, summary, _ERROR_ICON)

    def _open_in_editor(self, path: Path) -> bool:
        # A new Windows has no program for .toml files.
        for target, arguments in ((str(path), ""), ("notepad.exe", f'"{path}"')):
            with suppress(OSError):
                os.startfile(target, "open", arguments)
                return True
        return False

    def open_screen(self) -> Screen:
        from saykey.desktop.windows.overlay import LayeredWindow

        return LayeredWindow()

    def font_files(self, character: str) -> list[FontFile]:
        folder = Path(os.environ.get("SYSTEMROOT", "C:/Windows"), "Fonts")
        return [FontFile(str(folder / name)) for name in _FONTS]

    def lower_priority(self) -> None:
        kernel32.SetPriorityClass(_THIS_PROCESS, _BELOW_NORMAL_PRIORITY_CLASS)

    def shell_line(self, command: list[str]) -> str:
        return "& " + " ".join("'" + word.replace("'", "''") + "'" for word in command)

    def login_entries(self) -> list[LoginEntry]:
        return [login.RunKey()]

    def launcher_files(self) -> dict[Path, Callable[[], bytes]]:
        # For the Start menu's shortcut, which install.ps1 makes, as that takes COM.
        return {data_dir() / "saykey.ico": lambda: launcher_icon(256, "ICO")}
