"""Whether words that could be a command were meant as one. In doubt, they were not."""

import re

from saykey.text.casing import ends_sentence
from saykey.text.spoken import Grammar, Language, Neighbours
from saykey.text.tokens import EDGE, Token, Tokens

_LONGEST_NOUN_PHRASE = 4


def is_ordinary(tokens: Tokens, start: int, end: int, neighbours: Neighbours, grammar: Grammar) -> bool:
    """Whether the word on either side shows it to be part of the sentence."""
    before, after = tokens.preceding(start), tokens.following(end)
    return before.key in neighbours.before or before.key in grammar.articles or after.key in neighbours.after


def starts_sentence(tokens: Tokens, index: int, grammar: Grammar) -> bool:
    """A pause will do, unless the sentence can't be over."""
    before = tokens.at(index - 1)
    is_open = before.mark or before.key in grammar.before_verbs or before.key in grammar.conjunctions
    return before.ends_sentence or (tokens[index].paused and not is_open)


def is_mark(
    tokens: Tokens, start: int, end: int, mark: str, language: Language, dictates_marks: bool
) -> bool:
    """For punctuation words and line breaks. `dictates_marks`: the phrase has others, beyond doubt."""
    grammar, commands = language.grammar, language.commands
    if not grammar.articles:
        # With no grammar to go by, a line break must stand apart.
        return "\n" not in mark or (tokens.is_set_off(start) and tokens.is_set_off(end))
    neighbours = commands.neighbours_of("".join(each.key for each in tokens[start:end]))
    before, after = tokens.preceding(start), tokens.following(end)
    breaks_next = tokens.at(end).is_break or bool(commands.breaks.find(tokens, end))
    if breaks_next or commands.marks.find(tokens, end):
        after = EDGE
    if before.key in neighbours.cues:
        return True
    if before.key in grammar.articles or (before.key.endswith("'s") and not grammar.may_open(before)):
        return False
    if dictates_marks and breaks_next:
        return True
    article = _article_before(tokens, start, grammar)
    is_cut_off = after is EDGE or after.paused or _has_opening_capital(after, grammar)
    if before.key in neighbours.before or _is_described(tokens, start, article, neighbours, grammar):
        return False
    is_followed = not is_cut_off and (after.key in neighbours.after or after.key in commands.after_nouns)
    if is_followed and not (dictates_marks and article is None and not grammar.is_content(after)):
        return False
    if _is_in_a_number(tokens, start, end, mark, language):
        return False
    is_closed = is_cut_off or grammar.may_open(after)
    is_last = end == len(tokens) or (tokens[end - 1].ends_sentence and not breaks_next)
    if before.key in grammar.determiners:
        # "Thanks for this comma we", but "delete that comma."
        return is_closed and not neighbours.is_noun and not (is_last and not ends_sentence(mark.strip()))
    if not neighbours.is_noun:
        return is_closed or before.key not in grammar.prepositions
    if tokens.at(start - 1).mark == "," == tokens[end - 1].mark and (
        tokens.at(start - 1).key in neighbours.before or tokens.at(end).key in neighbours.after
    ):
        return False
    if tokens.at(start - 1).ends_sentence:
        is_alone = len(tokens) == end - start or breaks_next
        return (is_closed if start else is_cut_off) if ends_sentence(mark) else is_alone
    is_heading = tokens.at(start - 2).ends_sentence and grammar.is_content(before)
    if neighbours.is_plural:
        return not is_last and (is_closed or is_heading)
    if article is not None and tokens.preceding(article).key in neighbours.before_article:
        return False
    return is_closed or (article is None and grammar.is_content(before))


def _article_before(tokens: Tokens, index: int, grammar: Grammar) -> int | None:
    """Where the article is, if this word may be the noun that it belongs to."""
    for position in range(index, max(0, index - _LONGEST_NOUN_PHRASE), -1):
        word = tokens.preceding(position)
        if word.key in grammar.articles or word.key in grammar.determiners or word.key.startswith("l'"):
            return position - 1
        if not (grammar.is_content(word) and (grammar.has_compounds or _is_adjective(word, grammar))):
            break
    return None


def _is_described(
    tokens: Tokens, index: int, article: int | None, neighbours: Neighbours, grammar: Grammar
) -> bool:
    """As in "a big question mark" and "the Victorian period"."""
    if article is None or article == index - 1:
        return False
    if tokens[index - 1].key in grammar.adjectives:
        return neighbours.is_noun or all(
            each.key in grammar.adjectives for each in tokens[article + 1 : index]
        )
    is_likely = neighbours.is_noun if grammar.has_compounds else tokens[article].key in grammar.articles
    return is_likely and _is_adjective(tokens[index - 1], grammar)


def _is_adjective(token: Token, grammar: Grammar) -> bool:
    return token.key in grammar.adjectives or bool(re.fullmatch(grammar.adjective, token.text))


def _has_opening_capital(token: Token, grammar: Grammar) -> bool:
    return token.text[:1].isupper() and not (grammar.nouns_have_capitals and grammar.is_content(token))


def _is_in_a_number(tokens: Tokens, start: int, end: int, mark: str, language: Language) -> bool:
    """A decimal point must never turn into a mark that leaves its digits to be read alone."""
    if not (tokens[start].key in language.numbers.points and tokens.at(end).number):
        return False
    return bool(tokens.at(start - 1).number) or (ends_sentence(mark) and tokens.runs_on(end))
