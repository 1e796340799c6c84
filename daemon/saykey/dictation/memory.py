"""The recent dictations: for `last`, the tray and the history."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from saykey.dictation.events import Final
from saykey.dictation.record import Dictation
from saykey.dictation.spool import Spool
from saykey.errors import SaykeyError
from saykey.settings.schema import HistorySettings, Settings
from saykey.text.item import Item

if TYPE_CHECKING:
    from saykey.text.history import History

REMEMBERED = 20


def on_disk(settings: HistorySettings) -> "History":
    from saykey.text.history import History

    return History(settings.keep_days)


class Memory:
    def __init__(self, decode: Callable[[bytes], Awaitable[list[Final]]]) -> None:
        self.settings = HistorySettings()
        self._decode = decode
        self._dictations: list[Dictation] = []
        self._finished: dict[Dictation, Item] = {}
        self._recovery = asyncio.Lock()

    @property
    def has_last(self) -> bool:
        return any(each.entries or each.unheard for each in self._dictations)

    def remember(self, dictation: Dictation) -> None:
        self._dictations.append(dictation)

    def forget(self, dictation: Dictation) -> None:
        dictation.spool.discard()
        self._finished.pop(dictation, None)
        if dictation in self._dictations:
            self._dictations.remove(dictation)

    def settle(self, dictation: Dictation) -> Item | None:
        """The dictation is over. Returns what the history on disk should get."""
        if dictation.unheard:
            self._limit_unheard()
            return None
        dictation.spool.discard()
        if dictation not in self._dictations:
            return None
        if not (item := dictation.item).text.strip():
            self.forget(dictation)
            return None
        self._finished[dictation] = item
        while len(self._finished) > REMEMBERED:
            self.forget(next(iter(self._finished)))
        return item if self.settings.save and not dictation.keep_only else None

    async def save(self, item: Item) -> None:
        await asyncio.to_thread(on_disk(self.settings).add, item)

    def recent(self) -> list[Item]:
        """The newest first."""
        return sorted(self._finished.values(), reverse=True)

    async def search(self, words: str, limit: int) -> list[Item]:
        found = {item for item in self.recent() if item.matches(words)}
        if self.settings.save:
            found.update(await asyncio.to_thread(on_disk(self.settings).search, words, limit))
        return sorted(found, reverse=True)[:limit]

    async def clear(self) -> None:
        for dictation in [each for each in self._dictations if each in self._finished or each.unheard]:
            self.forget(dictation)
        await asyncio.to_thread(on_disk(self.settings).clear)

    def adopt_leftovers(self, settings: Settings) -> bool:
        """Take in the audio that an earlier daemon did not get to decode."""
        for spool in Spool.left_behind():
            if pcm := spool.read():
                self.remember(Dictation(settings, keep_only=True, unheard=pcm, spool=spool))
            else:
                spool.discard()
        self._limit_unheard()
        return self.has_last

    async def last(self) -> str:
        """The latest dictation that had words. Audio that has no text yet is decoded first."""
        async with self._recovery:
            for dictation in [each for each in self._dictations if each.unheard]:
                try:
                    await self._decode_again(dictation)
                except SaykeyError:
                    if dictation is self._dictations[-1]:
                        raise
        for dictation in reversed(self._dictations):
            if (text := dictation.text).strip():
                return text
        raise SaykeyError("Nothing has been dictated since Saykey started.")

    async def _decode_again(self, dictation: Dictation) -> None:
        for final in await self._decode(dictation.unheard):
            dictation.add(final, None)
        dictation.unheard = b""
        self.settle(dictation)

    def _limit_unheard(self) -> None:
        for dictation in [each for each in self._dictations if each.unheard][:-REMEMBERED]:
            self.forget(dictation)
