"""Amounts of money, measures, and numbers that stand alone."""

from saykey.text.forms.numbers import number_of
from saykey.text.forms.writing import counts_nothing, digits_of, has_cue, integer, is_spoken, unit_at
from saykey.text.spoken import Language
from saykey.text.tokens import Number, Token, Tokens

_CURRENCIES = ("$", "€", "£", "¥")
_SMALLEST_IN_DIGITS = 10
_YEARS = range(1900, 2100)


def write_quantity(tokens: Tokens, start: int, language: Language) -> bool:
    token = tokens[start]
    if not token.number or token.number.is_ordinal or _is_in_doubt(tokens, start, language):
        return False
    if token.lead.endswith(_CURRENCIES):
        _write_money(tokens, start, start + 1, "", language)
        return True
    if tokens.runs_on(start + 1) and (age := language.numbers.age.find(tokens, start + 1)):
        tokens.join(start, age[1], digits_of(token, language) + age[0])
        return True
    if not (unit := unit_at(tokens, start + 1, language)):
        return False
    (symbol, end), amount, notation = unit, digits_of(token, language), language.notation
    if symbol in _CURRENCIES and _takes_symbol(tokens, start, end, symbol, language):
        _write_money(tokens, start, end, symbol, language)
    elif not symbol or symbol in _CURRENCIES:
        tokens.join(start, start + 1, amount)
    else:
        per = tokens.following(end).key in language.quantities.per and unit_at(tokens, end + 1, language)
        if per and per[0].isalpha():
            symbol, end = f"{symbol}/{per[0]}", per[1]
        pattern = notation.percent if symbol == "%" else notation.degrees if "°" in symbol else "{} {}"
        tokens.join(start, end, pattern.format(amount, symbol))
    return True


def write_number(tokens: Tokens, start: int, language: Language) -> bool:
    token, words = tokens[start], language.numbers
    before, after = tokens.preceding(start), tokens.following(start + 1)
    if not token.number or _is_in_doubt(tokens, start, language):
        return False
    if token.number.is_ordinal:
        return _write_ordinal(tokens, start, language)
    value, is_label = token.number.integer, _is_labelled(tokens, start, language)
    is_name = (
        is_label or value in _YEARS or (before.key in language.dates.before_years and 1000 < value < 2100)
    )
    is_name |= after.text[:1].isupper() and not language.grammar.nouns_have_capitals
    is_name |= has_cue(tokens, start, words.codes, 3) and counts_nothing(tokens, start + 1, language)
    if not is_spoken(token):
        is_counted = after.text.islower() and after.key.endswith("s") and language.grammar.is_content(after)
        if not (token.number.fraction and " " not in token.text):
            tokens.join(start, start + 1, digits_of(token, language, is_counted and not is_name))
        return True
    is_idiom = set(token.key.split()) <= words.ones | words.scales
    # "Ocean's Eleven".
    is_title = token.text.istitle() and not tokens.is_set_off(start) and not is_label
    is_small = 0 <= value < _SMALLEST_IN_DIGITS
    if (
        (is_idiom and not is_label)
        or is_title
        or (is_small and not (is_label or _opens_range(tokens, start, language)))
    ):
        return False
    tokens.join(start, start + 1, digits_of(token, language, grouped=not is_name))
    return True


def _is_in_doubt(tokens: Tokens, index: int, language: Language) -> bool:
    """Whether digits could give it another value than its words have."""
    token, words = tokens[index], language.numbers
    before, after = tokens.preceding(index), tokens.following(index + 1)
    if not is_spoken(token):
        return False
    # "Two fifty milligram tablets", "a few hundred", "at this point five", "twelve and a half".
    is_fraction = after.key in words.fractions or (after.text and words.halves.find(tokens, index + 1))
    is_vague = before.key in words.vague and set(token.key.split()) <= words.ones | words.scales
    is_compound = "-" in after.key and number_of(after.key.split("-")[:1], language)
    is_pointed = before.key in words.points or (after.key in words.points and tokens.at(index + 2).number)
    is_beside = any(each.number and not each.number.is_ordinal for each in (before, after))
    if is_fraction or is_vague or is_compound or is_pointed or is_beside or after.key in words.scales:
        return True
    return _shares_scale(tokens, index - 2, language) or _shares_scale(tokens, index, language)


def _shares_scale(tokens: Tokens, index: int, language: Language) -> bool:
    """Whether "two to three hundred" starts there, in which the two is two hundred."""
    words, low, high = language.numbers, tokens.at(index), tokens.following(index + 2)
    if not (low.number and high.number and tokens.following(index + 1).key in words.ranges | words.ands):
        return False
    whole = high.number.whole
    multiple = int(whole[:-3] if whole.endswith("000") else whole[:-2] or 0) if whole.endswith("00") else 0
    return is_spoken(low) and is_spoken(high) and 0 < int(low.number.whole) < multiple


def _opens_range(tokens: Tokens, index: int, language: Language) -> bool:
    """The five of "five to ten" takes digits, as the ten does."""
    words, grammar, high = language.numbers, language.grammar, tokens.following(index + 2)
    link, before = tokens.following(index + 1).key, tokens.preceding(index).key
    is_range = before in words.between if link in words.ands else link in words.ranges
    # "This one to ten people".
    if not (is_range and high.number) or before in grammar.determiners or before in grammar.adjectives:
        return False
    is_large = not 0 <= integer(high) < _SMALLEST_IN_DIGITS and not high.number.is_ordinal
    is_idiom = set(high.key.split()) <= words.ones | words.scales
    has_digits = (is_large and not is_idiom) or unit_at(tokens, index + 3, language) or not is_spoken(high)
    return bool(has_digits) and not _is_in_doubt(tokens, index + 2, language)


def _is_labelled(tokens: Tokens, index: int, language: Language) -> bool:
    """As in "page three", but not "type three words" or "the room two days ago"."""
    grammar, after = language.grammar, tokens.following(index + 1)
    if tokens.preceding(index).key not in language.numbers.labels | language.numbers.readings:
        return False
    if counts_nothing(tokens, index + 1, language):
        return (
            after.key not in language.dates.of
            or integer(tokens.following(index + 2)) > 0
            or not grammar.has_compounds
        )
    before = tokens.preceding(index - 1).key
    is_plural = after.key.endswith("s") and not after.key.endswith(("tes", "is", "us", "ss"))
    is_noun_phrase = before in grammar.determiners or (before in grammar.articles and is_plural)
    is_verb = before in grammar.before_verbs or (is_plural and before not in grammar.prepositions)
    return not (is_noun_phrase or is_verb or after.key in language.numbers.after_no_label)


def _write_ordinal(tokens: Tokens, index: int, language: Language) -> bool:
    """Only English ones of several words, as in "the twenty-first". "A thirty second break" is none."""
    token, is_named = tokens[index], tokens.preceding(index).key in language.grammar.articles
    assert token.number
    is_duration = token.key.endswith("second") and not counts_nothing(tokens, index + 1, language)
    if not (language.code == "en" and is_named and 20 < int(token.number.whole) < 100) or is_duration:
        return False
    tokens.join(index, index + 1, english_ordinal(int(token.number.whole)))
    return True


def english_ordinal(value: int) -> str:
    ending = "th" if value % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(value % 10, "th")
    return f"{value}{ending}"


def _takes_symbol(tokens: Tokens, start: int, end: int, symbol: str, language: Language) -> bool:
    quantities, number = language.quantities, tokens[start].number
    assert number
    if language.notation.money.startswith("{symbol}"):
        # "5 to $10" would read badly.
        if tokens.preceding(start).key in language.numbers.ranges and tokens.at(start - 2).text.isdigit():
            return False
    elif number.scale:
        return False
    if symbol != "£":
        return True
    near = tokens.keys_before(start, 8) | {each.key for each in tokens[end : end + 3] if tokens.runs_on(end)}
    is_weight = not quantities.weights.isdisjoint(near)
    is_price = not (quantities.prices | quantities.cents).isdisjoint(near)
    return not is_weight and (is_price or language.notation.pounds_are_money)


def _write_money(tokens: Tokens, start: int, end: int, symbol: str, language: Language) -> None:
    number, quantities = tokens[start].number, language.quantities
    assert number
    index = end + (tokens.following(end).key in quantities.before_cents)
    cents, is_named = integer(tokens.following(index)), tokens.following(index + 1).key in quantities.cents
    # "Five dollars twenty", but not "five dollars and twenty minutes" or "five dollars ten times".
    is_bare = (
        tokens.at(end).key not in language.numbers.ands
        and cents >= 10
        and counts_nothing(tokens, index + 1, language)
    )
    if number.integer >= 0 and 0 < cents < 100 and (is_named or (symbol and is_bare)):
        number, end = Number(number.whole, f"{cents:02}"), index + 1 + is_named
    elif len(number.fraction) == 1 and not number.scale:
        number = Number(number.whole, f"{number.fraction}0")
    amount = digits_of(
        tokens[start] if number is tokens[start].number else Token("", number=number), language
    )
    tokens.join(
        start, end, language.notation.money.format(symbol=symbol, amount=amount) if symbol else amount
    )
