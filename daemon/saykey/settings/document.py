"""The config file as text: its encoding, its syntax, and the line that a key is on."""

import math
import re
import tomllib
from bisect import bisect_left
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from saykey.settings.problems import SettingsError

MAX_BYTES = 4 << 20

KeyPath = tuple[str | int, ...]

# With their byte order named, so that a file is saved in the order that it had.
_ENCODINGS = ["utf_8", "cp1252", "utf_16_le", "utf_16_be", "utf_32_le", "utf_32_be"]
_MARK = "\ufeff"


@dataclass(frozen=True)
class Document:
    """`text` has plain line ends. The other fields say how to write it back as it was."""

    name: str
    text: str
    encoding: str = "utf_8"
    mark: str = ""
    line_end: str = "\n"

    def parse(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self.text)
        except tomllib.TOMLDecodeError as error:
            raise self._syntax_error(str(error)) from None
        except (RecursionError, ValueError):
            raise SettingsError(f"{self.name} has a value nested too deeply or too long to read.") from None

    def encode(self, text: str) -> bytes:
        text = self.mark + text.replace("\n", self.line_end)
        try:
            return text.encode(self.encoding)
        except UnicodeEncodeError:
            return text.encode()

    def place_of(self, path: KeyPath) -> str:
        """The file's name and the line of the statement that sets `path`. TOML parsers keep no positions."""
        lines = self.text.split("\n")
        starts = _statement_starts(lines)
        found = bisect_left(starts, True, key=lambda end: _has(tomllib.loads("\n".join(lines[:end])), path))
        return f"{self.name}, line {starts[found - 1] + 1}" if found < len(starts) else self.name

    def _syntax_error(self, message: str) -> SettingsError:
        lines = self.text.split("\n")
        reason, _, place = message.rpartition(" (at ")
        given = re.match(r"line (\d+)", place)
        number = int(given[1]) if given else min(_statement_starts(lines)[-1] + 1, len(lines))
        line = "".join(letter if letter.isprintable() else " " for letter in lines[number - 1].strip()[:80])
        advice = _syntax_advice(lines[number - 1], reason)
        return SettingsError(f"{self.name}, line {number}: can't read `{line}`. {advice}")


def read_document(path: Path) -> Document | None:
    """None if there is no such file."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise SettingsError(f"Can't read the settings in {path}: {error.strerror}.") from error
    if len(data) > MAX_BYTES:
        raise SettingsError(f"{path} is over {MAX_BYTES >> 20} MiB, the limit for a config file.")
    if not (reading := _decode(data)):
        raise SettingsError(f"{path} is not a text file. Save it as plain text, in UTF-8.")
    text, encoding = reading
    mark = _MARK * text.startswith(_MARK)
    line_end = re.search(r"\r{0,2}\n|\r", text)
    plain = _mend_spaces(re.sub(r"\r{0,2}\n|\r", "\n", text.lstrip(_MARK)))
    return Document(path.name, plain, encoding, mark, line_end[0] if line_end else "\n")


def _decode(data: bytes) -> tuple[str, str] | None:
    """The text, with its byte-order mark, and the encoding."""
    from charset_normalizer import from_bytes  # Late, as most commands read no settings.

    # Judging a config as prose, it takes some for Chinese or for mojibake. So it only lists what decodes.
    found = from_bytes(
        data,
        cp_isolation=_ENCODINGS,
        threshold=math.inf,
        language_threshold=math.inf,
        preemptive_behaviour=False,
    )
    matches = [match for group in found for match in (group, *group.submatch)]
    readings = [(_MARK * match.bom + str(match), match.encoding) for match in matches]
    # TOML's syntax is ASCII, which the wrong width or byte order turns into NULs or other scripts.
    return max(
        (each for each in readings if "\0" not in each[0] and re.search(f"[\1-~]|^{_MARK}*$", each[0])),
        key=lambda each: (each[0][:1] == _MARK, each[1] == "utf_8", len(each[0].encode("latin-1", "ignore"))),
        default=None,
    )


def _mend_spaces(text: str) -> str:
    """Lines pasted from a web page have no-break spaces around their keys. Those in values are kept."""
    if "\u00a0" in text:
        try:
            tomllib.loads(text)
        except (ValueError, RecursionError):
            return re.sub(r"(?m)^[^\"'#\n]+|\u00a0+$", lambda part: part[0].replace("\u00a0", " "), text)
    return text


def _statement_starts(lines: list[str]) -> list[int]:
    """Where each statement starts, then where the readable text ends. A statement is valid TOML alone."""
    starts = [0]
    for end, line in enumerate(lines, 1):
        if end - starts[-1] > 1 and not re.search(r"]|}|\"\"\"|'''", line):
            continue
        try:
            tomllib.loads("\n".join(lines[starts[-1] : end]))
        except tomllib.TOMLDecodeError:
            continue
        starts.append(end)
    return starts


def _has(data: Any, path: KeyPath) -> bool:
    try:
        for step in path:
            # One table, or a text with commas, may stand for a list.
            data = data if isinstance(step, int) and not isinstance(data, list) else data[step]
    except LookupError:
        return False
    return True


def _syntax_advice(line: str, reason: str) -> str:
    key, _, value = (part.strip() for part in line.partition("#")[0].partition("="))
    if reason.startswith(("Cannot overwrite", "Cannot declare", "Cannot redefine")):
        return "It is there twice. Keep one."
    if re.search("[“”‘’„«»]", line) and not value.startswith(('"', "'")):
        return 'Use straight quotes (").'
    if re.search("[\u00a0\u200b\u202f\u3000\ufeff]", line):
        return "It holds an invisible or no-break space. Type the line again."
    if "\\" in value and value.startswith('"'):
        return "Put a path with backslashes in single quotes."
    if value in ("True", "False", "TRUE", "FALSE"):
        return f"Write {value.lower()}, in lower case."
    if re.fullmatch(r"\d*[,.]\d+", value):
        return "Write a number like 0.8 or 3600."
    if value[:1].isdigit():
        return "Write the number alone."
    if value and value[0] not in "\"'[{":
        return f'Put text in quotes: {key[:40]} = "{value[:80]}"'
    if not value and not key.startswith("["):
        return 'A line is `key = "value"`, a [table] or a # comment.'
    if reason.startswith(("Illegal character '\\n'", "Unterminated")):
        return "A closing quote is missing."
    return f"{reason}."
