"""Punctuation words and line breaks."""

from saykey.text.casing import MARKS, OPENERS
from saykey.text.commands.context import MarkWords
from saykey.text.dictionary import is_common_word
from saykey.text.spoken import Language
from saykey.text.tokens import Lexicon, Token, Tokens

_LONGEST_GREETING = 5
_SHORTEST_SENTENCE = 4
_CLOSERS = ")”»“"
_SPANISH_OPENERS = {"?": "¿", "!": "¡"}


def apply_marks(tokens: Tokens, language: Language, marks: bool, breaks: bool, dictates_marks: bool) -> None:
    """`dictates_marks`: the user is known to speak their marks."""
    lexicons = [language.commands.breaks] * breaks + [language.commands.marks] * marks

    # Words that are often nouns, such as "period", wait for a second round: the others are evidence for them.
    for takes_nouns in (False, True):
        index = 0
        while index < len(tokens):
            mark, end = _words_at(tokens, index, lexicons) or ("", index + 1)
            words = MarkWords(tokens, index, end, mark, language)
            if mark and (takes_nouns or not words.neighbours.is_noun) and _is_meant(words, dictates_marks):
                dictates_marks |= bool(mark.strip("\n"))
                _write(tokens, index, end, mark, language)
            else:
                index = end
    _tidy_lines(tokens, language)


def _words_at(tokens: Tokens, index: int, lexicons: list[Lexicon[str]]) -> tuple[str, int] | None:
    """A recogniser may write "exclamation, mark". But "good question, Mark" has a capital."""
    for lexicon in lexicons:
        found = lexicon.find(tokens, index, across=",")
        if found := found if found and tokens[found[1] - 1].text.islower() else lexicon.find(tokens, index):
            return found
    return None


def _is_meant(words: MarkWords, dictates_marks: bool) -> bool:
    """A closing bracket or quote is meant if one is open. "One open quote" is about a price."""
    tokens, sign = words.tokens, words.mark.strip()
    if _opens(sign, words.language):
        follows_one = tokens.preceding(words.start).key == words.language.numbers.one
        return not follows_one and words.are_meant(dictates_marks)
    if sign and sign in _CLOSERS:
        is_open = any(each.lead.strip("¿¡") for each in tokens[: words.start])
        return is_open or (tokens.is_set_off(words.end) and words.are_meant(dictates_marks))
    return words.are_meant(dictates_marks)


def _opens(sign: str, language: Language) -> bool:
    return bool(sign) and sign in OPENERS and (sign, language.code) != ("“", "de")


def _write(tokens: Tokens, start: int, end: int, mark: str, language: Language) -> None:
    """Replaces the words with their mark, and drops the marks and capitals that were guessed around them."""
    last, sign = tokens[end - 1], mark.rstrip("\n")
    is_in_title_case = end - start > 1 and last.text.istitle() and not language.grammar.nouns_have_capitals
    del tokens[start:end]
    if _opens(sign.strip(), language) and start < len(tokens):
        if not tokens.at(start - 1).firm and tokens.at(start - 1).mark == ",":
            tokens.change(start - 1, mark="")
        tokens.change(start, lead=sign + tokens[start].lead)
    elif _opens(sign.strip(), language):
        tokens.append(Token("", lead=sign, firm=True))
    elif sign:
        start += _close(tokens, start, sign, language)
    if lines := mark[len(sign) :]:
        if is_in_title_case:
            for index in range(tokens.sentence_start(start - 1) + 1, start):
                _lower(tokens, index, language)
        tokens.insert(start, Token(lines))
        tokens.capitalise(start + 1, True)
    elif tokens.at(start - 1).ends_sentence:
        tokens.capitalise(start, start > 0 or tokens.at(start).text[:1].isupper())
    elif sign.strip() in _CLOSERS and last.mark:
        tokens.change(start - 1, mark=tokens[start - 1].mark + last.mark, firm=False)
    else:
        _lower(tokens, start, language)


def _close(tokens: Tokens, index: int, sign: str, language: Language) -> int:
    """Put a mark on the word before `index`. Returns how many tokens that added."""
    if index == 0 or tokens[index - 1].is_break:
        tokens.insert(index, Token("", mark=sign, firm=True, spaced=False))
        return 1
    before = tokens[index - 1]
    kept = before.mark if before.firm else before.mark.rstrip(f"{MARKS} ")
    tokens.change(index - 1, mark=kept + sign, firm=True)
    if language.code == "es" and (opener := _SPANISH_OPENERS.get(sign)):
        start = tokens.sentence_start(index - 1)
        if not any(opener in each.lead for each in tokens[start:index]):
            tokens.change(start, lead=tokens[start].lead + opener)
    return 0


def _lower(tokens: Tokens, index: int, language: Language) -> None:
    text = tokens.at(index).text
    if text[:1].isupper() and is_common_word(text, language.code):
        tokens.capitalise(index, False)


def _tidy_lines(tokens: Tokens, language: Language) -> None:
    """The pause around "new line" is heard as a comma, which is right only after a greeting."""
    greetings, start, follows_greeting = language.grammar.greetings, 0, False
    for index in [at for at, token in enumerate(tokens) if token.is_break] if greetings else ():
        line = tokens[max(start, tokens.sentence_start(index - 1)) : index]
        follows_greeting = 0 < len(line) <= _LONGEST_GREETING and line[0].key in greetings
        if line and line[-1].mark == "," and not line[-1].firm and not follows_greeting:
            is_paragraph = tokens[index].text == "\n\n" and len(line) >= _SHORTEST_SENTENCE
            tokens.change(index - 1, mark="." if is_paragraph else "")
        start = index + 1
    # A signature has no full stop.
    name = tokens[start:]
    is_name = 0 < len(name) <= 3 and all(each.text[:1].isupper() for each in name)
    is_name = is_name and not (name[0].key in greetings or is_common_word(name[0].text, language.code))
    if follows_greeting and is_name and name[-1].mark == "." and not name[-1].firm:
        tokens.change(len(tokens) - 1, mark="", firm=True)
