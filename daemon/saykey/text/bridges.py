"""Chooses the mark and the capital at a pause, from its bridge: what the recogniser wrote across it."""

import re

from saykey.text.casing import ends_sentence, first_word, opening_mark, split_closing_mark
from saykey.text.dictionary import is_common_word
from saykey.text.spoken import Grammar, built_in, ends_with_abbreviation
from saykey.text.tokens import Token, Tokens, tokenise


def split_guessed_mark(text: str, language: str) -> tuple[str, str]:
    """Splits off the closing mark, which the recogniser only guessed. "p.m." keeps its dot."""
    body, mark = split_closing_mark(text)
    is_its_own = mark.startswith(".") and ends_with_abbreviation(f"{body}.", language)
    return (f"{body}.", mark[1:]) if is_its_own else (body, mark)


def is_a_whole_sentence(tokens: Tokens, grammar: Grammar, fewest_words: int = 5) -> bool:
    """Whether the last sentence can stand alone, as "when we came" and "dear Anna and Tom" can't."""
    sentence = tokens[tokens.sentence_start(len(tokens) - 1) :]
    openings = (grammar.conditions, grammar.conjunctions, grammar.prepositions, grammar.greetings)
    is_opening = any(sentence[0].key in each for each in openings) if sentence else True
    return bool(grammar.articles) and len(sentence) >= fewest_words and not is_opening


def mark_between(before: str, held: str, bridge: str | None, language: str) -> str:
    """The mark for a pause. `held` is the one that the text `before` it got when it was heard alone."""
    if not (bridge and bridge.strip()):
        return held
    heard = opening_mark(bridge)
    # An ellipsis is how the recogniser writes a hesitation.
    heard = "" if ".." in heard or "…" in heard else heard
    # The whole phrase tells a question from a statement better than its last seconds do.
    # In Chinese, a bridge has a comma whenever it can't tell.
    agrees = ends_sentence(heard) or (held, heard) == ("？", "，")
    # Two whole sentences are not joined by a comma.
    grammar, opening = built_in(language).grammar, tokenise(bridge.removeprefix(heard)).at(0)
    agrees |= heard == "," and grammar.is_pronoun(opening) and is_a_whole_sentence(tokenise(before), grammar)
    return held if agrees and ends_sentence(held) and ".." not in held else heard


def has_capital(text: str, bridge: str | None, language: str, context: str = "") -> bool:
    """Whether a phrase keeps its first capital in mid-sentence. `context` is the text around it."""
    word, rules = first_word(text), built_in(language)
    whole = next(iter(re.findall(r"\w[\w'’]*", text)), "")
    if not word[:1].isupper():
        return False
    if is_common_word(whole, language) and not rules.grammar.is_content(Token(whole)):
        return False
    heard = (
        each
        for each in re.findall(r"\w+", bridge or "")
        if not rules.tidying.fillers.find(Tokens([Token(each)]), 0)
    )
    if (again := next(heard, "")) and word.casefold()[:2] == again.casefold()[:2]:
        return again[0].isupper()
    if re.search(rf"[^\W\dA-Z],? {re.escape(word)}\b", context):
        return True
    return not is_common_word(whole, language)
