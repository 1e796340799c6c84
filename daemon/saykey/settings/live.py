"""The running settings: the file, the flags that beat it, and changes to either."""

from collections.abc import Callable, Mapping
from pathlib import Path

from saykey.errors import SaykeyError
from saykey.file_watch import watch_file
from saykey.settings.loading import load_settings
from saykey.settings.paths import config_file
from saykey.settings.saving import save_setting
from saykey.settings.schema import Settings


class LiveConfig:
    def __init__(self, path: Path | None, flags: Mapping[str, object]) -> None:
        self.path = path.absolute() if path else config_file()
        self.settings = load_settings(path, flags)
        self.problem: str | None = None
        self._given_path = path and self.path
        self._flags = dict(flags)
        self._apply: Callable[[Settings], None] = lambda _: None

    def watch(self, apply: Callable[[Settings], None], on_result: Callable[[], None]) -> Callable[[], None]:
        """`apply` may refuse new settings with a SaykeyError. Returns a function that stops the watch."""

        def on_edit() -> None:
            try:
                self.reload()
            except SaykeyError as error:
                self.problem = str(error)
            on_result()

        self._apply = apply
        return watch_file(self.path, on_edit)

    def set(self, key: str, value: object) -> None:
        """Save a choice made while running. From then on it beats the flag."""
        save_setting(self.path, key, value)
        self._flags.pop(key, None)
        self.reload()

    def reload(self) -> None:
        settings = load_settings(self._given_path, self._flags)
        if settings != self.settings:
            self._apply(settings)
            self.settings = settings
        self.problem = None
