"""Amounts of money."""

from saykey.text.forms.context import counts_nothing, integer, unit_at
from saykey.text.forms.notation import digits_of, in_digits
from saykey.text.spoken import Language
from saykey.text.tokens import CURRENCIES, Number, Tokens


def write_with_cents(tokens: Tokens, start: int, language: Language) -> bool:
    """With the cents before the currency: "doce con cincuenta euros"."""
    whole, cents = integer(tokens[start]), integer(tokens.following(start + 2))
    is_linked = tokens.following(start + 1).key in language.numbers.unsure_points
    unit = is_linked and unit_at(tokens, start + 3, language)
    if not (unit and unit[0] in CURRENCIES and whole >= 0 and 10 <= cents < 100):
        return False
    amount = in_digits(Number(str(whole), str(cents)), language)
    tokens.join(start, unit[1], language.notation.money.format(symbol=unit[0], amount=amount))
    return True


def write_money(tokens: Tokens, start: int, language: Language) -> bool:
    token = tokens[start]
    has_symbol = token.lead.endswith(CURRENCIES)
    symbol, end = ("", start + 1) if has_symbol else unit_at(tokens, start + 1, language) or ("", start)
    if not (number := token.number) or number.is_ordinal:
        return False
    if not (has_symbol or (symbol in CURRENCIES and _takes_symbol(tokens, start, end, symbol, language))):
        return False
    cents, stop = _cents_at(tokens, end, language, may_be_bare=not has_symbol)
    if cents and number.integer >= 0:
        amount, end = in_digits(Number(number.whole, f"{cents:02}"), language), stop
    elif len(number.fraction) == 1 and not number.scale:
        amount = in_digits(Number(number.whole, f"{number.fraction}0"), language)
    else:
        amount = digits_of(token, language)
    text = amount if has_symbol else language.notation.money.format(symbol=symbol, amount=amount)
    tokens.join(start, end, text)
    return True


def _cents_at(tokens: Tokens, start: int, language: Language, may_be_bare: bool) -> tuple[int, int]:
    """As in "five dollars twenty", but not "five dollars and twenty minutes" or "five dollars ten times"."""
    index = start + (tokens.following(start).key in language.quantities.before_cents)
    cents = integer(tokens.following(index))
    if 0 < cents < 100 and tokens.following(index + 1).key in language.quantities.cents:
        return cents, index + 2
    is_bare = may_be_bare and tokens.at(start).key not in language.numbers.ands and 10 <= cents < 100
    return (cents, index + 1) if is_bare and counts_nothing(tokens, index + 1, language) else (0, start)


def _takes_symbol(tokens: Tokens, start: int, end: int, symbol: str, language: Language) -> bool:
    """Not in "5 to 10 dollars", "2 millions d'euros" or "it weighs 5 pounds"."""
    quantities, number = language.quantities, tokens[start].number
    ends_range = (
        tokens.preceding(start).key in language.numbers.ranges and tokens.at(start - 2).text.isdigit()
    )
    if ends_range if language.notation.money.startswith("{symbol}") else number and number.scale:
        return False
    if symbol != "£":
        return True
    near = tokens.keys_before(start, 8) | {each.key for each in tokens[end : end + 3] if tokens.runs_on(end)}
    is_price = language.notation.pounds_are_money or near & (quantities.prices | quantities.cents)
    is_weight = near & quantities.weights or tokens.following(end).key in language.dates.of
    return bool(is_price and not is_weight)
