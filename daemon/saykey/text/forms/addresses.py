"""E-mail addresses, URLs, paths, flags and names with underscores: words that are joined by spoken signs."""

import re
from dataclasses import dataclass

from saykey.text.spoken import Language
from saykey.text.tokens import Tokens

# Top-level domains and file extensions.
_SUFFIX = re.compile(
    "com|org|net|edu|gov|io|dev|app|ai|info|biz|eu|uk|fr|ch|mx|nz|nl|co|py|[jt]sx?|md|txt|json|toml|ya?ml|html"
    "|css|csv|pdf|rs|sh|cpp|java|xml|png|jpg|docx|xlsx|sql|ini|cfg|conf|log|zip|exe|env|lock"
)
# These are words too.
_UNSURE_SUFFIX = re.compile("de|es|it|us|me|be|at|ca|au|in|ar|cl|go|c|h")
_HOST = re.compile(r"[\w-]+(\.[\w-]+)*\.[^\W\d]{2,}")
_MAIL_HOST = re.compile(r"(gmail|outlook|hotmail|yahoo|icloud|proton\w*|gmx|aol)\.")
_ROOT = re.compile("home|etc|usr|var|tmp|opt|mnt")
_HIDDEN_FILE = re.compile("env|git|gitignore|bashrc|venv|ssh|config")


@dataclass(frozen=True)
class _Part:
    # The sign before it.
    sign: str
    text: str
    start: int
    end: int


def write_addresses(tokens: Tokens, language: Language) -> None:
    def write(start: int) -> None:
        parts = _parts_at(tokens, start, language)
        for count in range(len(parts), 0, -1):
            if _is_address(tokens, parts[:count], language):
                text = _text_of(parts[:count])
                tokens.join(start, parts[count - 1].end, text.lower() if "@" in text else text, fixed=True)
                return

    tokens.scan(write)


def _text_of(parts: list[_Part]) -> str:
    return "".join(each.sign + each.text for each in parts)


def _parts_at(tokens: Tokens, start: int, language: Language) -> list[_Part]:
    """All the words from there on that have a sign between them."""
    joiners = language.addresses.joiners
    leading = language.addresses.prefixes.find(tokens, start) or joiners.find(tokens, start)
    sign, index = leading or ("", start)
    parts: list[_Part] = []
    while index == start or tokens.runs_on(index):
        # "Slash dot config".
        if sign.endswith("/") and (dot := joiners.find(tokens, index)) and dot[0] == ".":
            sign, index = f"{sign}.", dot[1]
        if not tokens.at(index).text[:1].isalnum() or joiners.find(tokens, index):
            break
        parts.append(part := _part_at(tokens, index, sign, language))
        if not (tokens.runs_on(part.end) and (found := joiners.find(tokens, part.end))):
            break
        sign, index = found
    return parts


def _part_at(tokens: Tokens, start: int, sign: str, language: Language) -> _Part:
    token, end = tokens[start], start + 1
    known = language.addresses.parts.find(tokens, start)
    if known and (sign == "." or known[1] > end):
        return _Part(sign, known[0], start, known[1])
    # Letters, as in "M D".
    while (
        len(token.text) == 1 == len((letter := tokens.following(end)).text)
        and letter.text.isupper() == token.text.isupper()
    ):
        end += 1
    text = "".join(each.text for each in tokens[start:end])
    is_styled = end > start + 1 or text[1:].islower() or len(text) < 4 or (sign == "." and text.isupper())
    text = text.lower() if is_styled else text
    if token.number and token.number.integer >= 0:
        text, end = "", start
    # Digits, as in "one ninety-two dot" and "anna ninety-nine at".
    digits, stop = "", end
    while (stop == start or tokens.runs_on(stop)) and (number := tokens[stop].number) and number.integer >= 0:
        digits, stop = digits + number.whole, stop + 1
    joiner = language.addresses.joiners.find(tokens, stop)
    is_mailbox = joiner and joiner[0] == "@" and language.grammar.is_content(token)
    if is_mailbox or not text:
        return _Part(sign, text + digits, start, stop)
    return _Part(sign, text, start, end)


def _is_address(tokens: Tokens, parts: list[_Part], language: Language) -> bool:
    first, signs, text = parts[0], [each.sign for each in parts], _text_of(parts)
    if len(first.sign) > 1:
        return "@" not in signs and (":" not in signs or "://" in first.sign)
    if first.sign:
        return "@" not in signs and ":" not in signs and _has_leading_sign(tokens, parts, language)
    if len(parts) == 1 or (
        signs[1] == "/" and "." not in first.text and _is_root(tokens, parts[1], language)
    ):
        return False
    if "@" in signs:
        return _is_mail(tokens, parts, language)
    if ":" in signs:
        host = text.partition(":")[0]
        return parts[signs.index(":")].text.isdigit() and (host == "localhost" or bool(_HOST.fullmatch(host)))
    if text == "and/or" or (len(parts) > 2 and set(signs[1:]) == {"_"}):
        return True
    return language.grammar.is_content(tokens[first.start]) and _are_joined(tokens, parts, language)


def _is_root(tokens: Tokens, part: _Part, language: Language) -> bool:
    """Whether a path begins with it, as in "cd slash home" and "type slash help"."""
    follows_command = tokens.at(part.start - 2).key in language.addresses.before_paths
    return follows_command or bool(_ROOT.fullmatch(part.text))


def _are_joined(tokens: Tokens, parts: list[_Part], language: Language) -> bool:
    return all(_is_joined(tokens, parts, at, language) for at in range(1, len(parts)))


def _is_joined(tokens: Tokens, parts: list[_Part], at: int, language: Language) -> bool:
    """Whether the word before this part is meant as its sign."""
    left, right = parts[at - 1], parts[at]
    said = "".join(each.key for each in tokens[left.end : right.start])
    neighbours = language.commands.neighbours_of(said)
    if _is_suffix(tokens, right, parts, language):
        # "The early dot com companies".
        is_noun = (
            tokens.following(right.end).key in neighbours.after or left.text in language.grammar.adjectives
        )
        return not (len(parts) == 2 and is_noun)
    is_in_address = any(
        _is_suffix(tokens, each, parts, language) or _HOST.fullmatch(each.text) for each in parts
    )
    if right.sign == "." and language.commands.marks.find(tokens, left.end):
        # The word is also a full stop.
        is_before_last = at == len(parts) - 2 and _SUFFIX.fullmatch(right.text)
        return is_in_address and at < len(parts) - 1 and bool(parts[0].text == "www" or is_before_last)
    if right.sign == "-" and said not in language.addresses.hyphens:
        return is_in_address or "/" in [each.sign for each in parts]
    is_ordinary = left.text in neighbours.before or right.text in neighbours.after or neighbours.is_noun
    # "Airlines slash fares".
    is_ordinary |= len(parts) == 2 and all(re.fullmatch(r"[a-z]{3,}[^s]s", each.text) for each in parts)
    is_last_word = at == len(parts) - 1 and tokens.runs_on(right.end)
    is_content = language.grammar.is_content(tokens[right.start])
    return is_in_address or (not is_ordinary and (is_content or not is_last_word))


def _is_suffix(tokens: Tokens, part: _Part, parts: list[_Part], language: Language) -> bool:
    stands_out = part is not parts[-1] or parts[0].text == "www" or not tokens.runs_on(part.end)
    is_sure = stands_out or not language.commands.marks.find(tokens, part.start - 1)
    return part.sign == "." and bool(
        _SUFFIX.fullmatch(part.text) or (_UNSURE_SUFFIX.fullmatch(part.text) and is_sure)
    )


def _has_leading_sign(tokens: Tokens, parts: list[_Part], language: Language) -> bool:
    """A path from the root, a flag of one letter, or a hidden file."""
    first, said, before = parts[0], tokens[parts[0].start], tokens.at(parts[0].start - 2)
    if first.sign == "/":
        is_path = _is_root(tokens, first, language) or first.text == "api" or _text_of(parts).count("/") > 1
        return is_path and _are_joined(tokens, parts, language)
    if first.sign == "-":
        # "Dash a" and "dash I" may be how a sentence goes on.
        is_letter = (
            language.grammar.is_content(said) or not tokens.runs_on(first.start + 1) or len(first.text) > 1
        )
        follows_command = not before.ends_sentence and before.key not in language.grammar.articles
        return len(parts) == len(said.text) == 1 and not said.number and is_letter and follows_command
    return first.sign == "." and bool(_HIDDEN_FILE.fullmatch(first.text))


def _is_mail(tokens: Tokens, parts: list[_Part], language: Language) -> bool:
    """Not "the details are at example.com", nor "I work at example.com"."""
    mailbox, _, host = _text_of(parts).partition("@")
    addresses, first, last = language.addresses, parts[0], parts[-1]
    has_suffix = last.sign != "." or _SUFFIX.fullmatch(last.text) or _UNSURE_SUFFIX.fullmatch(last.text)
    if not (has_suffix and _HOST.fullmatch(host) and re.fullmatch(r"[\w.-]+", mailbox)):
        return False
    # Only in English is the sign an everyday word.
    if not addresses.before_mailbox:
        return True
    if re.search(r"[._\d]", mailbox):
        return not ("." in mailbox and _SUFFIX.fullmatch(mailbox.rpartition(".")[2]))
    if not language.grammar.is_content(tokens[first.start]):
        return False
    is_announced = tokens.preceding(first.start).key in addresses.before_mailbox
    is_mail = is_announced and addresses.mail & tokens.keys_before(first.start, 8)
    is_alone = first.start == 0 and last.end == len(tokens)
    is_verb = mailbox in addresses.no_mailbox or re.fullmatch(r"\w{3,}ed", mailbox)
    return bool(_MAIL_HOST.match(host) or ((is_mail or is_alone) and not is_verb))
