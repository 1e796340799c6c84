"""What each command makes of the text that Saykey typed. None if there is nothing for it to change."""

import re
from dataclasses import replace
from difflib import SequenceMatcher

from saykey.text.bridges import is_a_whole_sentence
from saykey.text.casing import MARKS, SENTENCE_ENDS, split_closing_mark, with_capital
from saykey.text.prose import Prose
from saykey.text.sentences import sentence_ends
from saykey.text.spoken import built_in
from saykey.text.tokens import Token, tokenise

Span = tuple[int, int]
_WORD = re.compile(r"[$€£¥]?\w(?:\S*[\w%])?")
_TAIL = 24
_SPELLING_REACH = 8
_ALIKE = 0.5


def without_last_phrase(prose: Prose) -> Prose | None:
    return prose.cut(prose.phrases[-1]) if prose.phrases else None


def without_last_sentence(prose: Prose, language: str, plain: bool) -> Prose | None:
    """Stays within the last dictation. The plain style has no full stops, so there the last phrase goes."""
    if not prose.dictations:
        return None
    start = max(prose.dictations[-1], *prose.phrases[-1:] if plain else (), 0)
    if breaks := re.search(r"\n+\Z", prose.text[start:]):
        return prose.cut(start + breaks.start())
    end = len(prose.text.rstrip(f"{MARKS} \"'”’»)"))
    start = max([start, *sentence_ends(prose.text, language, start, end)])
    sentence = prose.text[start:end]
    commas = [each.start() for each in re.finditer(", ", sentence)]
    if at := next((at for at in reversed(commas) if _is_comma_splice(sentence, at, language)), 0):
        shorter = prose.cut(start + at)
        return replace(shorter, text=shorter.text + ("" if plain else "."))
    return prose.cut(start)


def _is_comma_splice(sentence: str, comma: int, language: str) -> bool:
    """Whether the recogniser joined two sentences there. In German, such commas are correct."""
    grammar, second = built_in(language).grammar, tokenise(sentence[comma + 1 :])
    has_verb = any(each.key in grammar.auxiliaries for each in second[2:5])
    has_subject = grammar.is_pronoun(second.at(0)) or (second.at(0).key in grammar.articles and has_verb)
    is_second = has_subject and len(second) > 2 and not grammar.nouns_have_capitals
    # "Based on the new results" begins with no subject.
    first = tokenise(sentence[:comma])
    is_clause = grammar.is_pronoun(first.at(0)) or grammar.is_article_or_determiner(first.at(0))
    is_clause |= any(each.key in grammar.auxiliaries for each in first)
    return is_second and is_clause and is_a_whole_sentence(first, grammar, 4)


def without_last_word(prose: Prose, mark: str) -> Prose | None:
    """With the space before it and the marks after it. `mark` may close a sentence that this leaves open."""
    if not (words := last_dictation_words(prose)):
        return None
    before = prose.text[: words[-1][0]].rstrip('([¿¡“„"').rstrip(" ")
    shorter = prose.cut(max(len(before), prose.dictations[-1]))
    is_open = prose.held is not None and shorter.dictations == prose.dictations and before[-1:].isalnum()
    return replace(shorter, held=mark) if is_open else shorter


def without_last_mark(prose: Prose) -> Prose:
    """For a spoken mark, which takes the place of the one that the recogniser guessed."""
    tail = prose.text[-_TAIL:]
    return replace(prose, text=prose.text.removesuffix(tail) + split_closing_mark(tail.rstrip(" "))[0])


def last_dictation_words(prose: Prose) -> list[Span]:
    found = _WORD.finditer(prose.text, prose.dictations[-1]) if prose.dictations else ()
    return [each.span() for each in found]


def misspelled(prose: Prose, word: str, language: str) -> Span | None:
    """The recent word that is most like it, or else the last one, unless that is a word like "is"."""
    if not (words := last_dictation_words(prose)[-_SPELLING_REACH:]):
        return None
    likeness, span = max(
        (SequenceMatcher(None, word.lower(), prose.text[a:b].lower()).ratio(), (a, b)) for a, b in words
    )
    if likeness >= _ALIKE:
        return span
    return words[-1] if built_in(language).grammar.is_content(Token(prose.text[slice(*words[-1])])) else None


def find(prose: Prose, words: str, start: int) -> Span | None:
    """The last place of these words, from `start` on. "5" is not in "0.5"."""
    pattern = r"[\s,-]+".join(re.escape(word.strip(",")) for word in re.split(r"[\s-]+", words.strip()))
    pattern = rf"(?<![\w'’])(?<!\d[.,:/]){pattern}(?!\w|[.,:/]\d|['’]t\b)"
    found = list(re.compile(pattern, re.IGNORECASE).finditer(prose.text, start))
    return found[-1].span() if found and words.strip() else None


def replaced(prose: Prose, span: Span, new: str) -> Prose:
    (start, end), old = span, prose.text[slice(*span)]
    before = prose.text[:start].rstrip(" ¿¡")
    if old[:1].isupper() and (not before or before.endswith((*SENTENCE_ENDS, "\n"))):
        new = with_capital(new, True)

    def moved(starts: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(at if at <= start else at + len(new) - len(old) for at in starts if not start < at < end)

    text = prose.text[:start] + new + prose.text[end:]
    return replace(prose, text=text, phrases=moved(prose.phrases), dictations=moved(prose.dictations))
