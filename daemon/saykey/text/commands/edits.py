"""Finds the commands that change what has been typed, or act on the dictation."""

import re
from collections.abc import Callable, Iterator
from typing import cast

from saykey.engines.registry import voice_obstacle
from saykey.text.commands.context import is_ordinary, starts_sentence
from saykey.text.spoken import Language
from saykey.text.tokens import Token, Tokens, text_of
from saykey.text.utterance import CLOSING, Command, CommandName, Text

Write = Callable[[Tokens], Text]
_LONGEST_CORRECTION = 12
_LETTERS = re.compile(r"[^\W\d_](?:-[^\W\d_])*")
_RUN_TOGETHER = re.compile(r"(?:[^\W\d_]\.?)+")


def split_at_edits(tokens: Tokens, language: Language, write: Write) -> Iterator[Text | Command]:
    """`write` makes text of the words between the commands."""
    start = index = 0
    while index < len(tokens):
        if found := _command_at(tokens, index, language, write):
            command, end = found
            if start < index:
                yield write(Tokens(tokens[start:index]))
            yield command
            start = index = end
        else:
            index += 1
    if start < len(tokens):
        yield write(Tokens(tokens[start:]))


def may_scratch(tokens: Tokens, start: int, end: int, language: Language) -> bool:
    """Not in "don't scratch that", "scratch that itch" or "if it itches, scratch that"."""
    grammar, neighbours = language.grammar, language.commands.neighbours_of("scratch")
    is_followed = not tokens[end - 1].ends_sentence and tokens.at(end).key in neighbours.after
    before = tokens.at(start - 1)
    is_conditional = tokens[tokens.sentence_start(start)].key in grammar.conditions and before.mark
    is_after_value = before.number or before.key in grammar.days or before.key in grammar.months
    if neighbours.needs_pause and not (tokens.is_set_off(start) or is_after_value):
        return False
    if is_followed or (is_conditional and tokens[end - 1].ends_sentence and not tokens[start].paused):
        return False
    return not _is_a_verb(tokens, start, language)


def _is_a_verb(tokens: Tokens, index: int, language: Language) -> bool:
    grammar, before = language.grammar, tokens.preceding(index)
    has_subject = before.key.rpartition("'")[2] in grammar.before_verbs
    return has_subject or (before.key in grammar.auxiliaries and not tokens[index].paused)


def _command_at(tokens: Tokens, start: int, language: Language, write: Write) -> tuple[Command, int] | None:
    if not (found := language.commands.edits.find(tokens, start)):
        return None
    (name, end), grammar = found, language.grammar
    word, changes = "", cast(tuple[tuple[str, str], ...], ())
    opens = starts_sentence(tokens, start, grammar)
    if name in ("spell", "respell"):
        word, end = _spelled(tokens, end, may_be_whole=opens or name == "respell")
        is_meant = bool(word) and tokens.preceding(start).key not in grammar.before_verbs
    elif name == "correct":
        words_start = end
        while not (tokens.at(end - 1).ends_sentence and end > words_start) and tokens.at(end).text.strip():
            end += 1
        if is_meant := opens and end - words_start <= _LONGEST_CORRECTION:
            is_meant = bool(changes := tuple(_changes(tokens[words_start:end], language, write)))
    elif name == "scratch" and grammar.articles:
        # "Ana borra eso cada día" has no pause on either side.
        is_closed = tokens.is_set_off(end) or (
            grammar.may_open(tokens[end]) and _follows_no_subject(tokens, start)
        )
        is_meant = is_closed and may_scratch(tokens, start, end, language)
    elif name in ("delete_word", "upper"):
        neighbours = language.commands.neighbours_of("delete_word")
        is_meant = not (
            is_ordinary(tokens, start, end, neighbours, grammar) or _is_a_verb(tokens, start, language)
        )
        is_meant &= name == "delete_word" or tokens.is_set_off(end)
    else:
        is_meant = opens and (end == len(tokens) or tokens[end - 1].ends_sentence or tokens[end].is_break)
        is_meant &= name not in CLOSING or _is_the_end(tokens, end, language)
        is_meant &= name != "read" or not voice_obstacle()
    if not is_meant:
        return None
    return Command(cast(CommandName, name), write(Tokens(tokens[start:end])), word, changes), end


def _follows_no_subject(tokens: Tokens, index: int) -> bool:
    """The first word or two of a sentence, with no pause after them, may be the subject of a verb."""
    return tokens.is_set_off(index) or index - tokens.sentence_start(index) > 2


def _is_the_end(tokens: Tokens, index: int, language: Language) -> bool:
    """Whether nothing follows, or only other closing commands."""
    while (found := language.commands.edits.find(tokens, index)) and found[0] in CLOSING:
        index = found[1]
    return index == len(tokens)


def _spelled(tokens: Tokens, start: int, may_be_whole: bool) -> tuple[str, int]:
    """The word that is spelled from there on, and where it ends. Recognisers may run letters together."""
    end = start
    while _LETTERS.fullmatch((token := tokens.at(end)).text) or (
        may_be_whole and _RUN_TOGETHER.fullmatch(token.text) and token.text.isupper()
    ):
        # "I" and "a" may begin what is said next.
        is_next_word = tokens.following(end + 1).text[1:].islower() and token.text in ("I", "a")
        if end > start and is_next_word:
            break
        end += 1
    word = re.sub(r"\W", "", "".join(each.text for each in tokens[start:end]))
    return word if len(word) > 1 else "", end


def _changes(words: list[Token], language: Language, write: Write) -> Iterator[tuple[str, str]]:
    """Each reading of "X to Y", the longest X first. A number may have been typed in digits or in words."""
    for index in reversed(range(1, len(words) - 1)):
        if words[index].key in language.commands.into:
            wrong, right = _without_outer_marks(words[:index]), _without_outer_marks(words[index + 1 :])
            if _is_a_request(wrong, right, language):
                continue
            spelled, end = _spelled(right, 0, may_be_whole=False)
            written = spelled.capitalize() if spelled and end == len(right) else write(Tokens(right)).text
            yield write(Tokens(wrong)).text, written
            yield _in_digits(wrong), _in_digits(right) if written == text_of(right) else written
            yield text_of(wrong), written


def _is_a_request(wrong: Tokens, right: Tokens, language: Language) -> bool:
    """Whether it is meant for a person, as in "correct sodium to 135" and "correct it to normal"."""
    grammar, first = language.grammar, right[0].key
    gains_a_number = any(each.number for each in right) and not any(each.number for each in wrong)
    gains_a_preposition = first in grammar.prepositions and len(right) > 1 and grammar.is_content(wrong[0])
    is_goal = first in language.commands.goals or first in language.numbers.points
    return is_goal or gains_a_preposition or (gains_a_number and grammar.is_content(wrong[-1]))


def _without_outer_marks(words: list[Token]) -> Tokens:
    bare = Tokens(words)
    bare.change(0, lead="")
    bare.change(len(bare) - 1, mark="")
    return bare


def _in_digits(words: Tokens) -> str:
    return " ".join(
        each.number.whole if each.number and each.number.integer >= 0 else each.text for each in words
    )
