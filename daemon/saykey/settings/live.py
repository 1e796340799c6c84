"""The running settings: the file, the flags that beat it, and changes to either."""

import asyncio
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from saykey.errors import SaykeyError
from saykey.events import Events
from saykey.settings.entries import Edit, save_entry
from saykey.settings.loading import load_settings, saved_settings
from saykey.settings.paths import config_file
from saykey.settings.saving import save_setting
from saykey.settings.schema import Settings
from saykey.settings.values import ParseModel, value_of
from saykey.settings.vocabulary import add_words


@dataclass(frozen=True)
class SettingsChanged:
    """The settings in force, or the file."""


class LiveConfig:
    """The file is read and saved on a thread, as a large one takes a second."""

    def __init__(self, path: Path | None, flags: Mapping[str, object], parse_model: ParseModel) -> None:
        self.path = path.absolute() if path else config_file()
        # Why the file as it is now is not in force.
        self.problem: str | None = None
        self._apply: Callable[[Settings], None] | None = None
        self._given_path = path and self.path
        self._flags = dict(flags)
        self._load = partial(load_settings, parse_model=parse_model)
        self._saved = partial(saved_settings, self.path, parse_model=parse_model)
        self._save = partial(save_setting, self.path, parse_model=parse_model)
        self._add_words = partial(add_words, self.path, parse_model=parse_model)
        self._save_entry = partial(save_entry, self.path, parse_model=parse_model)
        self._file = asyncio.Lock()
        self.settings = self._load(path, flags)

    @contextmanager
    def in_force(self, apply: Callable[[Settings], None]) -> Iterator[None]:
        """Meanwhile `apply` gets new settings, and may refuse them with a SaykeyError."""
        self._apply = apply
        try:
            yield
        finally:
            self._apply = None

    async def saved(self) -> Settings:
        """What the file says now, without the flags."""
        return await asyncio.to_thread(self._saved)

    async def save(self, key: str, value: object) -> None:
        async with self._file:
            await asyncio.to_thread(self._save, key, value)

    async def set(self, key: str, value: object) -> None:
        """Save a choice made while running, and put it in force. From then on it beats the flag."""
        await self.save(key, value)
        self._flags.pop(key, None)
        await self.reload()

    async def take_back(self, key: str, earlier: object) -> None:
        """Ends the value that is in force. Unless only a flag gave it, `earlier` is saved."""
        self._flags.pop(key, None)
        if value_of(await self.saved(), key) == value_of(self.settings, key):
            await self.save(key, earlier)
        await self.reload()

    async def save_entry(self, key: str, entry: Any, was: Any, at: int | None) -> Edit:
        async with self._file:
            return await asyncio.to_thread(self._save_entry, key, entry, was, at)

    async def add_word(self, word: str) -> bool:
        """Saves it in the vocabulary. False if it was there, spelled so."""
        async with self._file:
            [(entry, was)] = (await asyncio.to_thread(self._add_words, [word])).items()
        return entry != was

    async def follow_edit(self, events: Events) -> None:
        """A file that can't be used changes nothing but `problem`."""
        try:
            await self.reload()
        except SaykeyError as error:
            self.problem = str(error)
            events.notify("The settings were not changed", self.problem)
        events.publish(SettingsChanged())
        events.changed()

    async def reload(self) -> None:
        async with self._file:
            settings = await asyncio.to_thread(self._load, self._given_path, dict(self._flags))
            # Writing a key at its default value can change what it means.
            is_changed = settings != self.settings or settings.text.written != self.settings.text.written
            if self._apply and is_changed:
                self._apply(settings)
            self.settings, self.problem = settings, None
