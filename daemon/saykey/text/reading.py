"""Applies the rules to one phrase, in their order."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from saykey.settings.languages import region_of
from saykey.settings.schema import Settings, SpokenWords
from saykey.text import spoken
from saykey.text.bridges import is_a_whole_sentence
from saykey.text.casing import MARKS, first_word
from saykey.text.commands.cases import apply_cases
from saykey.text.commands.edits import split_at_edits
from saykey.text.commands.literal import apply_literals
from saykey.text.commands.marks import apply_marks
from saykey.text.forms import write_forms
from saykey.text.forms.addresses import write_addresses
from saykey.text.forms.lists import write_items
from saykey.text.forms.numbers import read_numbers
from saykey.text.forms.ungluing import mend_glued_points
from saykey.text.matching import Replacements
from saykey.text.repairs import apply_repairs
from saykey.text.spelling import respelled
from saykey.text.tidying import drop_fillers, drop_stutters, drop_word
from saykey.text.tokens import Tokens, text_of, tokenise
from saykey.text.utterance import Command, Text, Utterance

# Stands for a replacement while a phrase is cut into tokens. Recognised text has no control characters.
_REPLACED = "\x01"
_ADDRESS = re.compile(r"[@/\\._]")
_NO_MORE_WORDS = SpokenWords()

T = TypeVar("T")


class Reader:
    """Reads phrases in one language. `dictation` lists the rules in their order."""

    def __init__(self, code: str, settings: Settings) -> None:
        options = self._options = settings.text
        theirs, region = settings.spoken.get(code, _NO_MORE_WORDS), region_of(code, settings.language)
        self._language = _cached(theirs, f"{code}-{region}", lambda: spoken.load(code, region, theirs))
        self._replacements = _cached(options, "replacer", lambda: Replacements(options.replacements))
        self._vocabulary = _cached(options, "words", lambda: {*" ".join(options.vocabulary).split()})

    def transcript(self, heard: str, bridge: str | None = None) -> Text:
        """As it was said, but in the user's own words and spelling."""
        tokens = self._tokens(heard)
        if self._options.removes_fillers_everywhere:
            drop_fillers(tokens, self._language)
        return replace(self._text(tokens), bridge=bridge)

    def dictation(self, heard: str, bridge: str | None = None, is_continued: bool = False) -> Utterance:
        """`is_continued`: its first words belong to the phrase before it, so they stay words."""
        options, language, tokens = self._options, self._language, self._tokens(heard)
        is_tidied = options.remove_fillers and not options.verbatim
        has_forms = options.written_forms and language.has_forms
        if options.commands or options.spoken_punctuation:
            apply_literals(tokens, language)
        if is_tidied:
            drop_fillers(tokens, language)
        if snippet := self._snippet(heard, tokens):
            return Utterance((replace(snippet, bridge=bridge),))
        if language.has_forms:
            read_numbers(tokens, language)
        if is_continued and tokens:
            tokens.change(0, number=None)
        if has_forms:
            write_addresses(tokens, language)
        apply_marks(tokens, language, options.spoken_punctuation, options.commands, options.asks_for_marks)
        if is_tidied:
            drop_stutters(tokens, language)
        _mend_last_comma(tokens, language)
        as_said = Tokens(tokens)
        apply_repairs(tokens, language, not options.verbatim, options.commands)
        unrepaired = replace(self._written(as_said), bridge=bridge) if as_said != tokens else None
        if options.commands:
            steps = list(split_at_edits(tokens, language, self._written))
        else:
            steps = [self._written(tokens)]
        steps = [step for step in steps if not isinstance(step, Text) or step.text]
        if is_continued and steps and isinstance(steps[0], Command):
            steps[0] = steps[0].said
        if steps and isinstance(steps[0], Text):
            steps[0] = replace(steps[0], bridge=bridge)
        return Utterance(tuple(steps), unrepaired if len(steps) == 1 else None)

    def _tokens(self, heard: str) -> Tokens:
        """The user's replacements come first, and no rule touches what they write."""
        written: list[str] = []

        def stand_in(text: str, _: re.Match[str]) -> str:
            written.append(text.replace("\r\n", "\n").expandtabs(4))
            return _REPLACED

        tokens = tokenise(self._replacements.substitute(unicodedata.normalize("NFC", heard), stand_in))
        for index, token in enumerate(tokens):
            if _REPLACED in token.text:
                tokens.change(index, text=re.sub(_REPLACED, lambda _: written.pop(0), token.text), fixed=True)
        for index in reversed(range(len(tokens))):
            if tokens[index].fixed and not tokens[index].text:
                drop_word(tokens, index, index + 1, self._language)
        mend_glued_points(tokens, self._language)
        return tokens

    def _snippet(self, heard: str, tokens: Tokens) -> Text | None:
        """A replacement that is said alone."""
        if len(tokens) != 1 or not tokens[0].fixed or self._replacements.substitute(heard) == heard:
            return None
        return Text(tokens[0].text, self._language.code, firm_ending=True, is_snippet=True)

    def _written(self, tokens: Tokens) -> Text:
        options, language = self._options, self._language
        if options.commands:
            apply_cases(tokens, language)
        if not (options.written_forms and language.has_forms):
            return self._text(tokens)
        as_item = Tokens(tokens)
        write_items(as_item, language, starts_line=True)
        write_items(tokens, language, starts_line=False)
        is_item, text = as_item != tokens, self._in_forms(tokens)
        return replace(text, as_item=self._in_forms(as_item).text) if is_item else text

    def _in_forms(self, tokens: Tokens) -> Text:
        said = set(tokens) if self._options.replacements else None
        write_forms(tokens, self._language)
        # A replacement may be for what a form writes, such as "mcg".
        for index, token in enumerate(tokens):
            if said and token not in said:
                tokens.change(index, text=self._replacements.substitute(token.text))
        return self._text(tokens)

    def _text(self, tokens: Tokens) -> Text:
        language = self._language
        for index, token in enumerate(tokens if language.region else ()):
            is_name = token.text[:1].isupper() and not tokens.at(index - 1).ends_sentence
            is_own = (
                token.fixed
                or bool(_ADDRESS.search(token.text))
                or token.text in self._vocabulary
                or (is_name and language.code == "en")
            )
            if not is_own and (text := respelled(token.text, language.code, language.region)) != token.text:
                tokens.change(index, text=text)
        own = (each.text for each in tokens if each.fixed or each.text in self._vocabulary)
        last = tokens.at(len(tokens) - 1)
        # "Jones, M.D." needs no second full stop.
        if last.fixed and last.text.endswith(tuple(MARKS)) and last.mark == ".":
            tokens.change(len(tokens) - 1, mark="")
        return Text(
            text_of(tokens),
            language.code,
            firm_ending=last.firm or (last.fixed and last.text.endswith(tuple(MARKS))),
            keep_case=frozenset(map(first_word, own)),
            joined=not tokens.at(0).spaced,
        )


def _mend_last_comma(tokens: Tokens, language: spoken.Language) -> None:
    """Parakeet sometimes ends a whole sentence with one."""
    last = tokens.at(len(tokens) - 1)
    if last.mark == "," and not last.firm and is_a_whole_sentence(tokens, language.grammar):
        tokens.change(len(tokens) - 1, mark=".")


def _cached(table: object, name: str, make: Callable[[], T]) -> T:
    """The user's lists may be long, so what is built from a table of settings is stored on that table."""
    kept: dict[str, T] = vars(table)
    if name not in kept:
        kept[name] = make()
    return kept[name]
