"""The text at the caret, as utterances change it. Whoever types it compares the text before and after."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from saykey.text import editing
from saykey.text.casing import opening_mark, split_closing_mark
from saykey.text.prose import Place, Prose
from saykey.text.utterance import Command, Text, Utterance

_MOST_UNDONE = 20


@dataclass
class Draft:
    """Every field is immutable, so a copy can be changed without harm."""

    prose: Prose = Prose()  # noqa: RUF009
    place: Place = Place()  # noqa: RUF009
    # This much of the text can't be erased.
    floor: int = 0
    # "Press enter", which is a command only if nothing more is said.
    enter: Text | None = None
    # What came of the last utterance: a command found nothing that it may change; a word to learn.
    refused: bool = False
    taught: str = ""
    _is_dictating: bool = False
    _mended: str = ""
    _earlier: tuple[Prose, ...] = ()
    # The last utterances, each with the draft as it was before.
    _recent: tuple[tuple[Utterance, "Draft"], ...] = ()

    @classmethod
    def after(cls, text: str, held: str | None = None) -> "Draft":
        """With text that Saykey did not type."""
        return cls(Prose(text, held), floor=len(text))

    @property
    def text(self) -> str:
        return self.prose.text

    @property
    def mended_dictation(self) -> str:
        """The last dictation, if a later one has only mended it."""
        is_mended = self._mended and self.prose.dictations and not self._is_dictating
        return self.text[self.prose.dictations[-1] :].strip() if is_mended else ""

    def write(self, utterance: Utterance) -> None:
        recent, count = self._recent, len(utterance.revises)
        if utterance.revision and tuple(each for each, _ in recent[-count:]) == utterance.revises:
            revised = replace(recent[-count][1], place=self.place, _recent=recent[:-count])
            revised.write(utterance.revision)
            if revised.text.startswith(self.text[: self.floor]):
                vars(self).update(vars(revised), floor=self.floor)
                return
        self.refused, self.taught = False, ""
        self._recent = (*recent[-1:], (utterance, replace(self, _recent=())))
        for step in utterance.steps:
            if self.enter and not (isinstance(step, Command) and step.name in ("stop", "enter")):
                said, self.enter = self.enter, None
                self._write(said)
            if isinstance(step, Command):
                self._obey(step)
            else:
                self._write(step, utterance.unrepaired)

    def close(self) -> None:
        """A silence has ended the sentence."""
        self.prose, self._recent = self.prose.closed(self.place), ()

    def end_dictation(self) -> None:
        self.prose, self._recent = replace(self.prose, held=None), ()
        self.enter, self._is_dictating = None, False

    def erase_phrase(self) -> None:
        self.refused, self._recent = False, ()
        self._change(editing.without_last_phrase(self.prose))

    def _write(self, text: Text, unrepaired: Text | None = None) -> None:
        prose = self.prose
        self._remember(prose)
        # A spoken mark takes the place of the one that the recogniser guessed.
        body, mark = split_closing_mark(prose.text[-4:])
        if opening_mark(text.text) and text.joined and mark and prose.phrases:
            end = len(prose.text) - len(mark)
            prose = replace(prose, text=prose.text[:end]) if end >= self.floor and body else prose
        if not (self._is_dictating and prose.dictations):
            prose, self._is_dictating = (
                replace(prose, dictations=(*prose.dictations[-19:], len(prose.text))),
                True,
            )
        if unrepaired:
            self._remember(prose.written(unrepaired, self.place))
        self.prose, self._mended = prose.written(text, self.place), ""

    def _obey(self, command: Command) -> None:
        prose, language = self.prose, command.said.language
        last_word = next(reversed(editing.own_words(prose)), None)
        match command.name:
            case "enter":
                self.enter = command.said
            case "teach":
                self.taught = (
                    command.word or self._mended or (prose.text[slice(*last_word)] if last_word else "")
                )
                self.refused |= not self.taught
            case "undo":
                self._undo()
            case "scratch":
                self._change(editing.without_last_sentence(prose, language, self.place.plain))
            case "delete_word":
                self._change(editing.without_last_word(prose, split_closing_mark(command.said.text)[1]))
            case "upper":
                self._change(
                    last_word and editing.replaced(prose, last_word, prose.text[slice(*last_word)].upper())
                )
            case "spell" | "respell":
                self._spell(command)
            case "correct":
                self._correct(command)

    def _undo(self) -> None:
        if self._earlier and self._is_allowed(self._earlier[-1]):
            self.prose, self._earlier, self._mended = self._earlier[-1], self._earlier[:-1], ""
        else:
            self.refused = True

    def _spell(self, command: Command) -> None:
        prose, said, word = self.prose, command.said, command.word.capitalize()
        mark = split_closing_mark(said.text)[1]
        span = editing.misspelled(prose, word, said.language) if command.name == "respell" else None
        if span:
            old = prose.text[slice(*span)]
            word = word.upper() if old.isupper() and len(old) > 1 else word.lower() if old.islower() else word
            changed = editing.replaced(prose, span, word)
            # The sentence goes on, or ends, as the command did.
            changed = replace(changed, held=mark) if prose.held in (",", "") else changed
            self._change(changed, word)
        else:
            self._write(Text(word + mark, said.language, keep_case=frozenset({word})))
            self._mended = word

    def _correct(self, command: Command) -> None:
        """If the last dictation has no such words, "correct sodium to 135" is a sentence."""
        prose = self.prose
        start = prose.dictations[-1] if prose.dictations else 0
        for wrong, right in command.changes:
            if span := editing.find(prose, wrong, start):
                self._change(editing.replaced(prose, span, right), right)
                return
        self._write(command.said)

    def _change(self, changed: Prose | None, mended: str = "") -> None:
        if changed and self._is_allowed(changed):
            self._remember(self.prose)
            self.prose, self._mended = changed, mended
        else:
            self.refused = True

    def _is_allowed(self, changed: Prose) -> bool:
        return changed.text.startswith(self.text[: self.floor])

    def _remember(self, prose: Prose) -> None:
        self._earlier = (*self._earlier[1 - _MOST_UNDONE :], prose)


def draft_of(utterances: Iterable[Utterance]) -> Draft:
    """What they make of an empty field."""
    draft = Draft()
    for utterance in utterances:
        draft.write(utterance)
    draft.close()
    return draft
