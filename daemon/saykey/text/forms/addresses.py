"""E-mail addresses, URLs, paths, flags and names with underscores: words that are joined by spoken signs."""

import re
from dataclasses import dataclass

from saykey.text.spoken import Language
from saykey.text.tokens import EDGE, Tokens

# These end a name in any language.
_ENDINGS = {
    *[
        "com",
        "org",
        "net",
        "edu",
        "gov",
        "io",
        "dev",
        "app",
        "ai",
        "info",
        "biz",
        "eu",
        "uk",
        "fr",
        "ch",
        "mx",
        "nz",
        "nl",
        "co",
    ],
    *[
        "py",
        "js",
        "ts",
        "tsx",
        "jsx",
        "md",
        "txt",
        "json",
        "toml",
        "yaml",
        "yml",
        "html",
        "css",
        "csv",
        "pdf",
        "rs",
        "sh",
        "cpp",
        "java",
        "xml",
        "png",
        "jpg",
        "docx",
        "xlsx",
    ],
    *["sql", "ini", "cfg", "conf", "log", "zip", "exe", "env", "lock"],
}
# These are words too.
_UNSURE_ENDINGS = {*["de", "es", "it", "us", "me", "be", "at", "ca", "au", "in", "ar", "cl", "go", "c", "h"]}
_MAIL_HOSTS = re.compile(r"(gmail|outlook|hotmail|yahoo|icloud|proton\w*|gmx|aol|orange|web)\.")
_ROOTS = {"home", "etc", "usr", "var", "tmp", "opt", "mnt"}
_HOST = re.compile(r"[\w-]+(\.[\w-]+)*\.[^\W\d]{2,}")


@dataclass(frozen=True)
class _Part:
    # The sign before it.
    sign: str
    text: str
    start: int
    end: int


def write_addresses(tokens: Tokens, language: Language) -> None:
    if language.has_forms:
        tokens.scan(lambda index: _write(tokens, index, language))


def _write(tokens: Tokens, start: int, language: Language) -> None:
    addresses = language.addresses
    # A name has a sign within its first few words.
    if not (
        addresses.prefixes.find(tokens, start)
        or any(addresses.joiners.find(tokens, start + at) for at in range(4))
    ):
        return
    parts = _parts_at(tokens, start, language)
    for count in range(len(parts), 0, -1):
        if _is_name(tokens, parts[:count], language):
            text = "".join(each.sign + each.text for each in parts[:count])
            tokens.join(start, parts[count - 1].end, text.lower() if "@" in text else text, fixed=True)
            return


def _parts_at(tokens: Tokens, start: int, language: Language) -> list[_Part]:
    addresses = language.addresses
    sign, index = (
        addresses.prefixes.find(tokens, start) or addresses.joiners.find(tokens, start) or ("", start)
    )
    parts: list[_Part] = []
    while (index == start or tokens.runs_on(index)) and (part := _part_at(tokens, index, sign, language)):
        parts.append(part)
        if not (tokens.runs_on(part.end) and (found := addresses.joiners.find(tokens, part.end))):
            break
        sign, index = found
    return parts


def _part_at(tokens: Tokens, start: int, sign: str, language: Language) -> _Part | None:
    token, end = tokens.at(start), start + 1
    if not token.text[:1].isalnum() or language.addresses.joiners.find(tokens, start):
        return None
    known = language.addresses.parts.find(tokens, start)
    if known and (sign == "." or known[1] > end):
        return _Part(sign, known[0], start, known[1])
    if token.number and token.number.integer >= 0:
        return _Part(sign, token.number.whole, start, end)
    # Letters: "M D", but not the "I" of "dot c I think".
    while (
        len(token.text) == 1 == len(tokens.following(end).text)
        and tokens[end].text.isupper() == token.text.isupper()
    ):
        end += 1
    text = "".join(each.text for each in tokens[start:end])
    # "Anna ninety-nine at".
    number, joiner = tokens.following(end).number, language.addresses.joiners.find(tokens, end + 1)
    if number and number.integer >= 0 and joiner and joiner[0] == "@" and language.grammar.is_content(token):
        text, end = text + number.whole, end + 1
    is_styled = (
        text.istitle() or end > start + 1 or (text.isupper() and ((sign in ".-" and sign) or len(text) < 4))
    )
    return _Part(sign, text.lower() if is_styled or text[1:].islower() else text, start, end)


def _is_name(tokens: Tokens, parts: list[_Part], language: Language) -> bool:
    grammar, first = language.grammar, parts[0]
    signs = [each.sign for each in parts]
    text = "".join(each.sign + each.text for each in parts)
    if len(first.sign) > 1:
        return "@" not in signs and (":" not in signs or "://" in first.sign)
    if first.sign:
        return _has_leading_sign(tokens, parts, language)
    if len(parts) == 1 or (signs[1] == "/" and parts[1].text in _ROOTS and "." not in first.text):
        return False
    if "@" in signs:
        return _is_mail(tokens, parts, text, language)
    if ":" in signs:
        port = parts[signs.index(":")]
        return port.text.isdigit() and (
            first.text == "localhost" or bool(_HOST.fullmatch(text.partition(":")[0]))
        )
    is_long = len(parts) > 2 and len(set(signs[1:])) == 1 and signs[1] == "_"
    if not (grammar.is_content(tokens[first.start]) or is_long or text == "and/or"):
        return False
    return (
        all(_joins(tokens, parts, at, language) for at in range(1, len(parts))) or is_long or text == "and/or"
    )


def _joins(tokens: Tokens, parts: list[_Part], at: int, language: Language) -> bool:
    """Whether the word for the sign before this part is meant as the sign."""
    left, right, grammar = parts[at - 1], parts[at], language.grammar
    said = "".join(each.key for each in tokens[left.end : right.start])
    neighbours = language.commands.neighbours_of(said)
    has_ending = any(_is_ending(tokens, each, parts, language) for each in parts[at:])
    is_in_address = has_ending or any(_HOST.fullmatch(each.text) for each in parts)
    is_in_address |= any(_is_ending(tokens, each, parts, language) for each in parts[1:at])
    if right.sign == "." and _is_ending(tokens, right, parts, language):
        return not (at == 1 and left.text in grammar.adjectives)
    if right.sign == "." and language.commands.marks.find(tokens, left.end):
        # The word is also a full stop.
        return has_ending and (parts[0].text == "www" or (len(parts) - at == 2 and right.text in _ENDINGS))
    if right.sign == "-" and said not in language.addresses.hyphens:
        return is_in_address or "/" in [each.sign for each in parts]
    if is_in_address:
        return True
    is_ordinary = left.text in neighbours.before or right.text in neighbours.after or neighbours.is_noun
    is_content = (
        grammar.is_content(tokens[right.start]) or at < len(parts) - 1 or not tokens.runs_on(right.end)
    )
    return is_content and not is_ordinary


def _is_ending(tokens: Tokens, part: _Part, parts: list[_Part], language: Language) -> bool:
    if part.sign != ".":
        return False
    stands_out = part is not parts[-1] or parts[0].text == "www" or not tokens.runs_on(part.end)
    is_full_stop = language.commands.marks.find(tokens, part.start - 1)
    return part.text in _ENDINGS or (part.text in _UNSURE_ENDINGS and (stands_out or not is_full_stop))


def _has_leading_sign(tokens: Tokens, parts: list[_Part], language: Language) -> bool:
    """A path from the root, a flag of one letter, or a hidden file."""
    first, signs = parts[0], [each.sign for each in parts]
    before = tokens.at(first.start - 2)
    if "@" in signs or ":" in signs or (before.key in language.grammar.articles and first.sign != "/"):
        return False
    if first.sign == "/":
        is_path = first.text in _ROOTS or first.text == "api" or signs.count("/") > 1
        return is_path and all(_joins(tokens, parts, at, language) for at in range(1, len(parts)))
    if first.sign == "-":
        said = tokens[first.start]
        is_letters = len(said.text) == 1 and not said.number and len(parts) == 1 and before is not EDGE
        return is_letters and (
            language.grammar.is_content(said) or not tokens.runs_on(first.end) or first.end > first.start + 1
        )
    return first.sign == "." and first.text in ("env", "gitignore", "bashrc", "venv", "git", "ssh")


def _is_mail(tokens: Tokens, parts: list[_Part], text: str, language: Language) -> bool:
    """Not "the details are at example.com", nor "I work at example.com"."""
    mailbox, _, host = text.partition("@")
    addresses, first = language.addresses, parts[0]
    if not _HOST.fullmatch(host) or not re.fullmatch(r"[\w.-]+", mailbox):
        return False
    ending = host.rpartition(".")[2]
    if parts[-1].sign == "." and ending not in _ENDINGS and ending not in _UNSURE_ENDINGS:
        return False
    # Only "at" is an everyday word.
    if (
        tokens[next(each for each in parts if each.sign == "@").start - 1].key != "at"
        or language.code != "en"
    ):
        return True
    if re.search(r"[._\d]", mailbox):
        return not (_HOST.fullmatch(mailbox) and mailbox.rpartition(".")[2] in _ENDINGS)
    if not language.grammar.is_content(tokens[first.start]):
        return False
    before = tokens.preceding(first.start)
    is_announced = before.key in addresses.before_mailbox and not addresses.mail.isdisjoint(
        tokens.keys_before(first.start, 8)
    )
    is_verb = mailbox in addresses.no_mailbox or re.fullmatch(r"\w{3,}ed", mailbox)
    is_alone = first.start == 0 and parts[-1].end == len(tokens)
    return bool(_MAIL_HOSTS.match(host)) or ((is_announced or is_alone) and not is_verb)
