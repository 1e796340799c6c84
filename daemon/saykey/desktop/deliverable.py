"""What every typist refuses before it sends anything."""

import unicodedata
from collections.abc import Callable

from saykey.desktop.interfaces import TypingError

MAX_CHARACTERS = 50_000
# Control characters, halves of surrogate pairs, and line and paragraph separators.
UNPRINTABLE = ("Cc", "Cs", "Zl", "Zp")


def require_deliverable(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise TypingError(
            f"The text is longer than the {MAX_CHARACTERS} characters that can be typed at once."
        )
    if not text.isprintable() and any(unicodedata.category(character) in UNPRINTABLE for character in text):
        raise TypingError("The text holds a control character, so none of it was typed.")


def require_pressable(times: int) -> None:
    if times > MAX_CHARACTERS:
        raise TypingError(f"A key can be pressed at most {MAX_CHARACTERS} times at once.")


def raise_if_stopped(may_continue: Callable[[], bool]) -> None:
    if not may_continue():
        raise TypingError("Typing was stopped.")
