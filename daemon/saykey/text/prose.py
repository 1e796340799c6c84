"""Joins text to what is before and after the caret, with the spaces, capitals and marks that fit."""

import re
import unicodedata
from dataclasses import dataclass, replace

from saykey.text.bridges import has_capital, mark_between, split_guessed_mark
from saykey.text.casing import (
    FULL_STOPS,
    OPENERS,
    SENTENCE_ENDS,
    ends_sentence,
    opening_mark,
    split_closing_mark,
    with_capital,
)
from saykey.text.spoken import ends_with_abbreviation
from saykey.text.utterance import Text

# No rule looks further back.
_TAIL = 400
# German closes a quotation with “, and French puts a space after «.
_OPEN_ENDING = re.compile(r"""(?:[(\[{¿¡„/@#]|(?:^|[\s(])["'“‘])\Z""")
_LINE_START = re.compile(r"(?:^|\n)[ \t\u00a0]*(?:[-*•>#]+ +)?[(\[\"'“‘«„¿¡ ]*\Z")
_SPANISH_PAIRS = {"¿": "?", "¡": "!"}
_CLING_TO_THE_LEFT = ",.)]}…%”"
_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "IDEOGRAPHIC", "FULLWIDTH", "HALFWIDTH")


@dataclass(frozen=True)
class Place:
    """Where the text goes."""

    plain: bool = False
    has_lines: bool = True
    # What is known to be after the caret.
    after: str = ""


@dataclass(frozen=True)
class Prose:
    # All that is known to be before the caret.
    text: str = ""
    # A closing mark that the next phrase may yet prove wrong. None after the end of a dictation.
    held: str | None = None
    # Where in the text each of the phrases that Saykey typed begins, and each of the dictations.
    phrases: tuple[int, ...] = ()
    dictations: tuple[int, ...] = ()

    def cut(self, end: int) -> "Prose":
        phrases = tuple(at for at in self.phrases if at < end)
        dictations = tuple(at for at in self.dictations if at < end)
        return Prose(self.text[:end], None, phrases, dictations)

    def written(self, new: Text, place: Place) -> "Prose":
        tail, text = self.text[-_TAIL:], new.text
        if new.as_item and (_LINE_START.search(tail) or _follows_item(tail, new.as_item)):
            text = new.as_item
        if not place.has_lines and "\n" in text:
            lines = text.split("\n") if new.is_snippet or not place.plain else _plain(text, new).split("\n")
            text = " ".join(filter(None, map(str.strip, lines)))
        if tail and text.startswith(("...", "…")) and not new.joined:
            text = text.lstrip(".… ") or text
        if not text:
            return self
        # An item begins a sentence, whatever was heard across the pause.
        new = replace(new, text=text, bridge=None if text == new.as_item else new.bridge)
        mark = "" if new.joined else self._mark_before(new, tail, place)
        if not new.is_snippet:
            text = self._styled(new, tail + mark, place)
        body, held = (text, "") if new.firm_ending else split_guessed_mark(text, new.language)
        if place.plain and held.strip(FULL_STOPS) == "":
            held = ""
        clings = body.startswith("\n") or (opening_mark(body) and not body.lstrip()[1:2].isalnum())
        if not (clings or new.joined or _OPEN_ENDING.search(tail + mark)):
            body = _separator(tail + mark, body) + body
        # The mark belongs to the phrase that it closes, so erasing the next one leaves it.
        start = len(self.text + mark)
        return Prose(self.text + mark + body, held, (*self.phrases[-19:], start), self.dictations)

    def closed(self, place: Place) -> "Prose":
        """The dictation, or the sentence, is over."""
        mark = self.held if self.held and not self._goes_on(place.after) else ""
        text = self.text + _paired(mark, self.text[-_TAIL:])
        is_before_word = place.after[:1].isalnum() or place.after.startswith(tuple(OPENERS))
        if self.phrases and is_before_word and not _OPEN_ENDING.search(text[-2:]):
            text += _separator(text[-_TAIL:], place.after)
        return replace(self, text=text, held=None)

    def _goes_on(self, after: str) -> bool:
        """Whether the sentence goes on after the caret, or has its closing mark there."""
        rest = after.partition("\n")[0].lstrip()
        if not rest[:1].isupper():
            return bool(rest) and not rest.startswith(tuple(_SPANISH_PAIRS)) and not self._is_quoted(rest)
        # A capital may be a name. It begins a sentence if what was dictated did.
        return not _starts_sentence(self.text[: self.dictations[-1] if self.dictations else 0][-_TAIL:])

    def _is_quoted(self, rest: str) -> bool:
        return rest.startswith(('"', "“", "«", "„")) and rest[1:].lstrip()[:1].isupper()

    def _mark_before(self, new: Text, tail: str, place: Place) -> str:
        has_mark = split_closing_mark(tail)[1] or ends_sentence(tail) or _OPEN_ENDING.search(tail)
        # The dot of "p.m." does for a full stop, but for no other mark.
        if self.held and ends_with_abbreviation(tail, new.language) and not opening_mark(new.text):
            return self.held
        if self.held is None or opening_mark(new.text) or has_mark:
            return ""
        asks = new.text.startswith(tuple(_SPANISH_PAIRS)) and not _unclosed(tail)
        keeps_held = new.text.startswith("\n") or asks
        mark = self.held if keeps_held else mark_between(tail, self.held, new.bridge, new.language)
        return "" if place.plain and not mark.strip(FULL_STOPS) else _paired(mark, tail)

    def _styled(self, new: Text, tail: str, place: Place) -> str:
        language, keep = new.language, _kept_case(new)
        text = new.text.removeprefix(_unclosed(tail))
        if place.plain:
            return _plain(text, new)
        may_go_on = self.held is not None and ends_with_abbreviation(tail, language)
        if (_starts_sentence(tail) and not may_go_on) or ends_sentence(opening_mark(text)):
            return with_capital(text, True, keep)
        if text.startswith("\n") or not language:
            return text
        bridge = new.bridge if self.held is not None else None
        if may_go_on and (not bridge or ends_sentence(opening_mark(bridge))):
            heard = re.search(r"\w", bridge or "")
            return with_capital(text, heard[0].isupper(), keep) if heard else text
        return with_capital(text, has_capital(text, bridge, language, tail + place.after), keep)


def _follows_item(before: str, item: str) -> bool:
    number = item.partition(".")[0]
    return number.isdigit() and bool(re.search(rf"(?<!\S){int(number) - 1}\. ", before))


def _starts_sentence(before: str) -> bool:
    return bool(_LINE_START.search(before)) or ends_sentence(before.rstrip(f"{OPENERS} "))


def _unclosed(before: str) -> str:
    """The ¿ or ¡ of the last sentence, if it has one."""
    sentence = re.split(f"[{SENTENCE_ENDS}\n]", before)[-1]
    return next((opener for opener in _SPANISH_PAIRS if opener in sentence), "")


def _paired(mark: str, before: str) -> str:
    return _SPANISH_PAIRS[opener] if mark == "." and (opener := _unclosed(before)) else mark


def _separator(before: str, after: str) -> str:
    if not before or not after or before[-1].isspace() or after[0].isspace():
        return ""
    if after[0] in _CLING_TO_THE_LEFT and not after[1:2].isalnum():
        return ""
    # Chinese phrases often end in an ASCII mark, so the last letter decides.
    last_letter = next((each for each in reversed(before) if each.isalnum()), before[-1])
    return "" if _is_unspaced(before[-1]) or (_is_unspaced(last_letter) and _is_unspaced(after[0])) else " "


def _is_unspaced(character: str) -> bool:
    return unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS)


def _kept_case(new: Text) -> frozenset[str]:
    return new.keep_case | {"I"} if new.language == "en" else new.keep_case


def _plain(text: str, new: Text) -> str:
    language, keep, sentences, start = new.language, _kept_case(new), [], 0
    for end in re.finditer(rf"(?<!^\d)(?<!\n\d)[{FULL_STOPS}](?=\s)|[!?\n]", text):
        if not ends_with_abbreviation(text[: end.end()], language):
            sentences.append(text[start : end.end()].rstrip(FULL_STOPS))
            start = end.end()
    return "".join(with_capital(sentence, False, keep) for sentence in (*sentences, text[start:]))
