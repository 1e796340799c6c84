"""macOS."""

import threading
from collections.abc import Callable, Coroutine
from contextlib import suppress
from pathlib import Path
from typing import Any

from saykey import child
from saykey.desktop.login import LoginEntry
from saykey.desktop.macos import bundle
from saykey.desktop.macos.login import LaunchAgent
from saykey.desktop.operating_system import Backends
from saykey.desktop.screen import FontFile, Screen
from saykey.desktop.unix import Unix, run_opener

_FONTS = (
    *("SFNS.ttf", "Helvetica.ttc", "Hiragino Sans GB.ttc", "ヒラギノ角ゴシック W3.ttc"),
    *("AppleSDGothicNeo.ttc", "GeezaPro.ttc", "Kohinoor.ttc", "Supplemental/Arial Unicode.ttf"),
)
# The texts are arguments, never part of the script. Unlike a notification, an alert needs no permission.
_ALERT = "on run argv\ndisplay alert (item 1 of argv) message (item 2 of argv) giving up after 600\nend run"


class MacOS(Unix):
    sound_settings = "System Settings > Sound > Input"

    def backends(self) -> Backends:
        from saykey.desktop.macos import backends

        return backends

    def run_main(self, main: Coroutine[Any, Any, None]) -> None:
        from saykey.desktop.macos.main_thread import run_beside_appkit

        run_beside_appkit(main)

    def on_quit_signal(self, callback: Callable[[], None]) -> None:
        if threading.current_thread() is threading.main_thread():
            super().on_quit_signal(callback)
        else:
            from saykey.desktop.macos.main_thread import on_quit_signal

            on_quit_signal(callback)

    def show_alert(self, summary: str, body: str) -> None:
        with suppress(OSError, ValueError):
            child.spawn(["/usr/bin/osascript", "-e", _ALERT, "--", summary, body], detached=True)

    def _open_in_editor(self, path: Path) -> bool:
        return run_opener("/usr/bin/open", "-t", str(path))

    def open_screen(self) -> Screen:
        from saykey.desktop.macos.overlay import Panel

        return Panel()

    def font_files(self, character: str) -> list[FontFile]:
        return [FontFile(f"/System/Library/Fonts/{name}") for name in _FONTS]

    def saykey_command(self, *arguments: str) -> list[str]:
        if not bundle.program().exists():
            return super().saykey_command(*arguments)
        # A child of the terminal would have the terminal's permissions, wherever its program is.
        open_app = ("open", "-W", "-n", "-g", "-a", str(bundle.path()))
        return [*open_app, "--args", "-P", "-m", "saykey", *arguments]

    def install_launcher(self, stop_daemon: Callable[[], None]) -> None:
        bundle.install(stop_daemon)

    def remove_launcher(self) -> None:
        bundle.uninstall()

    def login_entries(self) -> list[LoginEntry]:
        return [LaunchAgent()]
