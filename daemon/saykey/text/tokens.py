"""A phrase as a list of words, each with the marks around it."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Generic, TypeVar

from saykey.text.casing import MARKS, OPENERS, ends_sentence, with_capital

T = TypeVar("T")

# Stands in a phrase for a space at which the speaker paused. Recognised text has no control characters.
PAUSE = "\t"
CURRENCIES = ("$", "€", "£", "¥")
_LEADS, _TRAILS = f"{OPENERS}\"'‘»", f"{MARKS})]}}\"'”“’»«"
# Chinese and Japanese have no spaces, so each of their letters is a token.
_WIDE_MARKS = "，、；：。！？"
_UNSPACED = f"\u3040-\u30ff\u3400-\u9fff{_WIDE_MARKS}"
# French has a space inside its quotes, and before some marks.
_SPACED_WORD = rf"(?:« )?[^\s{_UNSPACED}]+(?: [»?!;:]+(?!\w)[.,]?)*"
_CHUNK = re.compile(rf"(\s*)((?:[{_UNSPACED}]|{_SPACED_WORD})[{_WIDE_MARKS}]*)")
_OVERLOOKED = re.compile(r"[\s-]")


@dataclass(frozen=True)
class Number:
    """Digits, so that no value passes through a float."""

    whole: str
    fraction: str = ""
    # "million", as in "2.5 million".
    scale: str = ""
    is_ordinal: bool = False

    @property
    def integer(self) -> int:
        """-1 unless it is a plain whole number."""
        return -1 if self.fraction or self.scale or self.is_ordinal else int(self.whole)


@dataclass(frozen=True)
class Token:
    text: str
    # Quotes, brackets and marks: those before it, and those after it.
    lead: str = ""
    mark: str = ""
    # What comes before it.
    spaced: bool = True
    paused: bool = False
    # It is written as it stands: no command, and no change of spelling or case.
    fixed: bool = False
    # Its mark was spoken, so it is not the recogniser's guess.
    firm: bool = False
    number: Number | None = None
    # What it is looked up by. Nothing finds a token that is fixed.
    key: str = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "key", "\0" if self.fixed else self.text.lower().replace("’", "'"))

    @property
    def is_break(self) -> bool:
        return self.text.startswith("\n")

    @property
    def ends_sentence(self) -> bool:
        return self.is_break or (ends_sentence(self.mark) and ".." not in self.mark)


# What lies beyond either end of a phrase.
EDGE = Token("", mark=".")


class Tokens(list[Token]):
    def at(self, index: int) -> Token:
        return self[index] if 0 <= index < len(self) else EDGE

    def runs_on(self, index: int) -> bool:
        """Whether no mark comes between this token and the one before it."""
        before, token = self.at(index - 1), self.at(index)
        return not (before.mark or before.is_break or token.lead or token.is_break or token is EDGE)

    def following(self, index: int) -> Token:
        """The token at `index`, if it runs on."""
        return self[index] if self.runs_on(index) else EDGE

    def preceding(self, index: int) -> Token:
        """The token before `index`, if it runs on into that one."""
        return self[index - 1] if self.runs_on(index) else EDGE

    def is_set_off(self, index: int) -> bool:
        """Whether a mark or a pause comes before this token."""
        return not self.runs_on(index) or self[index].paused

    def sentence_start(self, index: int) -> int:
        while not self.at(index - 1).ends_sentence:
            index -= 1
        return index

    def keys_before(self, index: int, count: int) -> set[str]:
        """Of the last few tokens of the same sentence."""
        return {each.key for each in self[max(index - count, self.sentence_start(index)) : index]}

    def join(
        self, start: int, end: int, text: str, fixed: bool = False, number: Number | None = None
    ) -> None:
        """Put one token in the place of several."""
        last = self[end - 1]
        joined = replace(self[start], text=text, mark=last.mark, firm=last.firm, fixed=fixed, number=number)
        self[start:end] = [joined]

    def drop(self, start: int, end: int) -> None:
        """The token after them takes their place: their quote, their pause, or their sentence's capital."""
        first, after = self[start], self.at(end)
        lead = first.lead.rstrip("".join(CURRENCIES) if after.lead else "") + after.lead
        self.change(end, lead=lead, spaced=first.spaced, paused=first.paused or after.paused)
        del self[start:end]
        if self.at(start - 1).ends_sentence and first.text[:1].isupper():
            self.capitalise(start, True)

    def capitalise(self, index: int, capital: bool) -> None:
        if not self.at(index).fixed:
            self.change(index, text=with_capital(self.at(index).text, capital))

    def change(self, index: int, **changes: object) -> None:
        if 0 <= index < len(self):
            self[index] = replace(self[index], **changes)  # type: ignore[arg-type]

    def scan(self, rule: Callable[[int], object]) -> None:
        """Try a rule at each token, while it changes the list."""
        index = 0
        while index < len(self):
            rule(index)
            index += 1


def tokenise(text: str) -> Tokens:
    tokens = Tokens()
    for space, chunk in _CHUNK.findall(text):
        word = chunk.lstrip(f"{_LEADS} ")
        lead, word = chunk[: len(chunk) - len(word)], word.rstrip(f"{_TRAILS} ")
        mark = chunk[len(lead) + len(word) :]
        tokens.append(Token(word, lead, mark, bool(space) or not tokens, PAUSE in space))
    return tokens


def text_of(tokens: Iterable[Token]) -> str:
    text = ""
    for token in tokens:
        is_spaced = token.spaced and text and not (token.is_break or text.endswith("\n"))
        text += f"{' ' if is_spaced else ''}{token.lead}{token.text}{token.mark}"
    return text


class Lexicon(Generic[T]):
    """Phrases and their meanings. "semi colon" also finds "semicolon" and "semi-colon"."""

    def __init__(self, meanings: Mapping[str, T]) -> None:
        self.phrases = meanings
        self._meanings: dict[str, tuple[int, T]] = {}
        for phrase, meaning in meanings.items():
            words = [each.key for each in tokenise(phrase.replace("-", " "))]
            self._meanings["".join(words)] = (len(words), meaning)
        self._meanings.pop("", None)
        self._longest = max((length for length, _ in self._meanings.values()), default=0)
        self._initials = {key[0] for key in self._meanings}

    @property
    def meanings(self) -> list[T]:
        return [meaning for _, meaning in self._meanings.values()]

    @staticmethod
    def of(phrases: Sequence[str]) -> "Lexicon[str]":
        return Lexicon({phrase: phrase for phrase in phrases})

    def find(self, tokens: Tokens, start: int, across: str = "") -> tuple[T, int] | None:
        """The longest phrase that starts there, and where it ends. It may run `across` these marks."""
        if tokens.at(start).key.lstrip("-")[:1] not in self._initials:
            return None
        key, found = "", None
        for index in range(start, min(start + self._longest, len(tokens))):
            key += _OVERLOOKED.sub("", tokens[index].key)
            # No more tokens than the phrase has words, or the letters "E R" would be the filler.
            if (entry := self._meanings.get(key)) and entry[0] > index - start:
                found = entry[1], index + 1
            if tokens[index].mark.strip(across) or not tokens[index].text.strip():
                break
        return found
