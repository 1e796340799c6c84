"""The dictations that are over: for `last`, the tray and `history`."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from msgspec.structs import replace

from saykey.dictation.dictation import Dictation
from saykey.dictation.history_file import HistoryFile, HistoryItem
from saykey.dictation.recovery import Recovery
from saykey.errors import SaykeyError
from saykey.events import Events
from saykey.models.manager import ModelManager
from saykey.settings.schema import Settings
from saykey.text.draft import draft_of
from saykey.text.utterance import Text, Utterance
from saykey.transcription.events import Final, Missed
from saykey.transcription.options import StreamOptions
from saykey.transcription.stream import Stream
from saykey.transcription.translator import NOT_TRANSLATED, Translator
from saykey.transcription.writing import utterances

T = TypeVar("T")

MAX_TYPED, MAX_UNTYPED = 20, 100


@dataclass(frozen=True)
class HistoryChanged:
    """It was cleared, or kept audio got its text."""


class _StillMissed(SaykeyError):
    """Kept speech gave no text this time either."""

    def __init__(self, advice: str, is_news: bool = True) -> None:
        way_out = advice or "Try another model: `saykey models use`."
        super().__init__(f"Some speech still gives no text, and its audio is kept. {way_out}")
        self.is_news = is_news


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
                "Some words were not typed",
                "`saykey last` prints them, and `saykey history` has earlier ones.",
            )

    def add(self, dictation: Dictation) -> None:
        dictation.recovery.item, dictation.recovery.language = dictation.item, dictation.written_language
        self._entries.append(dictation.recovery)
        self._settle(dictation.recovery)

    def mark_typed(self, text: str) -> None:
        latest = self._latest() if _text_of(self._latest()) == text else []
        for entry in self._entries:
            if (entry.item.text == text or entry in latest) and not entry.undecoded:
                entry.discard()

    def language_of(self, text: str) -> str:
        return next((each.language for each in reversed(self._entries) if each.item.text == text), "")

    def recent(self) -> list[HistoryItem]:
        """The newest first."""
        return [entry.item for entry in reversed(self._entries) if entry.item.text.strip()]

    async def search(self, words: str, limit: int) -> list[HistoryItem]:
        """What was saved is found even if saving is off by now, since it is still there."""
        found = {item for entry in self._entries if _has_words(item := entry.item) and item.matches(words)}
        found.update(await self._on_disk(lambda file: file.search(words, limit)))
        return sorted(found, reverse=True)[:limit]

    async def storage(self) -> dict[str, object]:
        """What would outlast the daemon."""
        on_disk, oldest = await self._on_disk(HistoryFile.extent)
        return {"on_disk": on_disk, "oldest": oldest, "untyped": sum(each.is_kept for each in self._entries)}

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
                except _StillMissed as error:
                    # An earlier dictation must not pass for one that the user wanted.
                    is_latest = all(item.time < entry.item.time for item in self.recent())
                    if is_latest and not (entry.is_unwanted and self.recent()):
                        raise
                    if error.is_news:
                        self._events.notify("Saykey", str(error))
                except SaykeyError:
                    if any(entry.item.time == last.item.time for last in self._entries[-1:]):
                        raise
        if not (latest := self._latest()):
            raise SaykeyError("Nothing has been dictated since Saykey started.")
        return _text_of(latest)

    def _latest(self) -> list[Recovery]:
        """Speech that got its text late comes with the rest of its dictation, unless that was typed."""
        entries = [entry for entry in self._entries if entry.item.text.strip()]
        untyped = [each for each in entries[:-1] if each.is_kept and each.item.time == entries[-1].item.time]
        return untyped + entries[-1:]

    async def _decode_again(self, entry: Recovery) -> None:
        """With the dictation's own settings, but today's models: the user may have changed them for this."""
        today = self._models.settings
        settings = replace(entry.settings, model=today.model, limits=today.limits)
        options = StreamOptions.of(self._models.model(), settings, self._models.helpers)
        if entry.tried == (models := (options.model, options.helper)):
            raise _StillMissed(entry.advice, is_news=False)
        stream = Stream(self._models.resources, options)
        stream.feed(entry.undecoded)
        stream.finish()
        finals, missed = [], []
        async for event in stream:
            if isinstance(event, Final):
                finals.append(event)
            elif isinstance(event, Missed):
                missed.append(event)
        tell = partial(self._events.notify, NOT_TRANSLATED)
        translator = Translator(self._models.add_ons, entry.settings, options.model, tell)
        phrases = await translator.dictation(utterances(finals, entry.settings))
        if entry not in self._entries:
            return
        for each in missed:
            entry.keep_missed(each.pcm)
        if entry.missed:
            entry.missed.tried, entry.missed.advice = models, missed[0].advice
        so_far = Utterance((Text(entry.item.text, firm_ending=True),))
        text = draft_of([so_far, *phrases]).text
        said = " ".join([entry.item.said, *(final.text for final in finals)]).strip()
        entry.keep(entry.item._replace(text=text, said=said), b"")
        self._settle(entry)
        self._events.publish(HistoryChanged())
        if missed:
            raise _StillMissed(missed[0].advice)

    def _settle(self, entry: Recovery) -> None:
        def report(saving: asyncio.Future[None]) -> None:
            if error := saving.exception():
                self._events.notify("Saykey", str(error))

        if missed := entry.take_missed():
            self._entries.insert(self._entries.index(entry) + 1, missed)
        is_whole = _has_words(entry.item) and not entry.undecoded
        if self.settings.save and is_whole and not entry.is_unwanted:
            self._on_disk(lambda file: file.add(entry.item)).add_done_callback(report)
        self._tidy()

    def _tidy(self) -> None:
        """Dictations that were typed never push out one that was not."""
        for entry in list(self._entries):
            if entry.has_expired or not (_has_words(entry.item) or entry.undecoded):
                self._forget(entry)
        for is_kept, most in ((False, MAX_TYPED), (True, MAX_UNTYPED)):
            for entry in [each for each in self._entries if each.is_kept == is_kept][:-most]:
                self._forget(entry)

    def _forget(self, entry: Recovery) -> None:
        entry.discard()
        self._entries.remove(entry)

    def _on_disk(self, work: Callable[[HistoryFile], T]) -> asyncio.Future[T]:
        return asyncio.get_running_loop().run_in_executor(
            self._disk, work, HistoryFile(self.settings.keep_days)
        )


def _has_words(item: HistoryItem) -> bool:
    """What was scratched has no text, but was said."""
    return bool(item.text.strip() or item.said)


def _text_of(entries: list[Recovery]) -> str:
    return " ".join(entry.item.text for entry in entries)
