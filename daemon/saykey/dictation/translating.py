"""Holds a dictation's phrases back until their sentence is whole, and has them translated."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager

from saykey.dictation.delivery import DictatedPhrase
from saykey.events import first_of
from saykey.text.merging import is_new_sentence, language_of
from saykey.transcription.events import Lull
from saykey.transcription.translator import Translator

PassOn = Callable[[DictatedPhrase | Lull], None]

# Any text may come this late. Later than that, the user may have gone on to something else.
_USUAL_WAIT_S = 1.0


@asynccontextmanager
async def translating(
    translator: Translator, likely: Sequence[str], pass_on: PassOn, cancelled: asyncio.Event
) -> AsyncIterator[PassOn]:
    """Gives a function that takes the phrases. Leaving waits until all have been passed on."""
    if translator.language == "none":
        yield pass_on
        return
    stage = _Stage(translator, pass_on, cancelled)
    waking, running = asyncio.create_task(translator.wake(likely)), asyncio.create_task(stage.run())
    try:
        yield stage.put
    except asyncio.CancelledError:
        running.cancel()
        raise
    finally:
        waking.cancel()
        stage.put(None)
        await running


class _Stage:
    def __init__(self, translator: Translator, pass_on: PassOn, cancelled: asyncio.Event) -> None:
        # Each with the time that it came. None marks the end.
        self._steps: asyncio.Queue[tuple[DictatedPhrase | Lull | None, float]] = asyncio.Queue()
        self._translator = translator
        self._pass_on = pass_on
        self._cancelled = cancelled
        self._clock = asyncio.get_running_loop().time
        self._held: list[DictatedPhrase] = []
        self._held_since = 0.0

    def put(self, step: DictatedPhrase | Lull | None) -> None:
        self._steps.put_nowait((step, self._clock()))

    async def run(self) -> None:
        while True:
            step, came_at = await self._steps.get()
            if step is None:
                break
            if isinstance(step, Lull) or step.is_private:
                await self._release()
                self._pass_on(step)
                continue
            if self._held and self._stands_apart(step):
                await self._release()
            self._held_since = self._held_since if self._held else came_at
            self._held.append(step)
            if not self._translator.is_needed_for(language_of(each.utterance for each in self._held)):
                await self._release()
        await self._release()

    def _stands_apart(self, phrase: DictatedPhrase) -> bool:
        earlier = [each.utterance for each in self._held]
        return phrase.window != self._held[0].window or is_new_sentence(phrase.utterance, earlier)

    async def _release(self) -> None:
        if not self._cancelled.is_set():
            # The next dictation would wait behind text that nobody wants typed.
            await first_of(self._translate(), self._cancelled.wait())
        is_late = self._clock() - self._held_since > _USUAL_WAIT_S
        for phrase in self._held:
            phrase.held_since = self._held_since if is_late else None
            self._pass_on(phrase)
        self._held = []

    async def _translate(self) -> None:
        said = [each.utterance for each in self._held]
        translated = await self._translator.phrases(said)
        for phrase, utterance in zip(self._held, translated or said, strict=True):
            phrase.utterance, phrase.is_in_doubt = utterance, translated is None
