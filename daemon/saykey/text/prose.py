"""Joins phrases into prose, for one place in one window."""

import re
import unicodedata
from dataclasses import dataclass, field, replace

from saykey.text.casing import (
    FULL_STOPS,
    OPENERS,
    SENTENCE_ENDS,
    ends_sentence,
    first_word,
    opening_mark,
    split_closing_mark,
    with_capital,
)
from saykey.text.interpreting import Utterance
from saykey.text.spoken import ends_with_abbreviation, is_a_filler, never_a_name

_ERASABLE_PHRASES = 20
# German closes a quotation with “, and French puts a space after «.
_TIGHT_OPENERS = set(OPENERS) - set("“«")
_SPANISH_PAIRS = {"¿": "?", "¡": "!"}
_CLING_TO_THE_LEFT = ",.)]}…%"
_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "IDEOGRAPHIC", "FULLWIDTH", "HALFWIDTH")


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
        if self.typed and (text := utterance.text.lstrip(".… ")) and utterance.text.startswith(("...", "…")):
            utterance = replace(utterance, text=text)
        mark = self._seam(utterance)
        self._extend(mark)
        text = self._styled(utterance)
        is_firm = utterance.firm_ending or ends_with_abbreviation(text, utterance.language)
        body, self.held = (text, "") if is_firm else split_closing_mark(text)
        if self.plain and self.held.strip(FULL_STOPS) == "":
            self.held = ""
        clings = body.startswith("\n") or (opening_mark(body) and not body.lstrip()[1:2].isalnum())
        if not (clings or self.typed.endswith(tuple(_TIGHT_OPENERS))):
            body = _separator(self.typed, body) + body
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
        if held is None or opening_mark(text) or self._ends_with_a_mark():
            return ""
        mark = held
        asks = text.startswith(tuple(_SPANISH_PAIRS)) and not self._unclosed()
        if utterance.bridge and utterance.bridge.strip() and not (text.startswith("\n") or asks):
            heard = opening_mark(utterance.bridge)
            # An ellipsis is how the recogniser writes a hesitation.
            heard = "" if ".." in heard or "…" in heard else heard
            # The whole phrase tells a question from a statement better than its last seconds do.
            # In Chinese, a bridge has a comma whenever it can't tell.
            agrees = ends_sentence(heard) or (held, heard) == ("？", "，")
            mark = held if agrees and ends_sentence(held) and ".." not in held else heard
        return "" if self.plain and not mark.strip(FULL_STOPS) else self._paired(mark)

    def _ends_with_a_mark(self) -> bool:
        typed = self.typed
        return bool(split_closing_mark(typed)[1]) or ends_sentence(typed) or typed.endswith(tuple(OPENERS))

    def _unclosed(self) -> str:
        sentence = re.split(f"[{SENTENCE_ENDS}\n]", self.typed)[-1]
        return next((opener for opener in _SPANISH_PAIRS if opener in sentence), "")

    def _paired(self, mark: str) -> str:
        return _SPANISH_PAIRS[opener] if mark == "." and (opener := self._unclosed()) else mark

    def _styled(self, utterance: Utterance) -> str:
        language = utterance.language
        words = set(re.findall(r"\w+", utterance.text))
        keep = {word for word in words if word in utterance.keep_case or (word, language) == ("I", "en")}
        text = utterance.text.removeprefix(self._unclosed())
        if self.plain:
            return _plain(text, language, keep)
        may_go_on = self.held is not None and ends_with_abbreviation(self.typed, language)
        if (
            not self.typed
            or (ends_sentence(self.typed) and not may_go_on)
            or ends_sentence(opening_mark(text))
        ):
            return with_capital(text, True, keep)
        if text.startswith("\n"):
            return text
        word = first_word(text)
        bridge = re.findall(r"\w+", utterance.bridge or "") if self.held is not None else []
        heard = next((each for each in bridge if not is_a_filler(each, language)), "")
        is_same_word = heard and word.casefold()[:2] == heard.casefold()[:2]
        if never_a_name(word, language) and not may_go_on:
            return with_capital(text, False, keep)
        return with_capital(text, heard[0].isupper(), keep) if is_same_word else text


def _separator(before: str, after: str) -> str:
    if not before or not after or before[-1].isspace():
        return ""
    if after[0] in _CLING_TO_THE_LEFT and not after[1:2].isalnum():
        return ""
    # Chinese phrases often end in an ASCII mark, so the last letter decides.
    last_letter = next((each for each in reversed(before) if each.isalnum()), before[-1])
    return "" if _is_unspaced(before[-1]) or (_is_unspaced(last_letter) and _is_unspaced(after[0])) else " "


def _is_unspaced(character: str) -> bool:
    return unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS)


def _plain(text: str, language: str, keep: set[str]) -> str:
    sentences, start = [], 0
    for end in re.finditer(rf"[{FULL_STOPS}](?=\s)|[!?\n]", text):
        if not ends_with_abbreviation(text[: end.end()], language):
            sentences.append(text[start : end.end()].rstrip(FULL_STOPS))
            start = end.end()
    return "".join(with_capital(sentence, False, keep) for sentence in (*sentences, text[start:]))


def as_prose(utterances: list[Utterance]) -> str:
    prose, text = Prose(), ""
    for utterance in utterances:
        for _ in range(utterance.scratches):
            text = text.removesuffix(prose.erase())
        text += prose.write(utterance)
    return text + prose.close()
