"""Changes to the settings that clients may make: a fixed list of keys, and never over a newer edit."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

from saykey.desktop.interfaces import DesktopError
from saykey.errors import SaykeyError
from saykey.models.names import parse_model
from saykey.settings.entries import SUBJECTS, read_entry
from saykey.settings.live import LiveConfig
from saykey.settings.problems import SettingsError
from saykey.settings.values import value_of

# What is not here, text.hook above all, is changed only in the file.
EDITABLE = (
    *("model", "language", "task", "translation.to", "translation.model", "voices"),
    *("hotkey.key", "hotkey.translate_key", "hotkey.extra", "hotkey.mode"),
    *("hotkey.toggle_silence_s", "hotkey.max_recording_s"),
    *("audio.device", "audio.channel", "audio.keep_open", "audio.pause_media", "audio.denoise"),
    *("commit.interim_s", "commit.silence_s", "commit.max_phrase_s", "sleep.idle_s", "sleep.deep_s"),
    *("engine.device", "engine.window", "engine.budget_s", "limits.threads", "limits.ram_mb"),
    *("text.vocabulary", "text.replacements", "text.commands", "text.spoken_punctuation"),
    *("text.written_forms", "text.remove_fillers", "text.verbatim", "text.read_field"),
    *("text.hook_scope", "text.hook_timeout_s", "typing.method", "apps"),
    *("feedback.overlay", "feedback.sounds", "history.save", "history.keep_days"),
)
_FLAGS = ("model", "language", "hotkey.key")
_MODEL_KINDS = {"model": "recogniser", "translation.model": "translator"}


class Editor:
    def __init__(self, config: LiveConfig, allowed_model: Callable[[str, Any], str]) -> None:
        """`allowed_model` takes a name and a kind, and refuses a model that a client may not name."""
        self._config = config
        self._allowed_model = allowed_model
        self._setting = asyncio.Lock()

    async def view(self, in_force: bool = False) -> dict[str, Any]:
        """`saved` is what the file says now. `values` differs where a flag beats it.

        With `in_force`, `values` are those that the daemon runs with, and a file with a mistake is no error.
        """
        problem = None
        try:
            on_disk = await self._config.saved()
        except SettingsError as error:
            if not in_force:
                raise
            on_disk, problem = self._config.settings, str(error)
        running = self._config.settings
        saved = {key: value_of(on_disk, key) for key in EDITABLE}
        values = saved | {key: value_of(running, key) for key in (EDITABLE if in_force else _FLAGS)}
        facts = {"path": str(self._config.path), "problem": problem, "has_hook": bool(running.text.hook)}
        return {**facts, "values": values, "saved": saved}

    async def set(self, key: str, value: object, was: object) -> None:
        # Voices name models, and are checked an entry at a time.
        if key not in EDITABLE or key == "voices":
            raise SaykeyError(f"{key[:80]!r} can't be set from here. Edit {self._config.path}.")
        if value is None or was is None:
            raise SaykeyError('"set" needs "value", and in "was" the saved value that it replaces.')
        async with self._setting:
            if value_of(await self._config.saved(), key) != was:
                raise SaykeyError(
                    f"{key} was changed elsewhere in the meantime, and that change was kept. "
                    "Set it again to replace it."
                )
            if key in _MODEL_KINDS:
                value = self._allowed_model(str(value), _MODEL_KINDS[key])
            async with self._undone_if_refused(key, was):
                await self._config.set(key, value)

    async def set_entry(self, key: str, entry: Any, was: Any, at: int | None) -> dict[str, Any]:
        """One entry of a list or a table, so that a change to another entry meanwhile does no harm."""
        if key not in SUBJECTS:
            raise SaykeyError(f'"key" must be one of {", ".join(SUBJECTS)}.')
        if entry is not None:
            entry = read_entry(key, entry, parse_model)
            if key == "voices":
                self._allowed_model(entry[1], "voice")
        async with self._setting:
            edit = await self._config.save_entry(key, entry, was, at)
            async with self._undone_if_refused(key, edit.before):
                await self._config.reload()
        return {"entry": edit.entry, "replaced": edit.replaced}

    @asynccontextmanager
    async def _undone_if_refused(self, key: str, was: object) -> AsyncIterator[None]:
        try:
            yield
        except DesktopError:
            # A hotkey that can't be had would keep the next daemon from starting.
            await self._config.save(key, was)
            raise
