"""The running settings: the file, the flags that beat it, and changes to either."""

import asyncio
import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from saykey.desktop.system import system
from saykey.errors import SaykeyError
from saykey.settings.loading import load_settings
from saykey.settings.paths import config_file
from saykey.settings.saving import save_setting
from saykey.settings.schema import Settings
from saykey.settings.values import ParseModel

T = TypeVar("T")


class LiveConfig:
    def __init__(self, path: Path | None, flags: Mapping[str, object], parse_model: ParseModel) -> None:
        self.path = path.absolute() if path else config_file()
        self.parse_model = parse_model
        self.settings = load_settings(path, flags, parse_model=parse_model)
        self.problem: str | None = None
        self._given_path = path and self.path
        self._flags = dict(flags)
        self._apply: Callable[[Settings], None] = lambda _: None
        self._one_at_a_time = threading.Lock()
        self._this_thread = threading.local()

    def watch(self, apply: Callable[[Settings], None], on_result: Callable[[], None]) -> Callable[[], None]:
        """`apply` may refuse new settings with a SaykeyError. Returns a function that stops the watch."""

        async def on_edit() -> None:
            try:
                await self.off_loop(self.reload)
            except SaykeyError as error:
                self.problem = str(error)
            on_result()

        def stop() -> None:
            stop_watching()
            for task in reloads:
                task.cancel()

        def start_reload() -> None:
            reloads.add(task := asyncio.create_task(on_edit()))
            task.add_done_callback(reloads.discard)

        self._apply = apply
        reloads: set[asyncio.Task[None]] = set()
        stop_watching = system.watch_file(self.path, start_reload)
        return stop

    async def off_loop(self, work: Callable[[], T]) -> T:
        """Runs work that reads or saves the file on a thread, as a large file takes a second."""

        def in_turn() -> T:
            self._this_thread.loop = loop
            with self._one_at_a_time:
                return work()

        loop = asyncio.get_running_loop()
        return await asyncio.to_thread(in_turn)

    def set(self, key: str, value: object) -> None:
        """Save a choice made while running. From then on it beats the flag."""
        save_setting(self.path, key, value, parse_model=self.parse_model)
        self._flags.pop(key, None)
        self.reload()

    def reload(self) -> None:
        settings = load_settings(self._given_path, self._flags, parse_model=self.parse_model)
        if loop := getattr(self._this_thread, "loop", None):  # New settings take effect on the loop.
            asyncio.run_coroutine_threadsafe(self._adopt_soon(settings), loop).result()
        else:
            self._adopt(settings)

    async def _adopt_soon(self, settings: Settings) -> None:
        self._adopt(settings)

    def _adopt(self, settings: Settings) -> None:
        if settings != self.settings:
            self._apply(settings)
            self.settings = settings
        self.problem = None
