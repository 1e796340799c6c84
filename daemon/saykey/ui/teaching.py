"""Teaching the running daemon a word: which ones to offer, and saving one."""

import re
from collections.abc import Iterator, Sequence

from saykey.errors import SaykeyError
from saykey.events import Events
from saykey.settings.live import LiveConfig
from saykey.settings.vocabulary import LONGEST_ENTRY, entry_key

MAX_OFFERED = 12

# A word, less the marks around it, an elided article ("d'Amélie") and a possessive. Addresses don't match.
_WORD = re.compile(r"(\W*)(?:(?:[a-z]|qu)['’])?(\w[\w'’&.-]*?[+#]*)(?:['’]s)?([^\w+#]*)")
_PRONOUN = re.compile(r"I['’][a-z]+")
# Their full stop ends no sentence, and a name follows.
_TITLES = {"Dr", "Dra", "Fr", "Hr", "M", "Mlle", "Mme", "Mr", "Mrs", "Ms", "Prof", "Sr", "Sra", "St"}


async def teach(word: str, config: LiveConfig, events: Events) -> None:
    """Notices are logged, so these never quote the word."""
    try:
        is_new = await config.add_word(word)
    except SaykeyError as error:
        events.notify("The word was not added", str(error))
        return
    summary = "The word was added to your vocabulary" if is_new else "That word is in your vocabulary already"
    events.notify(summary, "`saykey words list` shows it.")
    await config.follow_edit(events)


def new_names(text: str, vocabulary: Sequence[str]) -> list[str]:
    """The words of `text` that look like names, and are in no entry."""
    names = {entry_key(name): name for line in text.splitlines() for name in _names(line)}
    known = set(entry_key(" ".join(vocabulary)).split()) if names else set()
    return [name for key, name in names.items() if key not in known][:MAX_OFFERED]


def _names(line: str) -> Iterator[str]:
    is_first = True
    for token in line.split():
        word = ""
        if len(token) <= LONGEST_ENTRY and (found := _WORD.fullmatch(token)):
            opening, word, _ = found.groups()
            is_mixed = word[1:] != word[1:].lower() and not word.isupper()
            is_capital = word[0].isupper() and not (is_first or re.search("[¿¡]", opening))
            if (is_mixed or is_capital) and word[1:] and word not in _TITLES and not _PRONOUN.fullmatch(word):
                yield word
        if re.search(r"[.!?…:]\W*$", token[-4:]):
            is_first = word not in _TITLES
        elif any(map(str.isalnum, token)):
            is_first = False
