"""Changes to the settings that clients may make: a fixed list of keys, and never over a newer edit."""

import asyncio
from collections.abc import Callable
from functools import reduce
from typing import Any

from saykey.desktop.interfaces import DesktopError
from saykey.errors import SaykeyError
from saykey.settings.live import LiveConfig
from saykey.settings.schema import Settings
from saykey.settings.values import to_plain

# What is not here, text.hook above all, is changed only in the file. No key here is a table of settings.
EDITABLE = (
    *("model", "language", "task", "translation.to", "audio.denoise"),
    *("hotkey.key", "hotkey.mode", "audio.device", "audio.channel", "audio.keep_open", "audio.pause_media"),
    *("commit.interim_s", "commit.silence_s", "commit.max_phrase_s", "sleep.idle_s", "sleep.deep_s"),
    *("engine.device", "engine.budget_s", "limits.threads", "limits.ram_mb"),
    *("text.vocabulary", "text.replacements", "text.commands", "text.spoken_punctuation"),
    *("text.written_forms", "text.remove_fillers", "text.verbatim", "text.read_field"),
    *("feedback.overlay", "feedback.sounds", "history.save", "history.keep_days"),
)
_FLAGS = ("model", "language", "hotkey.key")


class Editor:
    def __init__(self, config: LiveConfig, allowed_model: Callable[[str], str]) -> None:
        self._config = config
        self._allowed_model = allowed_model
        self._setting = asyncio.Lock()

    async def view(self) -> dict[str, Any]:
        """`saved` is what the file says now. `values` differs where a flag beats it."""
        on_disk = await self._config.saved()
        saved = {key: _value(on_disk, key) for key in EDITABLE}
        values = saved | {key: _value(self._config.settings, key) for key in _FLAGS}
        return {"path": str(self._config.path), "values": values, "saved": saved}

    async def set(self, key: str, value: object, was: object) -> None:
        if key not in EDITABLE:
            raise SaykeyError(f"{key[:80]!r} can't be set from here. Edit {self._config.path}.")
        if value is None or was is None:
            raise SaykeyError('"set" needs "value", and in "was" the saved value that it replaces.')
        async with self._setting:
            if _value(await self._config.saved(), key) != was:
                raise SaykeyError(
                    f"{key} was changed elsewhere in the meantime, and that change was kept. "
                    "Set it again to replace it."
                )
            try:
                await self._config.set(key, self._allowed_model(str(value)) if key == "model" else value)
            except DesktopError:
                # A hotkey that can't be had would keep the next daemon from starting.
                await self._config.save(key, was)
                raise


def _value(settings: Settings, key: str) -> object:
    return to_plain(reduce(getattr, key.split("."), settings))
