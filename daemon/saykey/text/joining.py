"""What goes between two phrases."""

import unicodedata

_CLING_TO_THE_LEFT = ",.)]}…%"
_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "IDEOGRAPHIC", "FULLWIDTH", "HALFWIDTH")


def separator(before: str, after: str) -> str:
    if not before or not after or before[-1].isspace():
        return ""
    if after[0] in _CLING_TO_THE_LEFT and not after[1:2].isalnum():
        return ""
    # Chinese phrases often end in an ASCII mark, so the last letter decides.
    last_letter = next((each for each in reversed(before) if each.isalnum()), before[-1])
    return "" if _is_unspaced(before[-1]) or (_is_unspaced(last_letter) and _is_unspaced(after[0])) else " "


def _is_unspaced(character: str) -> bool:
    return unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS)
