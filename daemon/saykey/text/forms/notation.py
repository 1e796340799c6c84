"""Numbers in digits, with the region's separators."""

from saykey.text.forms.context import is_spoken
from saykey.text.spoken import Language, built_in
from saykey.text.tokens import Number, Token


def in_digits(number: Number, language: Language, grouped: bool = True) -> str:
    whole, notation = number.whole, language.notation
    if grouped and len(whole) >= notation.grouped_from and not whole.startswith("0"):
        whole = f"{int(whole):,}".replace(",", notation.group)
    fraction = notation.decimal + number.fraction if number.fraction else ""
    return f"{whole}{fraction} {number.scale}".strip()


def digits_of(token: Token, language: Language, grouped: bool = True) -> str:
    """A recogniser's "1.250" could be meant either way, so it gets no other point or comma."""
    assert token.number
    number, group, written = token.number, language.notation.group, token.text.partition(" ")[0]
    if is_spoken(token) or written.isdigit() or number.whole == "0" or len(number.fraction) not in (0, 3):
        return in_digits(number, language, grouped)
    if group in ".," or number.fraction:
        return token.text
    return token.text.replace(built_in(language.code).notation.group, group)


def english_ordinal(value: int) -> str:
    ending = "th" if value % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(value % 10, "th")
    return f"{value}{ending}"
