"""The dictations that are over: for `last`, the tray and `history`."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

from saykey.dictation.dictation import Dictation
from saykey.dictation.history_file import HistoryFile, HistoryItem
from saykey.dictation.recovery import Recovery
from saykey.errors import SaykeyError
from saykey.events import Events
from saykey.models.manager import ModelManager
from saykey.settings.schema import Settings
from saykey.text.interpreting import Utterance, interpret
from saykey.text.prose import as_prose
from saykey.transcription.events import Final
from saykey.transcription.options import StreamOptions
from saykey.transcription.stream import Stream

T = TypeVar("T")

MOST_TYPED, MOST_UNTYPED = 20, 100


@dataclass(frozen=True)
class HistoryChanged:
    """It was cleared, or kept audio got its text."""


class History:
    def __init__(self, settings: Settings, models: ModelManager, events: Events) -> None:
        self.settings = settings.history
        self._models = models
        self._events = events
        self._entries = Recovery.left_behind(settings)
        self._decoding = asyncio.Lock()
        # One thread, so that a search finds what was added before it.
        self._disk = ThreadPoolExecutor(1, "history")
        self._tidy()

    def __len__(self) -> int:
        return len(self._entries)

    def announce_leftovers(self) -> None:
        if sum(entry.announce() for entry in self._entries):
            self._events.notify(
                "A dictation was cut short",
                "`saykey last` prints the words that were not typed, and `saykey history` has earlier ones.",
            )

    def add(self, dictation: Dictation) -> None:
        dictation.recovery.item = dictation.item
        self._entries.append(dictation.recovery)
        self._settle(dictation.recovery)

    def mark_typed(self, text: str) -> None:
        for entry in self._entries:
            if entry.item.text == text and not entry.undecoded:
                entry.discard()

    def recent(self) -> list[HistoryItem]:
        """The newest first."""
        return [entry.item for entry in reversed(self._entries) if entry.item.text.strip()]

    async def search(self, words: str, limit: int) -> list[HistoryItem]:
        found = {item for item in self.recent() if item.matches(words)}
        if self.settings.save:
            found.update(await self._on_disk(lambda file: file.search(words, limit)))
        return sorted(found, reverse=True)[:limit]

    async def clear(self) -> None:
        for entry in list(self._entries):
            self._forget(entry)
        self._events.publish(HistoryChanged())
        await self._on_disk(HistoryFile.clear)

    async def last(self) -> str:
        """The latest that had words. Audio that has no text yet is decoded first."""
        async with self._decoding:
            for entry in [each for each in self._entries if each.undecoded]:
                try:
                    await self._decode_again(entry)
                except SaykeyError:
                    if [entry] == self._entries[-1:]:
                        raise
        if not (recent := self.recent()):
            raise SaykeyError("Nothing has been dictated since Saykey started.")
        return recent[0].text

    async def _decode_again(self, entry: Recovery) -> None:
        """With the dictation's own settings, but today's model: the user may have changed it to get here."""
        stream = Stream(self._models.resources, StreamOptions.of(self._models.model(), entry.settings))
        stream.feed(entry.undecoded)
        stream.finish()
        utterances = [Utterance(entry.item.text, "", firm_ending=True)]
        async for event in stream:
            if isinstance(event, Final):
                utterances.append(interpret(event.text, event.language, entry.settings, event.bridge))
        if entry in self._entries:
            entry.keep(entry.item._replace(text=as_prose(utterances)), b"")
            self._settle(entry)
            self._events.publish(HistoryChanged())

    def _settle(self, entry: Recovery) -> None:
        def report(saving: asyncio.Future[None]) -> None:
            if error := saving.exception():
                self._events.notify("Saykey", str(error))

        is_whole = entry.item.text.strip() and not entry.undecoded
        if self.settings.save and is_whole and not entry.is_unwanted:
            self._on_disk(lambda file: file.add(entry.item)).add_done_callback(report)
        self._tidy()

    def _tidy(self) -> None:
        """Dictations that were typed never push out one that was not."""
        for entry in list(self._entries):
            if entry.has_expired or not (entry.item.text.strip() or entry.undecoded):
                self._forget(entry)
        for is_kept, most in ((False, MOST_TYPED), (True, MOST_UNTYPED)):
            for entry in [each for each in self._entries if each.is_kept == is_kept][:-most]:
                self._forget(entry)

    def _forget(self, entry: Recovery) -> None:
        entry.discard()
        self._entries.remove(entry)

    def _on_disk(self, work: Callable[[HistoryFile], T]) -> asyncio.Future[T]:
        return asyncio.get_running_loop().run_in_executor(
            self._disk, work, HistoryFile(self.settings.keep_days)
        )
