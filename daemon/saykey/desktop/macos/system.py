"""macOS."""

import asyncio
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any

from saykey.desktop.login import LoginEntry
from saykey.desktop.macos import notifier
from saykey.desktop.macos.login import LaunchAgent
from saykey.desktop.operating_system import Backends
from saykey.desktop.screen import FontFile, Screen
from saykey.desktop.unix import Unix, run_opener

_FONTS = (
    *("SFNS.ttf", "Helvetica.ttc", "Hiragino Sans GB.ttc", "ヒラギノ角ゴシック W3.ttc"),
    *("AppleSDGothicNeo.ttc", "GeezaPro.ttc", "Kohinoor.ttc", "Supplemental/Arial Unicode.ttf"),
)


class MacOS(Unix):
    sound_settings = "System Settings > Sound > Input"

    def backends(self) -> Backends:
        from saykey.desktop.macos import backends

        return backends

    def run_main(self, main: Coroutine[Any, Any, None]) -> None:
        from saykey.desktop.macos.main_thread import run_beside_appkit

        run_beside_appkit(main)

    def on_quit_signal(self, callback: Callable[[], None]) -> None:
        from saykey.desktop.macos.main_thread import on_quit_signal

        on_quit_signal(callback)

    def show_alert(self, summary: str, body: str) -> None:
        asyncio.run(notifier.show(summary, body))

    def _open_in_editor(self, path: Path) -> bool:
        return run_opener("/usr/bin/open", "-t", str(path))

    def open_screen(self) -> Screen:
        from saykey.desktop.macos.overlay import Panel

        return Panel()

    def font_files(self, character: str) -> list[FontFile]:
        return [FontFile(f"/System/Library/Fonts/{name}") for name in _FONTS]

    def login_entries(self) -> list[LoginEntry]:
        return [LaunchAgent()]
