"""A word as a region spells it."""

import re

from saykey.text.words import look_up

_PART = re.compile(r"\w+")
_ENGLISH = dict.fromkeys(("GB", "IE", "AU", "NZ", "ZA", "IN"), "british") | {
    "US": "american",
    "CA": "canadian",
}


def respelled(word: str, language: str, region: str) -> str:
    """Keeps the word's case. A word whose spelling depends on its meaning stays as it is."""
    if language == "de" and region in ("CH", "LI"):
        return word.replace("ß", "SS" if word.replace("ß", "").isupper() else "ss").replace("ẞ", "SS")
    if language == "en" and region in _ENGLISH:
        # In parts, for "neighbor's" and "color-coded".
        return _PART.sub(lambda part: _english(part[0], _ENGLISH[region]), word)
    return word


def _english(word: str, spelling: str) -> str:
    if other := look_up(spelling, word.lower()):
        for case in (str.lower, str.capitalize, str.upper):
            if word == case(word):
                return case(other)
    return word
