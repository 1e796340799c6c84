"""Tells an ordinary word from one that always has a capital."""

import re

from saykey.text.words import look_up

# The word lists hold only exceptions to these, so run tools/make_common_words.py after changing them.
_COMMON_ENDINGS = {
    "en": r"ing|ed|ly|[st]ions?|ness|ments?|[ai]ble|ous|ful|less|ity|ities|i[sz]es?|ive|ical|itis",
    "fr": r"ez|ions?|ements?|ait|aient|erai[st]?|eront|erons|ée?s?|iques?|ables?|euses?|ante?s?"
    r"|ent|ons|aires?|ifs?|ives?|eurs?|is[tm]es?|[ae]nces?|iser|ifier|ités?|[aeu]ra|ales|aux|oires?|ir",
    "es": r"ción|ciones|mente|[aei]mos|[ai]d[ao]s?|[ae]ndo(l[aeo]s?|[mst]e)?|[aei]r(l[aeo]s?|[mst]e|nos)"
    r"|[aei]r(é|án?|ás|ían?)|aban?|[ae]ron|dad(es)?|bles?|ic[ao]s?|iv[ao]s?|mientos?|ó",
    "de": r"(lich|isch|ig|bar|iert|haft|los|voll)(e[mnrs]?)?|ieren|weise",
}
_ENDINGS = {language: re.compile(rf"\w\w\w(?:{endings})$") for language, endings in _COMMON_ENDINGS.items()}
_ELIDED = re.compile(r"([cdjlmnst]|\w*qu|aujourd)'")


def is_common_word(word: str, language: str) -> bool:
    """Whether it is usually written without a capital in mid-sentence. False when in doubt."""
    if language not in _ENDINGS:
        return False
    word = word[:1].lower() + word[1:].replace("’", "'")
    if language == "fr" and _ELIDED.match(word):
        return True
    # As in "NASA", "McCoy" and "Saint-Denis".
    if not word.islower():
        return False
    if language == "en" and word.endswith("n't"):
        return True
    # "It's" goes by "it", and "pouvez-vous" by "pouvez".
    first = re.split(r"['-]", word)[0]
    return has_common_ending(first, language) != (look_up(language, first) is not None)


def has_common_ending(word: str, language: str) -> bool:
    return bool(_ENDINGS[language].search(word))
