"""The text at the caret, as utterances change it. Whoever types it compares the text before and after."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from os.path import commonprefix

from saykey.text import editing
from saykey.text.casing import opening_mark, split_closing_mark
from saykey.text.prose import Place, Prose
from saykey.text.utterance import CLOSING, Command, Text, Utterance

_MAX_UNDONE = 20
# In words. A longer sentence that begins with "correct" is more likely a request to somebody else.
_SHORT_CORRECTION = 5


@dataclass(frozen=True)
class Outcome:
    """What came of an utterance, besides its text."""

    # A command found nothing that it may change, or would have pressed Enter over again.
    refused: bool = False
    repeats_enter: bool = False
    # What looked like a command was typed as words.
    unclear: bool = False
    taught: str = ""
    # Where an earlier dictation begins, if it was mended.
    mended_from: int | None = None


@dataclass
class Draft:
    """Every field is immutable, so a copy can be changed without harm."""

    prose: Prose = Prose()  # noqa: RUF009
    place: Place = Place()  # noqa: RUF009
    # This much of the text can't be erased.
    floor: int = 0
    # This much has not been seen in the field, so an Enter in it may have sent a message or run a command.
    unseen: int = 0
    # "Press enter" and "read that", which are commands only if nothing more is said.
    closing: tuple[Command, ...] = ()
    outcome: Outcome = Outcome()
    _is_dictating: bool = False
    _corrected_words: str = ""
    _undo_stack: tuple[Prose, ...] = ()
    # The last utterances, each with the draft as it was before.
    _recent: tuple[tuple[Utterance, "Draft"], ...] = ()

    @classmethod
    def after(cls, text: str, held: str | None = None) -> "Draft":
        """A draft that begins with text that Saykey did not type."""
        return cls(Prose(text, held), floor=len(text))

    @property
    def text(self) -> str:
        return self.prose.text

    @property
    def enter(self) -> bool:
        return any(command.name == "enter" for command in self.closing)

    @property
    def reads(self) -> bool:
        return any(command.name == "read" for command in self.closing)

    @property
    def can_undo(self) -> bool:
        return bool(self._undo_stack)

    @property
    def mended_dictation(self) -> str:
        start = self.outcome.mended_from
        return "" if start is None else self.prose.closed(self.place).text[start:].strip()

    def write(self, utterance: Utterance) -> None:
        recent, count = self._recent, len(utterance.revises)
        if utterance.revision and tuple(each for each, _ in recent[-count:]) == utterance.revises:
            revised = replace(recent[-count][1], place=self.place, _recent=recent[:-count])
            revised.write(utterance.revision)
            if self._is_allowed(revised.prose) and not self._repeats_enter(revised.prose):
                vars(self).update(vars(revised), floor=self.floor, unseen=self.unseen)
                return
        self.outcome = Outcome()
        self._recent = (*recent[-1:], (utterance, replace(self, _recent=())))
        for step in utterance.steps:
            if not (isinstance(step, Command) and step.name in CLOSING):
                closing, self.closing = self.closing, ()
                for command in closing:
                    self._write(command.said)
            if isinstance(step, Command):
                self._obey(step)
            else:
                self._write(step, utterance.unrepaired)

    def close(self) -> None:
        """A silence has ended the sentence."""
        self.prose, self._recent = self.prose.closed(self.place), ()

    def end_dictation(self) -> None:
        self.prose, self._recent = replace(self.prose, held=None), ()
        self.closing, self._is_dictating = (), False

    def erase_phrase(self) -> None:
        self.outcome = Outcome()
        self._change(editing.without_last_phrase(self.prose))
        self.close()

    def _write(self, text: Text, unrepaired: Text | None = None) -> None:
        prose = self.prose
        self._remember(prose)
        begins_with_mark = text.joined and opening_mark(text.text)
        if begins_with_mark and self._is_allowed(bare := editing.without_last_mark(prose)):
            prose = bare
        if not (self._is_dictating and prose.dictations):
            prose = replace(prose, dictations=(*prose.dictations[-_MAX_UNDONE:], len(prose.text)))
        if unrepaired:
            self._remember(prose.written(unrepaired, self.place))
        self.prose, self._corrected_words, self._is_dictating = prose.written(text, self.place), "", True

    def _obey(self, command: Command) -> None:
        prose, language = self.prose, command.said.language
        span = next(reversed(editing.last_dictation_words(prose)), None)
        last_word = prose.text[slice(*span)] if span else ""
        match command.name:
            case "enter" | "read":
                self.closing = (*(each for each in self.closing if each.name != command.name), command)
            case "teach" if word := command.word or self._corrected_words or last_word:
                self._report(taught=word)
            case "undo" if self._undo_stack:
                self._undo()
            case "teach" | "undo":
                self._report(refused=True)
            case "scratch":
                self._change(editing.without_last_sentence(prose, language, self.place.plain))
            case "delete_word":
                self._change(editing.without_last_word(prose, split_closing_mark(command.said.text)[1]))
            case "upper":
                self._change(span and editing.replaced(prose, span, last_word.upper()))
            case "spell" | "respell":
                self._spell(command)
            case "correct":
                self._correct(command)

    def _undo(self) -> None:
        *earlier, last = self._undo_stack
        if self._change(last):
            self._undo_stack = tuple(earlier)

    def _spell(self, command: Command) -> None:
        prose, said, word = self.prose, command.said, command.word.capitalize()
        mark = split_closing_mark(said.text)[1]
        span = editing.misspelled(prose, word, said.language) if command.name == "respell" else None
        if not span:
            self._write(Text(word + mark, said.language, keep_case=frozenset({word})))
            self._corrected_words = word
            return
        old = prose.text[slice(*span)]
        word = word.upper() if old.isupper() and len(old) > 1 else word.lower() if old.islower() else word
        changed = editing.replaced(prose, span, word)
        # The sentence goes on, or ends, as the command did.
        self._mend(replace(changed, held=mark) if prose.held in (",", "") else changed, word)

    def _correct(self, command: Command) -> None:
        """If the last dictation lacks the words to correct, the command is typed as a sentence."""
        prose, is_short = self.prose, len(command.said.text.split()) <= _SHORT_CORRECTION
        # Words that Saykey did not type are found too, so that the user hears why they stay.
        start = prose.dictations[-1] if prose.dictations else 0 if is_short else len(prose.text)
        for wrong, right in command.changes:
            if span := editing.find(prose, wrong, start):
                self._mend(editing.replaced(prose, span, right), right)
                return
        self._report(unclear=is_short and bool(prose.dictations))
        self._write(command.said)

    def _mend(self, changed: Prose, words: str) -> None:
        if self._change(changed):
            self._corrected_words = words
            if changed.dictations and not self._is_dictating:
                self._report(mended_from=changed.dictations[-1])

    def _change(self, changed: Prose | None) -> bool:
        if not (changed and self._is_allowed(changed)):
            self._report(refused=True)
            return False
        if self._repeats_enter(changed):
            self._report(refused=True, repeats_enter=True)
            return False
        self._remember(self.prose)
        self.prose, self._corrected_words = changed, ""
        return True

    def _is_allowed(self, changed: Prose) -> bool:
        return changed.text.startswith(self.text[: self.floor])

    def _repeats_enter(self, changed: Prose) -> bool:
        kept = len(commonprefix([self.text[: self.unseen], changed.text]))
        return "\n" in self.text[kept : self.unseen] and "\n" in changed.text[kept:]

    def _remember(self, prose: Prose) -> None:
        self._undo_stack = (*self._undo_stack[1 - _MAX_UNDONE :], prose)

    def _report(self, **facts: object) -> None:
        self.outcome = replace(self.outcome, **facts)  # type: ignore[arg-type]


def draft_of(utterances: Iterable[Utterance]) -> Draft:
    """The draft that they give in an empty field."""
    draft = Draft()
    for utterance in utterances:
        draft.write(utterance)
    draft.close()
    return draft
