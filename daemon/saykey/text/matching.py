"""Finds the user's words and phrases in recognised text: whole, in any case, and taken literally."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache

# Chinese and Japanese have no spaces, so a word may start anywhere among their letters.
_LETTER = r"[^\W\u3040-\u30ff\u3400-\u9fff]"
_APOSTROPHE = "['’]"


@lru_cache(maxsize=32)
def _compiled(phrases: tuple[str, ...], before: str, after: str) -> re.Pattern[str]:
    def pattern(phrase: str) -> str:
        body = r"[\s-]+".join(re.sub(_APOSTROPHE, _APOSTROPHE, re.escape(word)) for word in phrase.split())
        opening = f"(?<!{_LETTER})" if re.match(_LETTER, phrase.strip()[0]) else ""
        closing = f"(?!{_LETTER}|{_APOSTROPHE}t\\b)" if re.match(_LETTER, phrase.strip()[-1]) else ""
        return f"{opening}{body}{closing}"

    choices = "|".join(f"(?P<p{number}>{pattern(phrase)})" for number, phrase in enumerate(phrases))
    return re.compile(f"{before}(?:{choices}){after}", re.IGNORECASE)


def substitute(
    text: str,
    meanings: Mapping[str, str],
    before: str = "",
    after: str = "",
    write: Callable[[str, re.Match[str]], str] = lambda meaning, _: meaning,
) -> str:
    """In one pass, the longest phrase first. `before` and `after` are patterns without named groups."""
    phrases = tuple(sorted(filter(str.strip, meanings), key=len, reverse=True))
    if not phrases:
        return text

    def replacement(found: re.Match[str]) -> str:
        assert found.lastgroup
        return write(meanings[phrases[int(found.lastgroup[1:])]], found)

    return _compiled(phrases, before, after).sub(replacement, text)
