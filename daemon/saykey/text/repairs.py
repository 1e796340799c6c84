"""Applies a change of mind: "on Tuesday, no wait, Wednesday".

Both sides are cut into chunks, each of one kind: a number, a day, an article, a name. What is said after the
cue takes the place of the chunks before it that are of the same kinds. If none are, the words stay.
"""

from dataclasses import dataclass
from typing import Literal

from saykey.text.commands.edits import may_scratch
from saykey.text.dictionary import is_common_word
from saykey.text.spoken import Language
from saykey.text.tokens import Token, Tokens

Cue = Literal["scratch", "strong", "weak"]
_VALUES = ("number", "day", "month")
_REACH = 12


@dataclass(frozen=True)
class _Chunk:
    kind: str
    start: int
    end: int
    key: str


def apply_repairs(tokens: Tokens, language: Language, corrections: bool, scratches: bool) -> None:
    def apply(index: int) -> None:
        if index and (found := _cue_at(tokens, index, language, corrections, scratches)):
            _repair(tokens, index, *found, language)

    # A repair moves the next cue back, to where the scan has been.
    length = -1
    while length != len(tokens):
        length = len(tokens)
        tokens.scan(apply)


def _cue_at(
    tokens: Tokens, index: int, language: Language, corrections: bool, scratches: bool
) -> tuple[int, Cue] | None:
    tidying = language.tidying
    edit = language.commands.edits.find(tokens, index) if scratches else None
    if edit and edit[0] == "scratch" and may_scratch(tokens, index, edit[1], language):
        return edit[1], "scratch"
    if not corrections or tokens.preceding(index).key in tidying.before_no_correction:
        return None
    if found := tidying.corrections.find(tokens, index, across=",."):
        return found[1], "strong"
    found = tidying.weak_corrections.find(tokens, index)
    is_inside = found and not (tokens[index - 1].ends_sentence or tokens[found[1] - 1].ends_sentence)
    return (found[1], "weak") if found and is_inside else None


def _repair(tokens: Tokens, cue_start: int, cue_end: int, cue: Cue, language: Language) -> None:
    if tokens[cue_start - 1].is_break or not tokens.at(cue_end).text.strip():
        return
    start = max(tokens.sentence_start(cue_start - 1), cue_start - _REACH)
    end = cue_end + 1
    while tokens.runs_on(end) and not language.tidying.corrections.find(tokens, end, across=","):
        end += 1
    wrong, right = _chunks(tokens, start, cue_start, language), _chunks(tokens, cue_end, end, language)
    if tokens[cue_start].key in language.grammar.conjunctions and "?" in tokens[end - 1].mark:
        return  # "Tuesday, or rather Wednesday?" offers a choice.
    matches = [(_likeness(wrong[at:], right), at) for at in range(len(wrong))]
    (score, count), at = max(matches, key=lambda match: (match[0][0], match[1]))
    if score and _is_plain(tokens, wrong[at:], right, count, score, cue, language):
        # What the repair does not say again stays: "Tuesday at three, no wait, Wednesday".
        rest = tokens[wrong[at + count - 1].end : cue_start]
        _splice(tokens, wrong[at].start, cue_start, cue_end, right[count - 1].end, rest, language)
        return
    # One word for another: "red, no wait, blue".
    is_one_word = end == cue_end + 1 and {wrong[-1].kind, right[0].kind} <= {"word", "name"}
    if (
        cue == "strong"
        and is_one_word
        and tokens.is_set_off(cue_start)
        and not tokens[cue_end - 1].ends_sentence
    ):
        _splice(tokens, cue_start - 1, cue_start, cue_end, end, [], language)


def _chunks(tokens: Tokens, start: int, end: int, language: Language) -> list[_Chunk]:
    chunks: list[_Chunk] = []
    index = start
    while index < end:
        kind, stop = _kind(tokens, index, language)
        stop, last = min(stop, end), chunks[-1] if chunks else None
        key = " ".join(each.key for each in tokens[index:stop])
        if last and last.kind == kind and kind in ("number", "word", "name") and tokens.runs_on(index):
            chunks[-1] = _Chunk(kind, last.start, stop, f"{last.key} {key}")
        else:
            chunks.append(_Chunk(kind, index, stop, key))
        index = stop
    return chunks


def _kind(tokens: Tokens, index: int, language: Language) -> tuple[str, int]:
    token, grammar, quantities = tokens[index], language.grammar, language.quantities
    for units in (quantities.units, quantities.currencies, language.dates.half_days):
        if tokens.at(index - 1).number and (found := units.find(tokens, index)):
            return "unit", found[1]
    if token.number or token.text[:1].isdigit():
        return "number", index + 1
    is_month = token.text.istitle() or token.key not in language.dates.unsure_months
    kinds = {"day": grammar.days, "month": grammar.months if is_month else set()}
    kinds |= {"article": grammar.articles, "preposition": grammar.prepositions}
    if kind := next((name for name, words in kinds.items() if token.key in words), None):
        return kind, index + 1
    if not grammar.is_content(token):
        return token.key, index + 1
    is_name = token.text[:1].isupper() and not is_common_word(token.text, language.code)
    return "name" if is_name else "word", index + 1


def _likeness(wrong: list[_Chunk], right: list[_Chunk]) -> tuple[int, int]:
    """A score, and how many chunks run in parallel."""
    score = count = 0
    for old, new in zip(wrong, right, strict=False):
        if old.kind != new.kind and not (count and {old.kind, new.kind} == {"word", "name"}):
            break
        count += 1
        is_same = old.key.split()[:1] == new.key.split()[:1]
        score += 3 if old.kind in _VALUES else 2 if is_same else 0 if old.kind == "word" else 1
    # Any word is like any other, so it needs the next to be the same.
    is_vague = count and right[0].kind == "word" and score < 2
    return (0, 0) if is_vague else (score, count)


def _is_plain(
    tokens: Tokens,
    wrong: list[_Chunk],
    right: list[_Chunk],
    count: int,
    score: int,
    cue: Cue,
    language: Language,
) -> bool:
    """Whether there is only one thing that the speaker can mean."""
    grammar, rest, goes_on = language.grammar, wrong[count:], right[count:]
    is_value = any(each.kind in _VALUES for each in right[: min(count, 2)])
    is_apart = tokens[wrong[-1].end - 1].ends_sentence
    restarts = tokens.at(wrong[0].start - 1).ends_sentence and wrong[0].key == right[0].key
    # "Monday, sorry, Tuesday is better" begins a new clause.
    later = tokens[right[count - 1].end : right[-1].end]
    has_verb = any(each.key in grammar.auxiliaries for each in later[: 1 if cue != "weak" else None])
    if right[0].kind == "number" and wrong[0].end - wrong[0].start > max(2, right[0].end - right[0].start):
        return False  # Some digits of a longer number.
    if cue == "weak":
        is_tail = not goes_on or goes_on[0].kind in ("preposition", "unit", "and")
        differs = [each.key for each in wrong[:count]] != [each.key for each in right[:count]]
        return is_value and is_tail and differs and not has_verb and len(rest) <= 1
    if restarts and not rest:
        return True
    if has_verb or not (is_value or tokens.is_set_off(wrong[-1].end) or cue == "scratch"):
        return False
    if rest:
        is_detail = rest[0].kind in ("preposition", "unit", "day") or (is_value and not goes_on)
        fits = not goes_on or goes_on[0].kind != "word" or rest[0].kind == "unit"
        return is_detail and fits and (is_value or not (is_apart and cue == "scratch"))
    return is_value or not is_apart or (not goes_on and score > 1) or score > 4


def _splice(
    tokens: Tokens, start: int, cue_start: int, cue_end: int, end: int, rest: list[Token], language: Language
) -> None:
    asked = tokens[cue_start - 1].mark
    if rest:
        mark, firm = tokens[end - 1].mark, tokens[end - 1].firm
        tokens.change(end - 1, mark="", firm=False)
        tokens[end:end] = rest
        tokens.change(end + len(rest) - 1, mark=mark, firm=firm)
    was_lower = tokens[start].text[:1].islower()
    tokens.drop(start, cue_end)
    if was_lower and (tokens[start].number or is_common_word(tokens[start].text, language.code)):
        tokens.capitalise(start, False)
    # The recogniser ended the question at the cue.
    last = next((at for at in range(start, len(tokens)) if tokens[at].ends_sentence), len(tokens) - 1)
    if "?" in asked and tokens[last].mark == "." and not tokens[last].firm:
        tokens.change(last, mark=asked)
