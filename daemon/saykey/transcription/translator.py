"""Translates what has been written, a sentence at a time. It is the stage after the text rules."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TypeVar

from saykey.engines.engine import Translate
from saykey.engines.interfaces import ModelError, Part
from saykey.engines.registry import Leg
from saykey.errors import SaykeyError
from saykey.events import explained
from saykey.models.add_ons import AddOns
from saykey.settings.languages import base_language
from saykey.settings.schema import Settings
from saykey.text.casing import first_word
from saykey.text.cleaning import clean
from saykey.text.dictionary import is_common_word
from saykey.text.merging import as_one, is_new_sentence, language_of
from saykey.text.translating import translated
from saykey.text.utterance import Command, Text, Utterance
from saykey.transcription.words import TimedWord, joined, sentences, spread

T = TypeVar("T")

NOT_TRANSLATED = "The text was not translated"
_UNSPACED = ("zh", "ja", "yue")


class Translator:
    """For one dictation or file, into the language of `translation.to`."""

    def __init__(
        self, add_ons: AddOns, settings: Settings, recogniser: Part, on_problem: Callable[[str], object]
    ) -> None:
        """`on_problem` is told each cause of failure once, in words that never quote the text."""
        self.language = base_language(settings.translation.to)
        self._add_ons = add_ons
        self._settings = settings
        self._recogniser = recogniser
        self._on_problem = on_problem
        self._asked_for: set[str] = set()
        self._told: set[str] = set()
        self._given_up: set[str] = set()

    def is_needed_for(self, source: str) -> bool:
        return self.language != "none" and source not in ("", self.language)

    async def wake(self, likely: Iterable[str]) -> None:
        """Loads the models for the first of these languages that needs any. Failures are told only later."""
        with suppress(SaykeyError):
            if source := next(filter(self.is_needed_for, likely), None):
                await self._add_ons.resources.wake([part for part, _ in self._legs(source)])

    async def fetch(self, sources: Iterable[str]) -> None:
        """Downloads the models for these languages, and waits for them."""
        for source in filter(self.is_needed_for, dict.fromkeys(sources)):
            try:
                await self._add_ons.fetch_translators(self._settings.translation, source)
            except SaykeyError as error:
                self._given_up.add(source)
                self._tell(error)

    async def phrases(self, utterances: Sequence[Utterance]) -> list[Utterance] | None:
        """For utterances that make whole sentences. The first gets all the text. None if it failed."""
        return await self._guarded(self._phrases, utterances, language_of(utterances))

    async def dictation(self, utterances: Iterable[Utterance]) -> list[Utterance]:
        """For a dictation that is over. What fails stays as it was said."""
        groups: list[list[Utterance]] = []
        for utterance in utterances:
            if not groups or (self.language != "none" and is_new_sentence(utterance, groups[-1])):
                groups.append([])
            groups[-1].append(utterance)
        return [each for group in groups for each in await self.phrases(group) or group]

    async def transcript(self, words: Sequence[TimedWord]) -> list[TimedWord]:
        """A sentence's new words share its time. What fails stays as it was said."""
        result: list[TimedWord] = []
        for sentence in sentences(words):
            result += await self._guarded(self._words, sentence, sentence[0].language) or sentence
        return result

    async def text(self, text: str, source: str, names: Iterable[str] = ()) -> str:
        """`names` are left as they are, like the user's own words. Raises SaykeyError."""
        options = self._settings.text
        # Everyday words, such as "going to" for "gonna", were most likely said and not replaced.
        written = (
            each
            for each in options.replacements.values()
            if each in text and not all(is_common_word(word, source) for word in each.split())
        )
        return await translated(
            text, source, (*options.vocabulary, *written, *names), partial(self._sentence, source)
        )

    async def _guarded(
        self, work: Callable[[Sequence[T], str], Awaitable[list[T]]], original: Sequence[T], source: str
    ) -> list[T] | None:
        if not self.is_needed_for(source):
            return list(original)
        if source in self._given_up:
            return None
        try:
            return await work(original, source)
        except Exception as error:
            # A ModelError comes at once, and may be about this sentence alone. Other failures are slow.
            if not isinstance(error, ModelError):
                self._given_up.add(source)
            self._tell(explained(error))
            return None

    def _tell(self, error: Exception) -> None:
        if str(error) not in self._told:
            self._told.add(str(error))
            self._on_problem(str(error))

    async def _phrases(self, utterances: Sequence[Utterance], source: str) -> list[Utterance]:
        commands = [step for each in utterances for step in each.steps if isinstance(step, Command)]
        replacements = self._settings.text.replacements
        spelled = [command.word.capitalize() for command in commands if command.word]

        async def rewritten(said: Text) -> Text:
            replaced = (each for each in replacements.values() if first_word(each) in said.keep_case)
            text = await self.text(said.text, source, (*spelled, *replaced))
            return replace(said, text=text, language=self.language, bridge=None)

        steps: list[Text | Command] = []
        for step in as_one(utterances).steps:
            if isinstance(step, Text):
                step = replace(step, language=self.language) if step.is_snippet else await rewritten(step)
            elif step.name == "correct":
                # If it finds nothing to correct, it is typed as a sentence.
                step = replace(step, said=await rewritten(step.said))
            steps.append(step)
        return [Utterance(tuple(steps)), *[Utterance(())] * (len(utterances) - 1)]

    async def _words(self, sentence: Sequence[TimedWord], source: str) -> list[TimedWord]:
        text = await self.text(joined(sentence), source)
        text = text if text[:1].isspace() or self.language in _UNSPACED else f" {text}"
        return spread(text, sentence[0].start, sentence[-1].end, self.language)

    async def _sentence(self, source: str, text: str) -> str:
        legs, resources = self._legs(source), self._add_ons.resources
        with resources.using([part for part, _ in legs]):
            for part, leg in legs:
                answer = await resources.run(part, Translate(text, leg.source, leg.target))
                if not (text := clean(answer.text)):
                    raise ModelError(f'"{part.name}" gave no text for a sentence.')
        return text

    def _legs(self, source: str) -> list[tuple[Part, Leg]]:
        may_fetch = source not in self._asked_for
        self._asked_for.add(source)
        legs = self._add_ons.translators(self._settings.translation, source, may_fetch)
        needed_mb = self._recogniser.memory_mb + sum(part.memory_mb for part, _ in legs)
        # Beyond the limit, the system may kill the recogniser.
        if 0 < self._add_ons.settings.limits.ram_mb < needed_mb:
            raise ModelError(f"To translate, Saykey needs about {needed_mb} MB. Raise limits.ram_mb.")
        return legs
