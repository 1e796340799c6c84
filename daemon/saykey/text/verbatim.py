"""What a translation must leave as it is: numbers, addresses, names in code, and the user's own words.

They are cut out of the text, and looked for again in what the translator gives back.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from itertools import count

from saykey.text.matching import LETTER, WORD_END, WORD_START, Phrases
from saykey.text.spoken import built_in

# Stands where something was cut out. Recognised text has no control characters.
GAP = "\x01"
_OWN = "\x02"
# Smaller numbers may be written out, or taken for a day or an hour.
_FIRST_STAND_IN = 71
_DIGIT_RUN = re.compile(r"\d+")
_SPACES = " \u00a0\u202f"
_PART = rf"(?:{LETTER}|[%+=&?#~:/\\.@-])"
# A word with one of these in it is an address, a path, an option or a name in code. "And/or" is none.
_TELLTALES = (
    rf"{LETTER}?[@_\\]|:/|(?<!\S)(?:[.~]*/|--?|#)(?=[^\W\d])|/{LETTER}+/|{LETTER}{{2}}\.{LETTER}|{LETTER}\.[^\W\d]{{2}}"
    r"|[a-z][A-Z]"
)
_CODE = rf"(?<!{_PART})(?={_PART}*?(?:{_TELLTALES})|[A-Z]{LETTER}*-?\d|[a-z]+\d){_PART}*(?:{LETTER}|/)"
_DIGITS = (
    rf"\d{{1,3}}(?:[{_SPACES}]\d{{3}})+(?!\d)(?:[.,]\d+)?|\d+(?:(?:[.,:/'’-]|[{_SPACES}]?h[{_SPACES}]?)\d+)*"
)


def cut_out(text: str, language: str, own_words: Iterable[str]) -> tuple[str, list[str]]:
    """The text with a GAP for each, and what stood in the gaps."""
    own: list[str] = []
    kept: list[str] = []

    def cut_own(_: str, found: re.Match[str]) -> str:
        own.append(found[0])
        return _OWN

    def cut(found: re.Match[str]) -> str:
        kept.append(own.pop(0) if found[0] == _OWN else found[0])
        return GAP

    # There may be many thousands, and few are in the text.
    present = Phrases({word: word for word in own_words if word.casefold() in text.casefold()})
    return _pattern(language).sub(cut, present.substitute(text, cut_own)), kept


def filled(sentence: str, words: Sequence[str]) -> str:
    first, *rest = sentence.split(GAP)
    return first + "".join(word + after for word, after in zip(words, rest, strict=True))


def with_stand_ins(sentence: str, kept: Sequence[str], hidden: Collection[str]) -> list[str]:
    """Translators copy a short code, or a plain number, where they would rewrite what it stands for."""
    free = (number for number in count(_FIRST_STAND_IN) if str(number) not in filled(sentence, kept))
    stand_ins = {word: f"{'' if word.isdigit() else 'X'}{next(free)}" for word in kept if word in hidden}
    return [stand_ins.get(word, word) for word in kept]


def put_back(translation: str, sent: Sequence[str], kept: Sequence[str]) -> tuple[str, set[str]]:
    """Each of `sent` becomes what it stood for. Also gives those of `kept` that did not come back as sent."""
    originals, found = dict(zip(sent, kept, strict=True)), Counter[str]()
    wanted = sorted(originals, key=len, reverse=True)

    def original(match: re.Match[str]) -> str:
        assert match.lastindex
        found[word := match[0] if match[0] in wanted else wanted[match.lastindex - 1]] += 1
        return originals[word]

    pattern = re.compile("|".join(f"({_loosely(word)})" for word in wanted))
    # The dot of "p.m." does for a full stop.
    text = re.sub(r"(?<=\w\.)\.\Z", "", pattern.sub(original, translation))
    stray = set(_DIGIT_RUN.findall(pattern.sub(" ", translation)))
    changed = (
        word for word in wanted if found[word] != sent.count(word) or stray & {*_DIGIT_RUN.findall(word)}
    )
    return text, {originals[word] for word in changed}


def _loosely(word: str) -> str:
    """A translator changes the case of a name, and writes 0.5% as 0,5 %."""
    if not re.match(r"\W?\d", word):
        return f"{WORD_START}(?i:{re.escape(word)}){WORD_END}"
    runs = re.findall(r"\d+|(?<=\d)[.,\s](?=\d)|\S", word)
    loose = (rf"[.,{_SPACES}]" if run in f".,{_SPACES}" else re.escape(run) for run in runs)
    pattern = re.sub(r"(?<=\d)(?=[^\d\[])", f"[{_SPACES}]?", "".join(loose))
    return rf"(?<!\d)(?<!\d[.,:]){pattern}" + (r"(?![.,:]?\d)" if word[-1].isdigit() else WORD_END)


@cache
def _pattern(language: str) -> re.Pattern[str]:
    """A unit stays with its number, or 5 mcg might come back as 5 mg. Symbols are alike in most languages."""
    tables = (
        table
        for each in map(built_in, ("en", language))
        for table in (each.quantities.units, each.dates.half_days)
    )
    symbols = sorted({"AM", "PM", *(symbol for table in tables for symbol in table.meanings)} - {""}, key=len)
    unit = f"(?:{'|'.join(map(re.escape, reversed(symbols)))}|[$€£¥])"
    number = rf"(?:(?<!\S)[-+])?[$€£¥]?(?:{_DIGITS})(?:[{_SPACES}]?{unit}(?:/{unit})?(?!['’]){WORD_END})?"
    return re.compile(f"{_OWN}|{_CODE}|{number}")
