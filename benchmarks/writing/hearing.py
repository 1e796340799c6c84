"""Whether a text can be read aloud as certain words. None of Saykey's rules are used.

A text becomes a pattern of all its readings: "$5" is "five dollars", and "142" also "one forty two".
Spaces, case and marks don't count, so "newline" is "new line".
"""

import re
import tomllib
from pathlib import Path

from num2words import num2words

READINGS = tomllib.loads(Path(__file__).with_name("readings.toml").read_text(encoding="utf-8"))
NUMBER = r"\d{1,3}(?:[.,'’ ]\d{3})+(?!\d)|\d+"
_TOKEN = re.compile(
    rf"(?P<whole>{NUMBER})(?:[.,:](?P<part>\d\d))? ?(?P<unit>[$€£]|euros?\b|uhr\b)"
    rf"|(?P<sign>[$€£]) ?(?P<amount>{NUMBER})(?:[.,](?P<cents>\d+))?(?P<scale> [mb]illion)?"
    rf"|(?P<number>{NUMBER})(?:(?:st|nd|rd|th|er|re|e|ème)\b|[ºª])?"
    r"|(?P<word>[^\W\d_]+)|\S"
)
# Words that agree with their noun, which num2words doesn't know of.
_AGREEING = {
    "en": {"^one": "(?:one|a)?", "and": "(?:and)?"},
    "fr": {"(cent|vingt)s?": r"\1s?", "un$": "une?", "premier": "premi(?:er|ère)"},
    "es": {"[uú]no$": "[uú]n[oa]?", "ientos": "ient[oa]s"},
    "de": {"eins$": "ein(?:s|e[mnrs]?)?", "^ein(?=hundert|tausend)": "(?:ein)?", "te$": "te[mnrs]?"},
}


def letters(text):
    return re.sub(r"[\W_]", "", text.casefold())


def reads_as(text, words, language, marks=""):
    """`marks` are those that were spoken, so that their names may have become them."""
    tokens = _TOKEN.finditer(" ".join(text.casefold().split()))
    return bool(re.fullmatch("".join(_pattern(token, language, marks) for token in tokens), letters(words)))


def is_heard_right(sentence, text):
    marks = "".join(re.findall(r"\{(.)\}", sentence.written[0]))
    # A command may be run together or split. A word that is to be written may not: "to night".
    missing = (_words(sentence.spoken) & _words(sentence.written[0])) - _words(text)
    if any(word in letters(text) for word in missing):
        return False
    return any(reads_as(text, words, sentence.language, marks) for words in sentence.right_hearings)


def _words(text):
    """Shorter ones turn up inside others by chance."""
    return set(re.findall(r"[^\W\d_]{3,}", text.casefold()))


def _either(*patterns):
    return f"(?:{'|'.join(dict.fromkeys(patterns))})"


def _pattern(token, language, marks):
    table = READINGS[language]
    if token["number"]:
        return _number(token["number"], language)
    if unit := token["unit"] or token["sign"]:
        return _amount(token, table["currencies"].get(unit, unit), language)
    if word := token["word"]:
        if re.fullmatch(table["fillers"], word):
            return _either(word, table["fillers"], table["abbreviations"].get(word, word), "")
        return _either(word, table["abbreviations"].get(word, word))
    symbol = token[0]
    is_closing = symbol in table["marks"] and not token.string[token.end() : token.end() + 1].strip()
    if is_closing:
        return _either(table["marks"][symbol], "") if symbol in marks else ""
    return _either(table["symbols"].get(symbol, ""), "")


def _amount(token, unit, language):
    """The unit is written at one end, and may be said in the middle."""
    table = READINGS[language]
    whole, unit = _number(token["whole"] or token["amount"], language), _either(unit)
    scale, digits = letters(token["scale"] or ""), token["part"] or token["cents"]
    if not digits:
        return whole + scale + unit
    part, point = _number(digits, language), _either(table["symbols"]["."], "")
    split = whole + unit + _either(table["joiners"], "") + part + _either(table["cents"], "")
    return _either(split, whole + point + part + scale + unit)


def _number(written, language):
    table, digits = READINGS[language], letters(written)
    groups = re.findall(r"\d+", written)
    if len(groups) > 1:
        # "1.250" is a thousand and more, or a decimal.
        apart = _either(table["symbols"]["."], "").join(_number(group, language) for group in groups)
        return _either(whole_number(digits, language), apart)
    # Pairs count from the right: "one forty two".
    pairs = re.findall(r"\d\d?(?=(?:\d\d)*$)", digits)
    readings = ("".join(whole_number(each, language) for each in way) for way in ([digits], digits, pairs))
    # The zero of "0.5", and those of "3:00", are often not said.
    unsaid = [""] if not digits.strip("0") else []
    joiner = _either(table["joiners"], "")
    return joiner + _either(*readings, *unsaid) + joiner


def whole_number(digits, language, as_year=True):
    """A pattern of its readings as one number."""
    if digits[0] == "0":
        rest = whole_number(digits[1:], language, as_year) if digits[1:] else ""
        return _either(READINGS[language]["zero"]) + rest
    forms = ("cardinal", "ordinal", *["year"] * as_year) if len(digits) <= 4 else ("cardinal",)
    readings = [letters(num2words(int(digits), lang=language, to=form)) for form in forms]
    for word, variants in _AGREEING[language].items():
        readings += [re.sub(word, variants, reading) for reading in readings]
    return _either(*readings)
