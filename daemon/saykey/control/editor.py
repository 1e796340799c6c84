"""Changes to the settings that clients may make: a fixed list of keys, and never over a newer edit."""

from collections.abc import Callable
from functools import reduce
from typing import Any

from saykey.desktop.interfaces import DesktopError
from saykey.errors import SaykeyError
from saykey.settings.live import LiveConfig
from saykey.settings.loading import load_settings
from saykey.settings.saving import save_setting
from saykey.settings.schema import Settings
from saykey.settings.values import to_plain

# What is not here, text.hook above all, is changed only in the file. No key here is a table of settings.
EDITABLE = (
    *("model", "language", "task"),
    *("hotkey.key", "hotkey.mode", "audio.device", "audio.keep_open"),
    *("commit.interim_s", "commit.silence_s", "commit.max_phrase_s", "sleep.idle_s", "sleep.deep_s"),
    *("engine.device", "engine.budget_s", "limits.threads", "limits.ram_mb"),
    *("text.vocabulary", "text.replacements", "text.commands", "text.spoken_punctuation"),
    *("text.remove_fillers", "feedback.overlay", "feedback.sounds", "history.save", "history.keep_days"),
)
_FLAGS = ("model", "language", "hotkey.key")


class Editor:
    def __init__(self, config: LiveConfig, allowed_model: Callable[[str], str]) -> None:
        self._config = config
        self._allowed_model = allowed_model

    def view(self) -> dict[str, Any]:
        """`saved` is what the file says now. `values` differs where a flag beats it."""
        path = self._config.path
        on_disk = load_settings(path, parse_model=self._config.parse_model) if path.exists() else Settings()
        saved = {key: _value(on_disk, key) for key in EDITABLE}
        values = saved | {key: _value(self._config.settings, key) for key in _FLAGS}
        return {"path": str(path), "values": values, "saved": saved}

    def set(self, key: str, value: object, was: object) -> None:
        if key not in EDITABLE:
            raise SaykeyError(f"{key[:80]!r} can't be set from here. Edit {self._config.path}.")
        if value is None or was is None:
            raise SaykeyError('"set" needs "value", and in "was" the saved value that it replaces.')
        if self.view()["saved"][key] != was:
            raise SaykeyError(
                f"{key} was changed elsewhere in the meantime, and that change was kept. "
                "Set it again to replace it."
            )
        try:
            self._config.set(key, self._allowed_model(str(value)) if key == "model" else value)
        except DesktopError:
            # A hotkey that can't be had would keep the next daemon from starting.
            save_setting(self._config.path, key, was, parse_model=self._config.parse_model)
            raise


def _value(settings: Settings, key: str) -> object:
    return to_plain(reduce(getattr, key.split("."), settings))
