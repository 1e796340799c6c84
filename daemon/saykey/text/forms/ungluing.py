"""Separates a number from a sign, a unit or a word that the recogniser wrote together with it."""

import re
from dataclasses import replace

from saykey.text.forms.integers import number_of
from saykey.text.spoken import Language
from saykey.text.tokens import Token, Tokens

_GLUED = re.compile(r"([$€£¥]?)(\d[\d.,:]*)([^\W\d]\D*|[%€$])?")
_GLUED_POINT = re.compile(r"([^\W\d]{2,})?\.(\d+)(\D*)")


def mend_glued_points(tokens: Tokens, language: Language) -> None:
    """Recognisers write "lorazepam point five milligrams" as "lorazepam.5 mg", which reads as 5 mg."""

    def mend(index: int) -> None:
        token, point = tokens[index], language.notation.decimal
        if token.fixed or not (found := _GLUED_POINT.fullmatch(token.text)):
            return
        word, digits, suffix = found.groups("")
        after = Tokens([Token(suffix) if suffix else tokens.following(index + 1), *tokens[index + 2 :][:2]])
        # Otherwise "backup.1" is a file and ".22" a rifle.
        if not (len(token.text) == 2 or _shows_a_dose(after, language)):
            return
        number = replace(token, text=f"0{point}{digits}{suffix}")
        if word:
            tokens[index : index + 1] = [
                replace(token, text=word, mark=""),
                replace(number, lead="", spaced=True),
            ]
        elif token.paused and (whole := tokens.preceding(index).text).isdigit():
            tokens.join(index - 1, index + 1, f"{whole}{point}{digits}{suffix}")
        else:
            tokens[index] = number

    tokens.scan(mend)


def _shows_a_dose(after: Tokens, language: Language) -> bool:
    """By what follows the number: a unit, a range or a frequency, as in "mg/kg", "to 1", "twice daily"."""
    quantities, first = language.quantities, after[0]
    is_range = first.key in language.numbers.ranges and after.at(1).key[:1].isdigit()
    is_unit = quantities.units.find(Tokens([Token(first.text.partition("/")[0]), *after[1:]]), 0)
    return bool(is_unit) or is_range or first.key in quantities.frequencies


def unglue(tokens: Tokens, index: int, language: Language) -> None:
    """As in "$5", "50mg" and "seven-year-old"."""
    token = tokens[index]
    if token.fixed or not (parts := _split_digits(token, language) or _split_words(token, language)):
        return
    symbol, number, rest = parts
    tokens[index] = replace(token, lead=token.lead + symbol, text=number, mark="" if rest else token.mark)
    if rest:
        tokens.insert(index + 1, Token(rest, mark=token.mark, spaced=False))


def _split_digits(token: Token, language: Language) -> tuple[str, ...]:
    if not (found := _GLUED.fullmatch(token.text)):
        return ()
    rest = Tokens([Token(found[3] or "")])
    is_unit = language.quantities.units.find(rest, 0) or language.dates.half_days.find(rest, 0)
    return found.groups("") if found[3] in (None, "€", "$") or (is_unit and found[3] != "G") else ()


def _split_words(token: Token, language: Language) -> tuple[str, ...]:
    words = token.text.split("-")
    for at in range(1, len(words)):
        rest = Tokens([Token("-".join(words[at:]))])
        is_unit = language.numbers.age.find(rest, 0) or language.quantities.units.find(rest, 0)
        if is_unit and number_of([each.lower() for each in words[:at]], language):
            return "", "-".join(words[:at]), f"-{rest[0].text}"
    return ()
