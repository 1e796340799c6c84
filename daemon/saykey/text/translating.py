"""Gives a translator one sentence at a time, and checks that numbers and names come back unchanged."""

import re
from collections.abc import Awaitable, Callable, Iterable
from itertools import islice

from saykey.engines.interfaces import ModelError
from saykey.text.casing import with_capital
from saykey.text.sentences import split_long
from saykey.text.verbatim import GAP, filled, put_back, sentences_with_gaps, with_stand_ins

Translate = Callable[[str], Awaitable[str]]

# In characters. Translators were trained on sentences, and drop parts of anything much longer.
LONGEST_SENTENCE = 400
# What is around a sentence and no part of it: spaces, line breaks, and the number or bullet of an item.
_EDGES = re.compile(rf"(\s*(?:(?:{GAP}\.|[-•]) )?)(.*?)(\s*)", re.DOTALL)


async def translated(text: str, language: str, own_words: Iterable[str], translate: Translate) -> str:
    result = ""
    for sentence, kept in sentences_with_gaps(text, language, own_words):
        words = iter(kept)
        for number, part in enumerate(split_long(sentence, LONGEST_SENTENCE)):
            before, body, after = _split_edges(part)
            result += filled(before, [*islice(words, before.count(GAP))])
            body = await _sentence(body, [*islice(words, body.count(GAP))], translate, goes_on=number > 0)
            # Chinese has no space between its sentences.
            is_glued = result[-1:] in tuple(".!?,;:") and body[:1].isalnum()
            result += f"{' ' if is_glued else ''}{body}{after}"
    return result


async def _sentence(sentence: str, kept: list[str], translate: Translate, goes_on: bool) -> str:
    """`kept` fills its gaps. Real words give the best grammar, so only those that change get stand-ins."""

    async def ask(text: str) -> str:
        # A translator takes any piece for a sentence, and gives it a capital.
        translation = await translate(text)
        return with_capital(translation, False) if goes_on and text[:1].islower() else translation

    if not any(map(str.isalpha, sentence)):
        return filled(sentence, kept)
    if not kept:
        return await ask(sentence)
    hidden = {word for word in kept if "\n" in word}
    for is_last in (False, False, True):
        hidden = set(kept) if is_last else hidden
        sent = with_stand_ins(sentence, kept, hidden)
        try:
            translation, changed = put_back(await ask(filled(sentence, sent)), sent, kept)
        except ModelError:
            changed = set(kept)  # An address can derail it. Any other cause comes up again below.
        if not changed:
            return translation
        if hidden == set(kept):
            break
        hidden |= changed
    # Poor grammar is better than a wrong number.
    pieces = []
    for number, piece in enumerate(sentence.split(GAP)):
        before, body, after = _split_edges(piece)
        pieces.append(before + await _sentence(body, [], translate, goes_on or number > 0) + after)
    return filled(GAP.join(pieces), kept)


def _split_edges(text: str) -> tuple[str, ...]:
    found = _EDGES.fullmatch(text)
    assert found
    return found.groups()
