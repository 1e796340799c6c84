"""Turns what TOML or a command line gives into the schema's types, and back. It names no setting."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, reduce
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import msgspec
from msgspec import Struct, structs

from saykey.settings.document import KeyPath
from saykey.settings.problems import BadValue, SettingsError, nearest
from saykey.settings.schema import NEVER, ModelName, Parsed, Range, Settings

# From what the user wrote, the folder that a relative path starts from, and the kind, to a model's name.
ParseModel = Callable[[str, Path, str], str]
_TRUTH = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)


class Problem(SettingsError):
    def __init__(self, path: KeyPath, message: str) -> None:
        super().__init__(message)
        self.path = path


@dataclass(frozen=True)
class SettingsReader:
    """msgspec checks and builds each value. It has no hook for keys or built-in types, and its errors don't
    say which entry of a table is wrong, so this walks down to each value and first mends its spelling."""

    parse_model: ParseModel | None = None
    folder: Path = Path()

    def read(self, value: object, kind: Any, path: KeyPath = ()) -> Any:
        kind, rule = get_args(kind) if get_origin(kind) is Annotated else (kind, None)
        try:
            if isinstance(rule, Parsed) and get_origin(kind) is not dict:
                return self._parsed(value, rule)
            result = msgspec.convert(self._mended(value, kind, rule, path), kind, strict=False)
            if not isinstance(rule, Range) or rule.low <= result <= rule.high or result == rule.also:
                return result
        except BadValue as error:
            raise Problem(path, f"{_dotted(path)} = {_shown(value)} {error}") from None
        except msgspec.ValidationError as error:
            if missing := re.search(r"missing required field `(\w+)`", str(error)):
                raise Problem(path, f"this entry of {_dotted(path)} has no {missing[1]}. Add one.") from None
        raise Problem(path, f"{_dotted(path)} = {_shown(value)} must be {_expected(value, kind, rule, path)}")

    def _parsed(self, value: object, rule: Parsed) -> object:
        value = str(value) if rule.takes_number and not isinstance(value, str) else value
        parts = value if rule.takes_list and isinstance(value, list) else [value]
        text = ", ".join(map(_text, parts)).strip()
        if isinstance(rule, ModelName) and self.parse_model:
            return self.parse_model(text, self.folder, rule.kind)
        return rule.parse(text)

    def _mended(self, value: object, kind: Any, rule: Any, path: KeyPath) -> object:
        if kind is str:
            return _text(value)
        origin, inner = get_origin(kind), get_args(kind)
        if _fields(kind) and isinstance(value, dict):
            given: dict[str, object] = {}
            for key, item in value.items():
                if (name := _field_name(kind, key, path)) in given:
                    raise Problem((*path, key), f"{_dotted((*path, name))} is there twice. Keep one.")
                given[name] = self.read(item, _fields(kind)[name], (*path, key))
            return given
        if origin is dict and isinstance(value, dict):
            named = rule.parse if rule else str
            return {named(key): self.read(item, inner[1], (*path, key)) for key, item in value.items()}
        if origin is tuple and isinstance(value, str | list | dict):
            if isinstance(value, str):
                value = [item.strip() for item in value.split(",") if item.strip()]
            items = value if isinstance(value, list) else [value]
            return [self.read(item, inner[0], (*path, number)) for number, item in enumerate(items)]
        word = str(value).strip().lower()
        if kind in (int, float) and isinstance(value, str):
            with suppress(ValueError):
                # "0,8" is a decimal comma. "1,000" could be either, and is refused.
                return NEVER if word == "never" else float(re.sub(r"^(\d+),(\d\d?)$", r"\1.\2", word))
        return _TRUTH.get(word) if kind is bool else word if origin is Literal else value


def read_setting(
    dotted_key: str, value: object, parse_model: ParseModel | None = None
) -> tuple[tuple[str, ...], Any]:
    """The proper path and value of one setting given outside the file, perhaps as typed text."""
    kind: Any = Settings
    path: tuple[str, ...] = ()
    rest = dotted_key
    while _fields(kind) and (rest or not path):
        key, _, rest = rest.partition(".")
        path = (*path, _field_name(kind, key, path))
        kind = _fields(kind)[path[-1]]
    if rest and get_origin(kind) is dict:
        kind, path = get_args(kind)[1], (*path, rest)
    elif rest:
        raise Problem(path, f"{dotted_key[:80]} is not a setting. Did you mean {_dotted(path)}?")
    if _fields(kind):
        keys = ", ".join(_dotted((*path, name)) for name in _fields(kind))
        raise Problem(path, f"{_dotted(path)} is a table. Name one of its settings: {keys}.")
    if isinstance(value, str) and value.lstrip().startswith(("[", "{", '"', "'")) and kind is not str:
        with suppress(ValueError, RecursionError):
            value = tomllib.loads(f"value = {value}")["value"]
    return path, SettingsReader(parse_model).read(to_plain(value), kind, path)


def to_plain(value: Any) -> Any:
    """The value as it is written in TOML."""
    if isinstance(value, Struct):
        value = structs.asdict(value)
    if isinstance(value, Mapping):
        plain = {key: to_plain(item) for key, item in value.items()}
        # In TOML, `apps = []` would keep `[[apps]]` from being added below it.
        return {
            key: item
            for key, item in plain.items()
            if item not in ({}, None) and (item != [] or key not in ("apps", "extra"))
        }
    if isinstance(value, list | tuple):
        return [to_plain(item) for item in value]
    if isinstance(value, float):
        return "never" if value == NEVER else int(value) if value.is_integer() else value
    return value if isinstance(value, int | str) or value is None else str(value)


def value_of(settings: Settings, dotted_key: str) -> Any:
    """As it is written in TOML."""
    return to_plain(reduce(getattr, dotted_key.split("."), settings))


def plain_key(key: str) -> str:
    return re.sub(r"[\s-]", "_", key.strip().lower())


@cache
def _fields(kind: Any) -> dict[str, Any]:
    """The settings of a table and their types. Other kinds have none."""
    is_table = isinstance(kind, type) and issubclass(kind, Struct)
    return {field.name: field.type for field in structs.fields(kind)} if is_table else {}


def _field_name(kind: Any, key: str, path: KeyPath) -> str:
    fields, name = _fields(kind), plain_key(key)
    if name in fields:
        return name
    homes: dict[str, list[tuple[str, ...]]] = {}
    for known in _known_paths():
        homes.setdefault(known[-1], []).append(known)
    match = name if name in homes else nearest(name, homes, 0.8) or nearest(name, fields)
    match = match or nearest(name, homes)
    if match is None:
        advice = f"Those known here are {', '.join(fields)}."
    elif match in fields:
        advice = f"Did you mean {f'[{match}]' if _fields(fields[match]) else match}?"
    else:
        advice = f"Did you mean {' or '.join(map(_place, homes[match]))}?"
    raise Problem((*path, key), f"{_dotted((*path, key))[:80]} is not a setting. {advice}")


def _known_paths(kind: Any = Settings, path: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    for name, field in _fields(kind).items():
        yield (*path, name)
        for inner in (field, *get_args(field)):
            yield from _known_paths(inner, (*path, name))


def _place(path: tuple[str, ...]) -> str:
    if any(known[:-1] == path for known in _known_paths()):
        return f"[{_dotted(path)}]"
    return f"{path[-1]} under [{_dotted(path[:-1])}]" if path[1:] else f"{path[0]}, above the first [table]"


def _expected(value: object, kind: Any, rule: object, path: KeyPath) -> str:
    if isinstance(rule, Range):
        also = "" if rule.also is None else f", or {_shown(to_plain(rule.also))}"
        number = "whole number" if kind is int else "number"
        return f"a {number} from {to_plain(rule.low)} to {to_plain(rule.high)}{also}."
    if get_origin(kind) is Literal:
        match = nearest(str(value).strip(), get_args(kind))
        return f"{' or '.join(map(_shown, get_args(kind)))}." + (f' Did you mean "{match}"?' if match else "")
    entry = get_args(kind)[0] if get_origin(kind) is tuple else kind
    if _fields(entry) and (entry is not kind or isinstance(path[-1], int)):
        return f"tables, each the line [[{_dotted(path)}]] and then any of {', '.join(_fields(entry))}."
    if _fields(kind):
        return f"a table: the line [{_dotted(path)}], then any of {', '.join(_fields(kind))}."
    if get_origin(kind) is dict:
        return f'a table: [{_dotted(path)}], then lines of "name" = "value".'
    return "true or false." if kind is bool else 'a list, such as ["one", "two"].'


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise BadValue("must be text, in quotes.")
    if re.search("[\0\ud800-\udfff]", value):
        raise BadValue("holds bytes that are not text.")
    return value


def _dotted(path: KeyPath) -> str:
    steps = (step for step in path if isinstance(step, str))
    return ".".join(step if step and step.isprintable() else json.dumps(step) for step in steps)


def _shown(value: object) -> str:
    text = str(value) if isinstance(value, float) else json.dumps(value, ensure_ascii=False, default=str)
    text = text.encode(errors="replace").decode()
    return text if len(text) <= 200 else f"{text[:200]}…"
