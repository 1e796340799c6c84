"""Drops fillers and stuttered repeats."""

from saykey.text.casing import MARKS, ends_sentence
from saykey.text.dictionary import is_common_word
from saykey.text.forms.integers import number_of
from saykey.text.spoken import Language
from saykey.text.tokens import EDGE, Tokens

_LONGEST_REPEAT = 4


def drop_fillers(tokens: Tokens, language: Language) -> None:
    def drop(index: int) -> None:
        while found := language.tidying.fillers.find(tokens, index):
            word = tokens[index].text
            # "ER" in capitals is a place, "uh huh" an answer, and "10 um" a length.
            is_answer = "-" in word or tokens.following(found[1]).key in ("huh", "oh")
            is_unit = word == "um" and tokens.preceding(index).text[:1].isdigit() and not tokens[index].paused
            if (len(word) > 1 and word.isupper()) or is_answer or is_unit:
                return
            drop_word(tokens, index, found[1], language)
            # It may have kept two numbers apart.
            if language.has_forms and number_of([tokens.at(index).key], language):
                tokens.change(index, paused=True)

    tokens.scan(drop)


def drop_word(tokens: Tokens, start: int, end: int, language: Language) -> None:
    """Also drops the commas that were only there for its sake."""
    first, before, mark = tokens[start], tokens.at(start - 1), tokens[end - 1].mark
    closes = ends_sentence(mark) and ".." not in mark and "…" not in mark
    if first.lead in ("¿", "¡") and closes:  # "¿eh?" goes whole.
        tokens.change(start, lead="")
        mark = "."
    if before.ends_sentence:
        pass
    elif closes or mark.strip(f"{MARKS} "):
        tokens.change(start - 1, mark=before.mark.rstrip(",") + mark)
    elif before.mark == "," and not first.lead and _is_in_mid_clause(tokens, start, end, language):
        tokens.change(start - 1, mark="")
    tokens.drop(start, end)


def _is_in_mid_clause(tokens: Tokens, start: int, end: int, language: Language) -> bool:
    """The comma before a filler stays if a clause may need it."""
    grammar, before, after = language.grammar, tokens[start - 1], tokens.at(end)
    if tokens.at(start - 2).ends_sentence and before.key not in grammar.pronouns:
        return False
    if after.key in grammar.conjunctions or after.key in grammar.conditions:
        return False
    return not (grammar.is_content(before) and (grammar.is_pronoun(after) or after.text[:1].isupper()))


def drop_stutters(tokens: Tokens, language: Language) -> None:
    def drop(index: int) -> None:
        while length := _stutter_at(tokens, index, language):
            tokens.drop(index, index + length)
            text = tokens[index].text
            is_inside = not tokens.at(index - 1).ends_sentence
            if is_inside and text.istitle() and is_common_word(text, language.code):
                tokens.capitalise(index, False)

    tokens.scan(drop)


def _stutter_at(tokens: Tokens, start: int, language: Language) -> int:
    """How many words from there on are said again at once."""
    first, after = tokens[start], tokens.at(start + 1)
    if len(first.key) > 1 and first.key.endswith("-") and after.key.startswith(first.key[:-1]):
        return 1
    for length in range(1, _LONGEST_REPEAT + 1):
        middle, end = start + length, start + 2 * length
        if first.key != tokens.at(middle).key or first.fixed or end >= len(tokens):
            continue
        once, again = tokens[start:middle], tokens[middle:end]
        is_repeat = [each.key for each in once] == [each.key for each in again]
        is_plain = not any(each.fixed or each.is_break or each.number for each in once)
        is_unbroken = not any(each.mark for each in once[:-1]) and not once[-1].ends_sentence
        # What was begun again goes on: "if you can, you can" does not.
        goes_on = tokens.runs_on(end) or tokens.at(end).key == first.key
        may_be_stutter = is_repeat and is_plain and is_unbroken and goes_on
        if may_be_stutter and _is_stutter(tokens, start, length, language):
            return length
    return 0


def _is_stutter(tokens: Tokens, start: int, length: int, language: Language) -> bool:
    grammar, tidying = language.grammar, language.tidying
    first, last, before = tokens[start], tokens[start + length - 1], tokens.preceding(start)
    opens_clause = before is EDGE or before.key in grammar.conjunctions or before.key in grammar.conditions
    if length == 1:
        # A letter: "vitamin A a day", "World War I, I think", "A A R O N".
        is_named = (
            len(first.text) == 1 and first.text.isupper() and (before.text[:1].isupper() or first.text != "I")
        )
        is_spelled = (
            len(first.text) == 1 == len(tokens[start + 2].text) and tokens[start + 2].key != first.key
        )
        if is_spelled or (is_named and not opens_clause) or before.key in tidying.before_no_stutter:
            return False
        return first.key in tidying.stutters or (opens_clause and first.key in tidying.opening_stutters)
    # "Again and again and again".
    is_chain = last.key in grammar.conjunctions and tokens[start + 2 * length].key == first.key
    if grammar.is_content(first) or before.key == last.key or is_chain:
        return False
    is_unfinished = last.key in grammar.articles or last.key in grammar.prepositions
    # "If it fails, it fails with a timeout".
    is_condition = before.key in grammar.conditions or (before.key in grammar.conjunctions and last.mark)
    return is_unfinished or not (is_condition or (last.mark and not opens_clause))
