"""Items of a list: "number one" is "1.", unless it is "number one priority"."""

from saykey.text.forms.context import integer
from saykey.text.spoken import Language
from saykey.text.tokens import Tokens


def write_items(tokens: Tokens, language: Language, starts_line: bool) -> None:
    """An item starts a line, or a sentence if it is one of several that count up."""
    items = {at: item for at in range(len(tokens)) if (item := _item_at(tokens, at, language))}
    labels = {label for label, _ in items.values()}
    for start, (label, end) in reversed(items.items()):
        is_on_its_line = tokens.at(start - 1).is_break or (starts_line and start == 0)
        has_neighbour = label != "-" and any(f"{int(label[:-1]) + step}." in labels for step in (-1, 1))
        if is_on_its_line or has_neighbour:
            tokens.join(start, end, label, fixed=True)
            tokens.change(start, mark="")
            tokens.capitalise(start + 1, True)


def _item_at(tokens: Tokens, start: int, language: Language) -> tuple[str, int] | None:
    """Its label, and where its words begin."""
    words, value, before = language.numbers, integer(tokens.following(start + 1)), tokens.at(start - 1)
    if not (before.ends_sentence or before.mark.endswith(":")):
        return None
    if bullet := words.bullets.find(tokens, start):
        label, end = "-", bullet[1]
    elif tokens[start].key in words.list_items and 0 < value < 100:
        label, end = f"{value}.", start + 2
    else:
        return None
    is_item = tokens.at(end).text.strip() and tokens.following(end).key not in words.after_no_item
    return (label, end) if is_item else None
