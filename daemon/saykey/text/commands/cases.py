"""Commands about the words that follow them: all caps, no caps, no space, and snake and camel case."""

import re
from collections.abc import Callable

from saykey.text.commands.context import is_ordinary
from saykey.text.spoken import Language
from saykey.text.tokens import EDGE, Tokens

_IDENTIFIERS: dict[str, Callable[[list[str]], str]] = {
    "snake": "_".join,
    "kebab": "-".join,
    "camel": lambda words: words[0] + "".join(map(str.capitalize, words[1:])),
    "pascal": lambda words: "".join(map(str.capitalize, words)),
}
_LONGEST_IDENTIFIER = 6


def apply_cases(tokens: Tokens, language: Language) -> None:
    def apply(index: int) -> None:
        while found := language.commands.cases.find(tokens, index):
            if not _apply_case(tokens, index, *found, language):
                return

    tokens.scan(apply)


def _apply_case(tokens: Tokens, start: int, name: str, end: int, language: Language) -> bool:
    neighbours = language.commands.neighbours_of("snake" if name in _IDENTIFIERS else name)
    # "In all caps on the cover".
    if name == "upper_on" and tokens.preceding(start).key in language.grammar.prepositions:
        return False
    if name == "upper_off" or is_ordinary(tokens, start, end, neighbours, language.grammar):
        return False
    word, is_alone = tokens.at(end), tokens.at(start - 1).ends_sentence
    if name != "upper_on" and (word is EDGE or word.is_break or word.key in neighbours.after):
        return False
    if tokens[end - 1].ends_sentence and not is_alone:
        return False
    if not _fits_next_word(tokens, end, name, language):
        return False
    tokens.drop(start, end)
    if name == "upper_on":
        _upper_until_off(tokens, start, language)
    elif name in _IDENTIFIERS:
        end = _identifier_end(tokens, start, language)
        said = " ".join(each.number.whole if each.number else each.text for each in tokens[start:end])
        words = re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", said).lower())
        tokens.join(start, end, _IDENTIFIERS[name](words or [said]), fixed=True)
    elif name == "join":
        if start and not tokens[start - 1].firm:
            tokens.change(start - 1, mark="")
        tokens.change(start, text=word.text.lower() if is_alone else word.text, spaced=False, fixed=True)
    elif not language.commands.cases.find(tokens, start):
        tokens.change(start, text=word.text.upper() if name == "upper" else word.text.lower(), fixed=True)
    return True


def _fits_next_word(tokens: Tokens, index: int, name: str, language: Language) -> bool:
    """Not in "convert it to snake case before saving", nor in "make it all caps and bold"."""
    grammar, word = language.grammar, tokens.at(index)
    if name in _IDENTIFIERS:
        is_several = _identifier_end(tokens, index, language) > index + 1 or not word.text[1:].islower()
        return is_several and (grammar.is_content(word) or word.key in grammar.auxiliaries)
    return name != "upper" or not (word.key in grammar.conjunctions or word.key in grammar.prepositions)


def _upper_until_off(tokens: Tokens, index: int, language: Language) -> None:
    while index < len(tokens):
        found = language.commands.cases.find(tokens, index)
        if found and found[0] == "upper_off":
            if index and not tokens[index - 1].ends_sentence:
                tokens.change(index - 1, mark=tokens[found[1] - 1].mark)
            tokens.drop(index, found[1])
            return
        tokens.change(index, text=tokens[index].text.upper(), fixed=not tokens[index].number)
        index += 1


def _identifier_end(tokens: Tokens, start: int, language: Language) -> int:
    """An identifier ends at a pause, a mark, or a word that belongs to the sentence around it."""
    end, grammar, commands = start + 1, language.grammar, language.commands
    while end - start < _LONGEST_IDENTIFIER and not (
        tokens.is_set_off(end) or commands.cases.find(tokens, end)
    ):
        is_inside = tokens[end].key in commands.inside_names and grammar.is_content(tokens.following(end + 1))
        if tokens[end].key in commands.after_names or not (is_inside or grammar.is_content(tokens[end])):
            break
        end += 1
    return end
