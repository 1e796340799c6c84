"""Measures, and numbers that stand alone."""

import re

from saykey.text.forms.context import counts_nothing, has_cue, integer, is_round_word, is_spoken, unit_at
from saykey.text.forms.notation import digits_of, english_ordinal
from saykey.text.spoken import Language
from saykey.text.tokens import CURRENCIES, Tokens

# On their own, these stay words.
_SMALL = range(10)
_YEARS = range(1900, 2100)


def write_measure(tokens: Tokens, start: int, language: Language) -> bool:
    token, notation = tokens[start], language.notation
    if not token.number or token.number.is_ordinal:
        return False
    amount = digits_of(token, language)
    if tokens.runs_on(start + 1) and (age := language.numbers.age.find(tokens, start + 1)):
        tokens.join(start, age[1], amount + age[0])
        return True
    if not (unit := unit_at(tokens, start + 1, language)):
        return False
    symbol, end = unit
    if not symbol or symbol in CURRENCIES:
        tokens.join(start, start + 1, amount)
        return True
    per = tokens.following(end).key in language.quantities.per and unit_at(tokens, end + 1, language)
    if per and per[0].isalpha():
        symbol, end = f"{symbol}/{per[0]}", per[1]
    pattern = notation.percent if symbol == "%" else notation.degrees if "°" in symbol else "{} {}"
    tokens.join(start, end, pattern.format(amount, symbol))
    return True


def write_with_letter(tokens: Tokens, index: int, language: Language) -> bool:
    """As in "vitamin B12" and "Q3"."""
    text = f"{tokens.preceding(index).text}{integer(tokens[index])}"
    is_name = bool(re.fullmatch(language.numbers.lettered, text)) and not unit_at(tokens, index + 1, language)
    if is_name:
        tokens.join(index - 1, index + 1, text, fixed=True)
    return is_name


def write_ordinal(tokens: Tokens, index: int, language: Language) -> bool:
    """Only English ones of several words, as in "the twenty-first". "A thirty second break" has none."""
    token, is_named = tokens[index], tokens.preceding(index).key in language.grammar.articles
    if not (token.number and token.number.is_ordinal):
        return False
    is_duration = token.key.endswith("second") and not counts_nothing(tokens, index + 1, language)
    if language.code == "en" and is_named and 20 < int(token.number.whole) < 100 and not is_duration:
        tokens.join(index, index + 1, english_ordinal(int(token.number.whole)))
    return True


def write_number(tokens: Tokens, index: int, language: Language) -> bool:
    token, after = tokens[index], tokens.following(index + 1)
    if not token.number:
        return False
    is_label = _is_labelled(tokens, index, language)
    is_count = not (is_label or _is_year_or_code(tokens, index, language))
    if is_spoken(token):
        if is_label or _takes_digits(tokens, index, language):
            tokens.join(index, index + 1, digits_of(token, language, grouped=is_count))
    elif not token.number.fraction or token.number.scale:
        # The recogniser's "2.5" may be a version, and its "1250" a code, unless a plural follows.
        is_plural = after.text.islower() and after.key.endswith("s") and language.grammar.is_content(after)
        grouped = " " in token.text or (is_count and is_plural)
        tokens.join(index, index + 1, digits_of(token, language, grouped))
    return True


def _takes_digits(tokens: Tokens, index: int, language: Language) -> bool:
    token, high = tokens[index], tokens.following(index + 2)
    # "Ocean's Eleven".
    if is_round_word(token, language) or (token.text.istitle() and not tokens.is_set_off(index)):
        return False
    if not _opens_range(tokens, index, language):
        return integer(token) not in _SMALL
    # Both ends of a range are written alike: "5 to 10", but "ten to five".
    is_large = integer(high) not in _SMALL and not is_round_word(high, language)
    return is_large or not is_spoken(high) or bool(unit_at(tokens, index + 3, language))


def _opens_range(tokens: Tokens, index: int, language: Language) -> bool:
    words, grammar, high = language.numbers, language.grammar, tokens.following(index + 2).number
    link, before = tokens.following(index + 1).key, tokens.preceding(index).key
    is_linked = has_cue(tokens, index, words.between, 2) if link in words.ands else link in words.ranges
    # "This one to ten people".
    is_pronoun = before in grammar.determiners or before in grammar.adjectives
    is_decimal = integer(tokens[index]) < 0
    return bool(is_linked and high and not (high.is_ordinal or is_pronoun or is_decimal))


def _is_year_or_code(tokens: Tokens, index: int, language: Language) -> bool:
    """A year, a house number or a code has no separator. Nor has "fourteen hundred"."""
    value, after = integer(tokens[index]), tokens.following(index + 1)
    is_year = value in _YEARS or (tokens.preceding(index).key in language.dates.before_years and value < 2100)
    is_in_hundreds = value < 2500 and len(tokens[index].key.split()) == 2 and value % 1000
    is_address = after.text[:1].isupper() and not language.grammar.nouns_have_capitals
    is_announced = has_cue(tokens, index, language.numbers.codes, 3)
    is_code = is_announced and counts_nothing(tokens, index + 1, language)
    return bool(is_year or is_in_hundreds or is_address or is_code)


def _is_labelled(tokens: Tokens, index: int, language: Language) -> bool:
    """As in "page three", but not "type three words", "type one of them" or "the room two days ago"."""
    grammar, after = language.grammar, tokens.following(index + 1)
    if tokens.preceding(index).key not in language.numbers.labels | language.numbers.readings:
        return False
    if after.key in language.numbers.after_no_label:
        return bool(tokens.following(index + 2).number)
    if counts_nothing(tokens, index + 1, language):
        return True
    before = tokens.preceding(index - 1).key
    is_plural = after.key.endswith("s") and not after.key.endswith(("tes", "is", "us", "ss"))
    is_in_a_clause = before in grammar.determiners or before in grammar.before_verbs
    return not (is_in_a_clause or (is_plural and before not in grammar.prepositions))
