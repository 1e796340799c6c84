"""Items of a list, at the start of a line."""

from saykey.text.forms.writing import integer
from saykey.text.spoken import Language
from saykey.text.tokens import Tokens


def write_item(tokens: Tokens, start: int, language: Language) -> bool:
    """Writes "number one" as "1.", unless it is "number one priority"."""
    words = language.numbers
    value, end = integer(tokens.following(start + 1)), start + 2
    if bullet := words.bullets.find(tokens, start):
        label, end = "-", bullet[1]
    elif tokens.at(start).key in words.list_items and 0 < value < 100:
        label = f"{value}."
    else:
        return False
    if not tokens.at(end).text.strip() or tokens.following(end).key in words.after_no_item:
        return False
    tokens.join(start, end, label, fixed=True)
    tokens.change(start, mark="")
    tokens.capitalise(start + 1, True)
    return True
