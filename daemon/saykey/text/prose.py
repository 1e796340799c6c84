"""Joins phrases into prose, for one place in one window."""

import re
from dataclasses import dataclass, field, replace

from saykey.text.casing import (
    FULL_STOPS,
    SENTENCE_ENDS,
    ends_sentence,
    first_word,
    opening_mark,
    split_closing_mark,
    with_capital,
)
from saykey.text.interpreting import Utterance
from saykey.text.joining import separator
from saykey.text.spoken import never_a_name

_ERASABLE_PHRASES = 20
_SPANISH_PAIRS = {"¿": "?", "¡": "!"}


@dataclass
class Prose:
    """Each method returns what to type next."""

    plain: bool = False
    # What is known to be before the phrases.
    before: str = ""
    # What was typed for each of the last few.
    phrases: list[str] = field(default_factory=list)
    # A closing mark that the next phrase may yet prove wrong. None after the end of a dictation.
    held: str | None = None

    def copy(self) -> "Prose":
        return replace(self, phrases=list(self.phrases))

    @property
    def typed(self) -> str:
        return self.before + "".join(self.phrases)

    def write(self, utterance: Utterance) -> str:
        if not utterance.text:
            return ""
        mark = self._seam(utterance)
        self._extend(mark)
        text = self._styled(utterance)
        body, self.held = (text, "") if utterance.firm_ending else split_closing_mark(text)
        if self.plain and self.held.strip(FULL_STOPS) == "":
            self.held = ""
        clings = body.startswith("\n") or (opening_mark(body) and not body.lstrip()[1:2].isalnum())
        body = ("" if clings else separator(self.typed, body)) + body
        if len(self.phrases) >= _ERASABLE_PHRASES:
            self.before = (self.before + self.phrases.pop(0))[-200:]
        self.phrases.append(body)
        return mark + body

    def close(self) -> str:
        """The dictation, or the sentence, is over."""
        mark, self.held = self._paired(self.held or ""), None
        self._extend(mark)
        return mark

    def erase(self) -> str:
        """Forgets the last phrase, and returns what was typed for it."""
        self.held = None
        return self.phrases.pop() if self.phrases else ""

    def _extend(self, mark: str) -> None:
        # It belongs to the phrase that it closes, so erasing the next one leaves it.
        if mark:
            self.phrases[-1] += mark

    def _seam(self, utterance: Utterance) -> str:
        held, text = self.held, utterance.text
        if (
            held is None
            or opening_mark(text)
            or split_closing_mark(self.typed)[1]
            or self.typed.endswith("\n")
        ):
            return ""
        mark = held
        if utterance.bridge is not None and not text.startswith("\n"):
            heard = opening_mark(utterance.bridge)
            # An ellipsis is how Whisper writes a hesitation.
            heard = "" if ".." in heard or "…" in heard else heard
            # The whole phrase tells a question from a statement better than its last seconds do.
            mark = held if ends_sentence(heard) and ends_sentence(held) and ".." not in held else heard
        return "" if self.plain and not mark.strip(FULL_STOPS) else self._paired(mark)

    def _unclosed(self) -> str:
        sentence = re.split(f"[{SENTENCE_ENDS}\n]", self.typed)[-1]
        return next((opener for opener in _SPANISH_PAIRS if opener in sentence), "")

    def _paired(self, mark: str) -> str:
        return _SPANISH_PAIRS[opener] if mark == "." and (opener := self._unclosed()) else mark

    def _styled(self, utterance: Utterance) -> str:
        keep = utterance.keep_case | ({"I"} if utterance.language == "en" else set())
        text = utterance.text.removeprefix(self._unclosed())
        if self.plain:
            sentences = re.split(rf"(?<=\w\w)[{FULL_STOPS}](?=\s)|(?<=[!?\n])", text)
            return "".join(with_capital(sentence, False, keep) for sentence in sentences)
        if not self.typed or ends_sentence(self.typed) or ends_sentence(opening_mark(text)):
            return with_capital(text, True, keep)
        word, heard = first_word(text), first_word(utterance.bridge or "") if self.held is not None else ""
        if text.startswith("\n"):
            return text
        if never_a_name(word, utterance.language):
            return with_capital(text, False, keep)
        if heard and (word.casefold()[:3] == heard.casefold()[:3] or utterance.language != "de"):
            return with_capital(text, heard[0].isupper(), keep)
        return text


def as_prose(utterances: list[Utterance]) -> str:
    prose, text = Prose(), ""
    for utterance in utterances:
        for _ in range(utterance.scratches):
            text = text.removesuffix(prose.erase())
        text += prose.write(utterance)
    return text + prose.close()
