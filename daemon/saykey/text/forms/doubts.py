"""Finds numbers whose value might change if they were written in digits. They stay as they were said."""

from saykey.text.forms.context import counts_nothing, integer, is_round_word, is_spoken, unit_at
from saykey.text.forms.integers import number_of
from saykey.text.spoken import Language
from saykey.text.tokens import Token, Tokens


def forget_doubtful(tokens: Tokens, language: Language) -> None:
    tests = (_is_beside_another, _is_near_a_point, _is_vague, _shares_a_scale, _shares_a_unit)
    numbers = [index for index, token in enumerate(tokens) if token.number and is_spoken(token)]
    for index in [index for index in numbers if any(test(tokens, index, language) for test in tests)]:
        tokens.change(index, number=None)


def _is_beside_another(tokens: Tokens, index: int, language: Language) -> bool:
    """As in "two fifty milligram tablets", "twenty one-on-one meetings" and "the nineteen nineties"."""
    words, before, after = language.numbers, tokens.preceding(index), tokens.following(index + 1)
    is_compound = "-" in after.key and number_of(after.key.split("-")[:1], language)
    is_part = after.key in words.fractions or (after.text and words.halves.find(tokens, index + 1))
    is_beside = any(_is_cardinal(each) or each.key in words.zeros for each in (before, after))
    return bool(is_beside or is_compound or is_part or after.key in words.scales)


def _is_near_a_point(tokens: Tokens, index: int, language: Language) -> bool:
    """If "point" was not taken for a decimal point, the numbers beside it must not become digits."""
    points, before = language.numbers.points, tokens.at(index - 1)
    is_after = before.key in points and (not before.mark or unit_at(tokens, index + 1, language))
    return bool(is_after or (tokens.at(index + 1).key in points and tokens.at(index + 2).number))


def _is_vague(tokens: Tokens, index: int, language: Language) -> bool:
    """As in "a few hundred dollars"."""
    return tokens.preceding(index).key in language.numbers.vague and is_round_word(tokens[index], language)


def _shares_a_scale(tokens: Tokens, index: int, language: Language) -> bool:
    """In "two to three hundred", the two is two hundred."""
    links = language.numbers.ranges | language.numbers.ands
    for start in (index - 2, index):
        low, high = tokens.at(start), tokens.following(start + 2)
        if is_spoken(high) and integer(high) % 100 == 0 and tokens.following(start + 1).key in links:
            multiplier = integer(high) // (1000 if integer(high) % 1000 == 0 else 100)
            if 0 < integer(low) < multiplier:
                return True
    return False


def _shares_a_unit(tokens: Tokens, index: int, language: Language) -> bool:
    """The second number may be a fraction, in "un gramme cinq" and "dos con cinco miligramos"."""
    quantities = language.quantities
    for start in (index - 2, index):
        first, second = tokens.at(start), tokens.following(start + 2)
        if not ((first.number or first.key in language.numbers.ones) and second.number):
            continue
        unit = unit_at(tokens, start + 1, language)
        is_between = unit and unit[0] in quantities.divided and counts_nothing(tokens, start + 3, language)
        is_after = tokens.following(start + 1).key in language.numbers.unsure_points
        if is_between or (is_after and unit_at(tokens, start + 3, language)):
            return True
    return False


def _is_cardinal(token: Token) -> bool:
    return bool(token.number and not token.number.is_ordinal)
