"""Makes the recogniser's output safe to type."""

import unicodedata

# Persian and the Indic scripts spell with these two. Other format characters only hide or reorder text.
_JOINERS = "\u200c\u200d"
_HALF_A_CHARACTER = "\ufffd"


def clean(text: str) -> str:
    """One line of printable text, or nothing if it has neither letter nor digit."""
    spaced = " ".join(text.split())
    kept = "".join(each for each in spaced if _is_printable(each))
    line = " ".join(kept.split())
    return line if any(each.isalnum() for each in line) else ""


def _is_printable(character: str) -> bool:
    if character in _JOINERS:
        return True
    return character != _HALF_A_CHARACTER and unicodedata.category(character) not in ("Cc", "Cf", "Cs")
