"""One dictation in the history. It stands apart so that the daemon loads SQLite only if it must."""

from typing import NamedTuple


class HistoryItem(NamedTuple):
    time: float
    app: str
    text: str

    def matches(self, words: str) -> bool:
        text = self.text.casefold()
        return all(word in text for word in words.casefold().split())
