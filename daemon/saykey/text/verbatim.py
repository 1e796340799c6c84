"""What a translation must leave as it is: numbers, addresses, names in code, and the user's own words.

They are cut out of the text, and looked for again in what the translator gives back.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from itertools import count

from saykey.text.matching import LETTER, WORD_END, WORD_START
from saykey.text.sentences import split_sentences
from saykey.text.spoken import built_in

# Stands where something was cut out. Recognised text has no control characters.
GAP = "\x01"
_OWN = "\x02"
# Smaller numbers may be written out, or taken for a day or an hour.
_FIRST_STAND_IN = 71
_SPACE = "[ \u00a0\u202f]"

_COMPOUND = r"[^\W\d_]+(?:-[^\W\d_]+)+"
_URL = r"[a-z]+://[^\s\x02]*[\w/]"
_MAILBOX = rf"(?<![a-zA-Z\d'.+_-])[a-zA-Z\d'.+_-]+@(?:{LETTER}|[.-])*{LETTER}"
_IN_CODE = rf"(?:{LETTER}|[%+=&?#~:/\\.@-])"
# A word with one of these in it is an address, a path, an option or a name in code. "And/or" is none.
_TELLTALES = "|".join(
    (
        r"[@_\\]",
        r"(?<!\S)(?:[.~]*/|--?|#)[^\W\d]",
        rf"/{LETTER}+/",
        r"[^\W\d]{2}\.[^\W\d]|\w\.[^\W\d]{2}",
        r"[a-z][A-Z]",
    )
)
_LETTERS_AND_DIGITS = rf"[A-Z]{LETTER}*-?\d|[a-z]+\d"
_CODE = rf"(?<!{_IN_CODE})(?={_IN_CODE}*?(?:{_TELLTALES})|{_LETTERS_AND_DIGITS}){_IN_CODE}*(?:{LETTER}|/)"
# With what may part the digits of one number, date, time or phone number.
_DIGITS = rf"(?:(?<!\w)[.,])?\d+(?:(?:[.,:/'’-]|{_SPACE}?h{_SPACE}?|{_SPACE})\d+)*"
_SIGN = r"(?<![^\s(])[-−+]"
# Recognisers write these, though the rules never do.
_MORE_UNITS = ("AM", "PM", "ml", "IU", "µg", "μg", "$", "€", "£", "¥")


def sentences_with_gaps(text: str, language: str, own_words: Iterable[str]) -> list[tuple[str, list[str]]]:
    """Each sentence, with a GAP for whatever must stay as it is, and the words that stood in its gaps."""
    own: list[str] = []
    pattern = _pattern(language)

    def cut_own(found: re.Match[str]) -> str:
        if any(each.start() <= found.start() and found.end() <= each.end() for each in unbroken):
            return found[0]
        own.append(found[0])
        return _OWN

    # Case counts, or the name "Will" would keep every "will". Own words go first, as one may hold sentences.
    spellings = {each for word in own_words for each in (word, word[:1].upper() + word[1:])}
    present = sorted((each for each in spellings if each.strip() and each in text), key=len, reverse=True)
    if present:
        # An own word must not split an address, but the rest of "GitHub-Konto" is to be translated.
        unbroken = [each for each in pattern.finditer(text) if not re.fullmatch(_COMPOUND, each[0])]
        text = re.sub(f"{WORD_START}(?:{'|'.join(map(re.escape, present))}){WORD_END}", cut_own, text)
    return [
        (pattern.sub(GAP, each), [own.pop(0) if word == _OWN else word for word in pattern.findall(each)])
        for each in split_sentences(text, language)
    ]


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
    wanted, last_end = sorted(originals, key=len, reverse=True), 0

    def original(match: re.Match[str]) -> str:
        nonlocal last_end
        assert match.lastindex
        word = match[0] if match[0] in wanted else wanted[match.lastindex - 1]
        # "1 25" is another number than "25", but "Q3 25" is not.
        has_grown = word[0].isdigit() and re.search(rf"\d{_SPACE}\Z", translation[last_end : match.start()])
        found[word] += not has_grown
        last_end = match.end()
        return originals[word]

    pattern = re.compile("|".join(f"({_loose_pattern(word)})" for word in wanted))
    # The dot of "p.m." does for a full stop.
    text = re.sub(r"(?<=\w\.)\.\Z", "", pattern.sub(original, translation))
    stray = _numbers_in(pattern.sub(" ", translation))
    changed = (word for word in wanted if found[word] != sent.count(word) or stray & _numbers_in(word))
    return text, {originals[word] for word in changed}


def _numbers_in(text: str) -> set[str]:
    return set(re.findall(r"\d+", text))


def _loose_pattern(word: str) -> str:
    """A translator changes the case of a name, and writes 0.5% as 0,5 %."""
    if not re.match(r"\W{0,3}\d", word):
        return f"{WORD_START}(?i:{re.escape(word)}){WORD_END}"
    digits, unit = re.split(r"(?<=\d)(?=\D*\Z)", word)
    parts = map(re.escape, re.split(rf"(?<=\d)(?:[.,]|{_SPACE})(?=\d)", digits))
    number = f"(?:[.,]|{_SPACE})".join(parts)
    # It may not have become part of a larger number, or gained a sign.
    before = r"(?<!\d)(?<!\d[.,:])(?<!(?<!\w)[-−.,])"
    after = f"{_SPACE}?{re.escape(unit.strip())}{WORD_END}" if unit else rf"(?!(?:[.,:]|{_SPACE})?\d)"
    return before + number + after


@cache
def _pattern(language: str) -> re.Pattern[str]:
    """A unit stays with its number, or 5 mcg might come back as 5 mg. Symbols are alike in most languages."""
    english, own = built_in("en"), built_in(language)
    tables = (english.quantities.units, english.dates.half_days, own.quantities.units)
    symbols = {*_MORE_UNITS, *(symbol for table in tables for symbol in table.meanings)} - {""}
    unit = f"(?:{'|'.join(map(re.escape, sorted(symbols, key=len, reverse=True)))})"
    # In "$5 million" the sign must be free to move behind the word.
    currency = rf"[$€£¥](?![\d.,]+ (?:{'|'.join(own.numbers.large) or '(?!)'}))"
    number = rf"(?:{_SIGN})?(?:{currency})?{_DIGITS}(?:{_SPACE}?{unit}(?:/{unit})?(?!['’]){WORD_END})?"
    return re.compile("|".join((_OWN, _URL, _MAILBOX, _CODE, number)))
