"""Turns a dictation's phrases into utterances, and rejoins a number or a command that a pause split."""

import re
from dataclasses import dataclass, replace

from saykey.settings.schema import Settings
from saykey.text.bridges import has_capital, is_a_whole_sentence, mark_between, split_guessed_mark
from saykey.text.casing import MARKS, ends_sentence, opening_mark, with_capital
from saykey.text.reading import Reader
from saykey.text.spoken import built_in
from saykey.text.tokens import PAUSE, tokenise
from saykey.text.utterance import Command, Text, Utterance

# In words: the most that is read at once, and a phrase so short that the one before it is read again too.
_LONGEST_REVISION, _SHORT_PHRASE = 80, 5


@dataclass(frozen=True)
class Heard:
    """A phrase as the recogniser wrote it, with PAUSE for a space at which the speaker paused."""

    text: str
    language: str
    # How the recogniser carried on from the previous phrase's last word. None after a long silence.
    bridge: str | None = None


class Interpreter:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._recent: list[tuple[Heard, Utterance]] = []

    def prepare(self, language: str) -> None:
        """Load now what the first phrase would wait for."""
        Reader(language, self._settings).dictation("A 1")

    def read(self, heard: Heard) -> Utterance:
        reader = Reader(heard.language, self._settings)
        if self._recent and not self._recent[-1][1].steps:
            heard = _after_filler(self._recent.pop()[0], heard)
        if heard.bridge is None:
            self._recent = []
        alone = reader.dictation(heard.text, heard.bridge)
        count, whole, revision = self._revision(reader, heard, alone)
        kept, revises = self._recent[: len(self._recent) - count], self._recent[len(self._recent) - count :]
        self._recent = [*kept[-1:], (whole, revision)]
        if not count:
            return alone
        # If the earlier phrase can't be erased, half a number or a command stays as it was said.
        alone = reader.dictation(heard.text, heard.bridge, is_continued=True)
        return replace(alone, revision=revision, revises=tuple(utterance for _, utterance in revises))

    def _revision(self, reader: Reader, heard: Heard, alone: Utterance) -> tuple[int, Heard, Utterance]:
        """How many earlier phrases read differently together with this one, and how they read."""
        best, joined, apart = (0, heard, alone), heard, _content(alone)
        for back, (earlier, utterance) in enumerate(reversed(self._recent), 1):
            is_apart = back == 1 and _stands_apart(earlier, utterance, alone)
            joined = _joined(earlier, replace(joined, bridge=". ") if is_apart else joined)
            apart = _content(utterance) + apart
            is_alike = earlier.language == heard.language and len(joined.text.split()) <= _LONGEST_REVISION
            if not (is_alike and _can_revise(utterance) and _can_revise(alone, is_new=True)):
                break
            together = reader.dictation(joined.text, joined.bridge)
            if (content := _content(together)) != apart:
                best, apart = (back, joined, together), content
            if len(earlier.text.split()) > _SHORT_PHRASE:
                break
        return best


def _after_filler(filler: Heard, heard: Heard) -> Heard:
    """A phrase of nothing but "um" is dropped, but the mark that was heard before it still counts."""
    if filler.bridge is None or heard.bridge is None:
        return replace(heard, bridge=None)
    return replace(heard, bridge=opening_mark(filler.bridge) + heard.bridge.lstrip(MARKS))


def _stands_apart(earlier: Heard, before: Utterance, after: Utterance) -> bool:
    """A command after a pause is a sentence of its own, unless the one before it is plainly unfinished."""
    if not (after.steps and isinstance(after.steps[0], Command)):
        return False
    tokens, grammar = tokenise(earlier.text), built_in(earlier.language).grammar
    is_finished = grammar.is_content(tokens.at(len(tokens) - 1)) and is_a_whole_sentence(tokens, grammar, 3)
    return is_finished or any(isinstance(step, Command) for step in before.steps[-1:])


def _joined(first: Heard, second: Heard) -> Heard:
    body, held = split_guessed_mark(first.text, first.language)
    text = re.sub(r"^(\.\.+|…) *", "", second.text)
    mark = "" if body.endswith(".") else mark_between(body, held, second.bridge, first.language)
    capital = ends_sentence(mark) or has_capital(text, second.bridge, second.language)
    return Heard(f"{body}{mark}{PAUSE}{with_capital(text, capital)}", first.language, first.bridge)


def _can_revise(utterance: Utterance, is_new: bool = False) -> bool:
    """Teaching a word or stopping can't be taken back, and a snippet is never joined to anything."""
    return not any(
        step.is_snippet if isinstance(step, Text) else step.name in ("teach", "stop") and not is_new
        for step in utterance.steps
    )


def _content(utterance: Utterance) -> list[str]:
    """What it says and does, apart from the marks and capitals that a bridge decides."""
    content = []
    for step in utterance.steps:
        if isinstance(step, Text):
            words = (word.strip(f"{MARKS}¿¡") for word in re.findall(r"\n|[^\s]+", step.text))
            content += [word if word[1:] != word[1:].lower() else word.lower() for word in words if word]
        else:
            content.append(f"<{step.name} {step.word}>")
    return content
