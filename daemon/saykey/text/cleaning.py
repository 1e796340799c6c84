"""Makes the recogniser's output safe to type."""

import unicodedata

# Persian and the Indic scripts spell with these two. Other format characters only hide or reorder text.
_JOINERS = "\u200c\u200d"
_HALF_A_CHARACTER = "\ufffd"


def printable(text: str) -> str:
    """One line, with no control character."""
    spaced = " ".join(text.split())
    return " ".join("".join(filter(_is_printable, spaced)).split())


def clean(text: str) -> str:
    """Printable, or nothing if it has neither letter nor digit."""
    line = printable(text)
    return line if any(each.isalnum() for each in line) else ""


def _is_printable(character: str) -> bool:
    if character in _JOINERS:
        return True
    return character != _HALF_A_CHARACTER and unicodedata.category(character) not in ("Cc", "Cf", "Cs")
