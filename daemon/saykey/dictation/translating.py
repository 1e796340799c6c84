"""Holds a dictation's phrases back until their sentence is whole, and has them translated."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager

from saykey.dictation.delivery import Phrase
from saykey.text.merging import is_new_sentence, language_of
from saykey.transcription.events import Lull
from saykey.transcription.translator import Translator

PassOn = Callable[[Phrase | Lull], None]


@asynccontextmanager
async def translating(
    translator: Translator, likely: Sequence[str], pass_on: PassOn
) -> AsyncIterator[PassOn]:
    """Gives a function that takes the phrases. Leaving waits until all have been passed on."""
    if translator.language == "none":
        yield pass_on
        return
    stage = _Stage(translator, pass_on)
    waking, running = asyncio.create_task(translator.wake(likely)), asyncio.create_task(stage.run())
    try:
        yield stage.steps.put_nowait
    except asyncio.CancelledError:
        running.cancel()
        raise
    finally:
        waking.cancel()
        stage.steps.put_nowait(None)
        await running


class _Stage:
    def __init__(self, translator: Translator, pass_on: PassOn) -> None:
        # None marks the end.
        self.steps: asyncio.Queue[Phrase | Lull | None] = asyncio.Queue()
        self._translator = translator
        self._pass_on = pass_on
        self._held: list[Phrase] = []

    async def run(self) -> None:
        while step := await self.steps.get():
            if isinstance(step, Lull) or step.is_private:
                await self._release()
                self._pass_on(step)
                continue
            if self._held and self._stands_apart(step):
                await self._release()
            self._held.append(step)
            if not self._translator.is_needed_for(self._language):
                await self._release()
        await self._release()

    @property
    def _language(self) -> str:
        return language_of(phrase.utterance for phrase in self._held)

    def _stands_apart(self, phrase: Phrase) -> bool:
        earlier = [each.utterance for each in self._held]
        return phrase.window != self._held[0].window or is_new_sentence(phrase.utterance, earlier)

    async def _release(self) -> None:
        said = [each.utterance for each in self._held]
        translated = await self._translator.phrases(said)
        for phrase, utterance in zip(self._held, translated or said, strict=True):
            phrase.utterance, phrase.is_in_doubt = utterance, translated is None
            self._pass_on(phrase)
        self._held = []
