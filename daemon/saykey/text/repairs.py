"""Applies a change of mind: "on Tuesday, no wait, Wednesday".

Both sides are cut into chunks, each of one kind: a number, a day, an article, a name. What is said after the
cue takes the place of the chunks before it that are of the same kinds. If none are, the words stay.
"""

from dataclasses import dataclass, replace
from typing import Literal

from saykey.text.commands.edits import may_scratch
from saykey.text.dictionary import is_common_word
from saykey.text.spoken import Language
from saykey.text.tokens import CURRENCIES, Tokens

_VALUES = ("number", "unit", "day", "month")
_WORDS = {"word", "name"}
_REACH = 12


@dataclass(frozen=True)
class _Cue:
    kind: Literal["scratch", "strong", "weak"]
    start: int
    end: int


@dataclass(frozen=True)
class _Chunk:
    kind: str
    start: int
    end: int
    words: tuple[str, ...]


@dataclass(frozen=True)
class _Match:
    """The first `count` chunks of each side are of matching kinds."""

    wrong: list[_Chunk]
    right: list[_Chunk]
    count: int
    score: int


def apply_repairs(tokens: Tokens, language: Language, corrections: bool, scratches: bool) -> None:
    index = 1
    while index < len(tokens):
        cue = _cue_at(tokens, index, language, corrections, scratches)
        # A repair moves the next cue back.
        index = max(1, index - _REACH) if cue and _repair(tokens, cue, language) else index + 1


def _cue_at(
    tokens: Tokens, index: int, language: Language, corrections: bool, scratches: bool
) -> _Cue | None:
    tidying = language.tidying
    edit = language.commands.edits.find(tokens, index) if scratches else None
    if edit and edit[0] == "scratch" and may_scratch(tokens, index, edit[1], language):
        return _Cue("scratch", index, edit[1])
    if not corrections or tokens.preceding(index).key in tidying.before_no_correction:
        return None
    if found := tidying.corrections.find(tokens, index, across=",."):
        # "No fees, no wait, no hassle", and "sorry no one came".
        is_negation = tokens[found[1] - 1].key == tidying.negation and not tokens.is_set_off(found[1])
        is_listed = tokens.at(found[1]).key == tokens[index].key
        return None if is_negation or is_listed else _Cue("strong", index, found[1])
    if not (found := tidying.weak_corrections.find(tokens, index)):
        return None
    # "If I said Monday, I mean Tuesday".
    is_conditional = tokens[tokens.sentence_start(index)].key in language.grammar.conditions
    is_inside = not (tokens[index - 1].ends_sentence or tokens[found[1] - 1].ends_sentence)
    return _Cue("weak", index, found[1]) if is_inside and not is_conditional else None


def _repair(tokens: Tokens, cue: _Cue, language: Language) -> bool:
    first = tokens.at(cue.end)
    if tokens[cue.start - 1].is_break or not first.text.strip() or first.key in language.numbers.points:
        return False
    start, end = max(tokens.sentence_start(cue.start - 1), cue.start - _REACH), cue.end + 1
    while tokens.runs_on(end) and not language.tidying.corrections.find(tokens, end, across=","):
        end += 1
    # "Tuesday, or rather Wednesday?" offers a choice.
    if tokens[cue.start].key in language.grammar.conjunctions and "?" in tokens[end - 1].mark:
        return False
    wrong, right = _chunks(tokens, start, cue.start, language), _chunks(tokens, cue.end, end, language)
    # "March fourth, no wait, the fifth".
    if [each.kind for each in (*wrong[-2:], *right[:2])] == ["month", "number", "article", "number"]:
        cue, right = replace(cue, end=right[1].start), right[1:]
    match = max(
        (_match(wrong[at:], right) for at in reversed(range(len(wrong)))), key=lambda each: each.score
    )
    # "2 tablets of 50 mg, sorry, 3" does not say which.
    is_bare_number = match.count == 1 < len(match.wrong) and right[0].kind == "number"
    if is_bare_number and sum(each.kind == "number" for each in wrong) > 1:
        return False
    if not (match.score and _is_unambiguous(tokens, match, cue, language)):
        is_noun_phrase = len(wrong) > 1 and wrong[-2].kind in ("article", "preposition")
        match = _Match([_last_words(wrong[-1], len(right[0].words) if is_noun_phrase else 1)], right, 1, 0)
        if not _is_one_word_for_another(tokens, match, cue):
            return False
    _replace_wrong_words(tokens, match, cue, language)
    return True


def _chunks(tokens: Tokens, start: int, end: int, language: Language) -> list[_Chunk]:
    chunks: list[_Chunk] = []
    index = start
    while index < end:
        kind, stop = _kind(tokens, index, index == start, language)
        chunk = _Chunk(kind, index, min(stop, end), tuple(each.key for each in tokens[index:stop]))
        if chunks and chunks[-1].kind == kind and kind in ("number", *_WORDS) and tokens.runs_on(index):
            last = chunks.pop()
            chunk = replace(chunk, start=last.start, words=last.words + chunk.words)
        chunks.append(chunk)
        index = chunk.end
    return chunks


def _kind(tokens: Tokens, index: int, is_first: bool, language: Language) -> tuple[str, int]:
    token, grammar, quantities = tokens[index], language.grammar, language.quantities
    for units in (quantities.units, quantities.currencies, language.dates.half_days):
        if (is_first or tokens.at(index - 1).number) and (found := units.find(tokens, index)):
            return "unit", found[1]
    if token.number or (token.text[:1].isdigit() and "/" not in token.text):
        return "number", index + 1
    is_month = token.text.istitle() or token.key not in language.dates.unsure_months
    kinds = {
        "day": token.key in grammar.days,
        "month": token.key in grammar.months and is_month,
        "article": grammar.is_article_or_determiner(token),
        "preposition": token.key in grammar.prepositions,
    }
    if kind := next((name for name, fits in kinds.items() if fits), None):
        return kind, index + 1
    if not grammar.is_content(token) or token.text[0].isdigit():
        return token.key, index + 1
    is_name = token.text[:1].isupper() and not is_common_word(token.text, language.code)
    return "name" if is_name else "word", index + 1


def _match(wrong: list[_Chunk], right: list[_Chunk]) -> _Match:
    score = count = 0
    for old, new in zip(wrong, right, strict=False):
        if old.kind != new.kind and not {old.kind, new.kind} <= _WORDS:
            break
        count += 1
        is_same = old.words[0] == new.words[0] or old.words[-1] == new.words[-1]
        score += 3 if old.kind in _VALUES else 2 if is_same else 0 if "word" in (old.kind, new.kind) else 1
    if count and wrong[0].kind == "word":
        # Any word is like any other, so it needs more to go by. "Start amoxicillin" keeps its verb.
        score = 0 if score < 2 else score
        kept = wrong[0].words.index(right[0].words[0]) if right[0].words[0] in wrong[0].words else None
        length = len(right[0].words) if kept is None else len(wrong[0].words) - kept
        wrong = [_last_words(wrong[0], length), *wrong[1:]]
    return _Match(wrong, right, count, score)


def _last_words(chunk: _Chunk, count: int) -> _Chunk:
    return replace(chunk, start=max(chunk.start, chunk.end - count), words=chunk.words[-count:])


def _is_unambiguous(tokens: Tokens, match: _Match, cue: _Cue, language: Language) -> bool:
    """Whether there is only one thing that the speaker can mean."""
    wrong, right, count = match.wrong, match.right, match.count
    rest, more = wrong[count:], right[count:]
    is_value = any(each.kind in _VALUES for each in right[: min(count, 2)])
    is_apart = tokens[cue.start - 1].ends_sentence
    # "Monday, sorry, Tuesday is better" begins a new clause.
    verbs = [each.words[0] in language.grammar.auxiliaries for each in more]
    if right[0].kind == "number" and _is_only_a_part(tokens, wrong[0], right[0]):
        return False
    if cue.kind == "weak":
        # "Sorry, John" is no correction.
        is_name = right[0].kind == wrong[0].kind == "name" and not more and cue.end - cue.start > 1
        is_tail = not more or more[0].kind in ("preposition", "unit")
        differs = any(old.words != new.words for old, new in zip(wrong, right[:count], strict=False))
        return (is_value or is_name) and is_tail and differs and not any(verbs) and len(rest) <= 1
    if tokens.at(wrong[0].start - 1).ends_sentence and wrong[0].words == right[0].words and not rest:
        return True
    if cue.kind == "scratch" and _follows_a_no(tokens, wrong[0], language):
        # "No fever today, scratch that, fever today" takes the "no" back.
        if is_apart or wrong[0].words == right[0].words:
            return False
    elif cue.kind == "scratch" and _only_looks_alike(tokens, match, is_apart, language):
        return False
    # After a full stop, more than a detail is a sentence of its own.
    if is_apart and more and (rest or any(verbs) or more[0].kind == "word") and match.score < 5:
        return False
    if any(verbs[:1]) or not (is_value or tokens.is_set_off(cue.start) or cue.kind == "scratch"):
        return False
    if rest:
        is_detail = rest[0].kind in ("preposition", "unit", "day") or (is_value and not more)
        fits = not more or more[0].kind != "word" or rest[0].kind == "unit"
        return is_detail and fits and (is_value or not (is_apart and cue.kind == "scratch"))
    return is_value or not is_apart or match.score > (4 if more else 1)


def _follows_a_no(tokens: Tokens, chunk: _Chunk, language: Language) -> bool:
    return chunk.kind in _WORDS and tokens.at(chunk.start - 1).key in language.grammar.negative_articles


def _only_looks_alike(tokens: Tokens, match: _Match, is_apart: bool, language: Language) -> bool:
    """A new sentence in the old one's shape: "The box came by air. Scratch that. Best wishes to you"."""
    wrong, right = match.wrong, match.right
    related = [
        old.kind in _VALUES or (old.kind in _WORDS and not set(old.words).isdisjoint(new.words))
        for old, new in zip(wrong, right[: match.count], strict=False)
    ]
    if match.count <= 2 or related[0] or "word" not in (wrong[0].kind, right[0].kind):
        return False
    kept = tokens[tokens.sentence_start(wrong[0].start) : wrong[0].start]
    keeps_only_an_article = len(kept) == 1 and language.grammar.is_article_or_determiner(kept[0])
    if is_apart:
        return keeps_only_an_article or not any(related)
    # With no full stop it takes more: "My son is in Rome, scratch that, daughter is in Bonn" is a repair.
    return keeps_only_an_article and not any(related) and wrong[1].words != right[1].words


def _is_only_a_part(tokens: Tokens, wrong: _Chunk, right: _Chunk) -> bool:
    """The last digits of a phone number, or the three of "two million, no wait, three"."""
    old, new = tokens[wrong.end - 1].number, tokens[right.end - 1].number
    has_scale = old and (old.scale or (old.whole.endswith("00") and " " in tokens[wrong.end - 1].text))
    lacks_scale = (
        new and not new.scale and (len(new.whole) == 1 or (old and old.scale and len(new.whole) < 4))
    )
    return len(wrong.words) > max(2, len(right.words)) or bool(has_scale and lacks_scale)


def _is_one_word_for_another(tokens: Tokens, match: _Match, cue: _Cue) -> bool:
    """As in "paint it red, no wait, dark blue"."""
    [wrong], right = match.wrong, match.right
    is_one_word = len(right) == 1 and len(right[0].words) <= 2 and {wrong.kind, right[0].kind} <= _WORDS
    if not is_one_word or tokens[cue.end - 1].ends_sentence or cue.kind == "weak":
        return False
    if cue.kind == "strong":
        return tokens.is_set_off(cue.start)
    return cue.start - tokens.sentence_start(cue.start) > 1


def _replace_wrong_words(tokens: Tokens, match: _Match, cue: _Cue, language: Language) -> None:
    start, end, asked = match.wrong[0].start, match.right[match.count - 1].end, tokens[cue.start - 1].mark
    # What the repair does not say again stays: "Tuesday at three, no wait, Wednesday".
    if rest := tokens[match.wrong[match.count - 1].end : cue.start]:
        closing = tokens[end - 1]
        tokens.change(end - 1, mark="", firm=False)
        tokens[end:end] = [*rest[:-1], replace(rest[-1], mark=closing.mark, firm=closing.firm)]
    if match.right[1:] and match.right[1].kind == "unit":
        tokens.change(start, lead=tokens[start].lead.rstrip("".join(CURRENCIES)))
    was_lower = not tokens[start].text[:1].isupper()
    tokens.drop(start, cue.end)
    if was_lower and (tokens[start].number or is_common_word(tokens[start].text, language.code)):
        tokens.capitalise(start, False)
    # The recogniser ended the question at the cue.
    last = next((at for at in range(start, len(tokens)) if tokens[at].ends_sentence), len(tokens) - 1)
    if "?" in asked and tokens[last].mark == "." and not tokens[last].firm:
        tokens.change(last, mark=asked)
