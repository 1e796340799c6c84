"""The recent dictations: for `last`, the tray and the history."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from saykey.dictation.dictation import Dictation
from saykey.dictation.history_item import HistoryItem
from saykey.dictation.recovery import Recovery
from saykey.errors import SaykeyError
from saykey.settings.schema import HistorySettings, Settings
from saykey.transcription.events import Final

if TYPE_CHECKING:
    from saykey.dictation.history_file import HistoryFile

REMEMBERED = 20


def on_disk(settings: HistorySettings) -> "HistoryFile":
    from saykey.dictation.history_file import HistoryFile

    return HistoryFile(settings.keep_days)


class History:
    def __init__(self, decode: Callable[[bytes], Awaitable[list[Final]]]) -> None:
        self.settings = HistorySettings()
        self._decode = decode
        self._dictations: list[Dictation] = []
        self._finished: dict[Dictation, HistoryItem] = {}
        self._recovery = asyncio.Lock()

    @property
    def has_last(self) -> bool:
        return any(each.entries or each.undecoded for each in self._dictations)

    def remember(self, dictation: Dictation) -> None:
        self._dictations.append(dictation)

    def forget(self, dictation: Dictation) -> None:
        dictation.recovery.discard()
        self._finished.pop(dictation, None)
        if dictation in self._dictations:
            self._dictations.remove(dictation)

    def settle(self, dictation: Dictation) -> HistoryItem | None:
        """The dictation is over. Returns what the history on disk should get."""
        if dictation.undecoded:
            self._limit_undecoded()
            return None
        dictation.recovery.discard()
        if dictation not in self._dictations:
            return None
        if not (item := dictation.item).text.strip():
            self.forget(dictation)
            return None
        self._finished[dictation] = item
        while len(self._finished) > REMEMBERED:
            self.forget(next(iter(self._finished)))
        return item if self.settings.save and not dictation.cancelled else None

    async def save(self, item: HistoryItem) -> None:
        await asyncio.to_thread(on_disk(self.settings).add, item)

    def recent(self) -> list[HistoryItem]:
        """The newest first."""
        return sorted(self._finished.values(), reverse=True)

    async def search(self, words: str, limit: int) -> list[HistoryItem]:
        found = {item for item in self.recent() if item.matches(words)}
        if self.settings.save:
            found.update(await asyncio.to_thread(on_disk(self.settings).search, words, limit))
        return sorted(found, reverse=True)[:limit]

    async def clear(self) -> None:
        for dictation in [each for each in self._dictations if each in self._finished or each.undecoded]:
            self.forget(dictation)
        await asyncio.to_thread(on_disk(self.settings).clear)

    def adopt_leftovers(self, settings: Settings) -> bool:
        """Take in the audio that an earlier daemon did not get to decode."""
        for spool in Recovery.left_behind():
            if pcm := spool.read():
                self.remember(Dictation(settings, cancelled=True, undecoded=pcm, recovery=spool))
            else:
                spool.discard()
        self._limit_undecoded()
        return self.has_last

    async def last(self) -> str:
        """The latest dictation that had words. Audio that has no text yet is decoded first."""
        async with self._recovery:
            for dictation in [each for each in self._dictations if each.undecoded]:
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
        for final in await self._decode(dictation.undecoded):
            dictation.add(final, None)
        dictation.undecoded = b""
        self.settle(dictation)

    def _limit_undecoded(self) -> None:
        for dictation in [each for each in self._dictations if each.undecoded][:-REMEMBERED]:
            self.forget(dictation)
