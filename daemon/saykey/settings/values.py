"""Turns what TOML or a command line gives into the schema's types, and back. It names no setting."""

import json
import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

from msgspec import Struct, structs

from saykey.settings.document import KeyPath
from saykey.settings.problems import BadValue, nearest
from saykey.settings.schema import NEVER, Keyed, Parsed, Range

_YES, _NO = ("true", "yes", "on", "1"), ("false", "no", "off", "0")


class Problem(Exception):
    def __init__(self, path: KeyPath, message: str) -> None:
        super().__init__(message)
        self.path = path


def convert(value: object, kind: Any, path: KeyPath, root: type[Struct], base: Path) -> Any:
    """`value`, found at `path` under `root`, as a `kind`. Relative folders start from `base`."""
    try:
        kind, *rules = get_args(kind) if get_origin(kind) is Annotated else (kind,)
        if parsed := next((rule for rule in rules if isinstance(rule, Parsed)), None):
            if parsed.takes_list and isinstance(value, list | tuple):
                value = ", ".join(map(_text, value))
            return parsed.parse(_text(value).strip(), base)
        if _is_table(kind):
            return _table(value, kind, path, root, base)
        if get_origin(kind) in (tuple, list):
            items = enumerate(_items(value))
            return get_origin(kind)(convert(v, get_args(kind)[0], (*path, n), root, base) for n, v in items)
        if get_origin(kind) in (dict, Mapping):
            if not isinstance(value, Mapping):
                raise BadValue(f'must be a table: [{_dotted(path)}], then lines of "name" = "value".')
            named = next((rule.parse for rule in rules if isinstance(rule, Keyed)), str)
            return {
                named(key): convert(v, get_args(kind)[1], (*path, key), root, base)
                for key, v in value.items()
            }
        return _scalar(value, kind, next((rule for rule in rules if isinstance(rule, Range)), None))
    except BadValue as error:
        raise Problem(path, f"{_dotted(path)} = {_shown(value)} {error}") from None


def convert_one(root: type[Struct], dotted_key: str, value: object) -> tuple[tuple[str, ...], Any]:
    """The proper path and value of one setting given outside the file, perhaps as typed text."""
    kind: Any = root
    path: tuple[str, ...] = ()
    rest = dotted_key
    while _is_table(kind) and (rest or not path):
        key, _, rest = rest.partition(".")
        kind = _field(kind, key, path, root).type
        path = (*path, plain_key(key))
    if rest and get_origin(kind) in (dict, Mapping):
        kind, path = get_args(kind)[1], (*path, rest)
    elif rest:
        raise Problem(path, f"{dotted_key[:80]} is not a setting. Did you mean {_dotted(path)}?")
    if _is_table(kind):
        keys = ", ".join(_dotted((*path, field.name)) for field in structs.fields(kind))
        raise Problem(path, f"{_dotted(path)} is a table. Name one of its settings: {keys}.")
    if isinstance(value, str) and value.lstrip().startswith(("[", "{", '"', "'")) and kind is not str:
        with suppress(ValueError, RecursionError):
            value = tomllib.loads(f"value = {value}")["value"]
    return path, convert(to_plain(value) if value != NEVER else "never", kind, path, root, Path())


def to_plain(value: Any) -> Any:
    """The value as it is written in TOML."""
    if isinstance(value, Struct):
        value = structs.asdict(value)
    if isinstance(value, Mapping):
        plain = {key: to_plain(item) for key, item in value.items()}
        # In TOML, `apps = []` would keep `[[apps]]` from being added below it.
        return {key: item for key, item in plain.items() if item != {} and (item != [] or key != "apps")}
    if isinstance(value, list | tuple):
        return [to_plain(item) for item in value]
    if isinstance(value, float):
        return "never" if value == NEVER else int(value) if value.is_integer() else value
    return value if isinstance(value, int | str) or value is None else str(value)


def plain_key(key: str) -> str:
    return re.sub(r"[\s-]", "_", key.strip().lower())


def _is_table(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, Struct)


def _table(value: object, kind: Any, path: KeyPath, root: type[Struct], base: Path) -> Any:
    if not isinstance(value, Mapping):
        names = ", ".join(field.name for field in structs.fields(kind))
        raise BadValue(f"must be a table: the line [{_dotted(path)}], then any of {names}.")
    given: dict[str, Any] = {}
    for key, item in value.items():
        field = _field(kind, key, path, root)
        if field.name in given:
            raise Problem((*path, key), f"{_dotted((*path, field.name))} is there twice. Keep one.")
        given[field.name] = convert(item, field.type, (*path, key), root, base)
    for field in structs.fields(kind):
        if field.required and field.name not in given:
            raise Problem(path, f"this entry of {_dotted(path)} has no {field.name}. Add one.")
    return kind(**given)


def _field(kind: Any, key: str, path: KeyPath, root: type[Struct]) -> structs.FieldInfo:
    fields = {field.name: field for field in structs.fields(kind)}
    name = plain_key(key)
    if name in fields:
        return fields[name]
    homes: dict[str, list[tuple[str, ...]]] = {}
    for known in _known_paths(root):
        homes.setdefault(known[-1], []).append(known)
    match = name if name in homes else nearest(name, homes, 0.8) or nearest(name, fields)
    match = match or nearest(name, homes)
    if match is None:
        advice = f"Those known here are {', '.join(fields)}."
    elif match in fields:
        advice = f"Did you mean {f'[{match}]' if _is_table(fields[match].type) else match}?"
    else:
        advice = f"Did you mean {' or '.join(_place(root, home) for home in homes[match])}?"
    raise Problem((*path, key), f"{_dotted((*path, key))[:80]} is not a setting. {advice}")


def _known_paths(kind: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    for field in structs.fields(kind):
        yield (*path, field.name)
        for inner in (field.type, *get_args(field.type)):
            if _is_table(inner):
                yield from _known_paths(inner, (*path, field.name))


def _place(root: type[Struct], path: tuple[str, ...]) -> str:
    if any(known[:-1] == path for known in _known_paths(root)):
        return f"[{_dotted(path)}]"
    return f"{path[-1]} under [{_dotted(path[:-1])}]" if path[1:] else f"{path[0]}, above the first [table]"


def _items(value: object) -> list[Any]:
    if isinstance(value, str):
        return [item.strip() for item in value.split(",") if item.strip()]
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, Mapping):
        return [value]
    raise BadValue('must be a list, such as ["one", "two"].')


def _scalar(value: object, kind: Any, bounds: Range | None) -> object:
    if kind is str:
        return _text(value)
    if kind in (int, float):
        return _number(value, kind, bounds)
    word = str(value).strip().lower()
    if kind is bool:
        if word not in (*_YES, *_NO):
            raise BadValue("must be true or false.")
        return word in _YES
    if get_origin(kind) is not Literal:
        raise TypeError(f"The settings can't hold a {kind}.")
    choices = {str(choice).lower(): choice for choice in get_args(kind)}
    if word in choices:
        return choices[word]
    match = nearest(word, choices)
    advice = f' Did you mean "{match}"?' if match else ""
    raise BadValue(f"must be {' or '.join(map(_shown, choices))}.{advice}")


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise BadValue("must be text, in quotes.")
    if re.search("[\0\ud800-\udfff]", value):
        raise BadValue("holds bytes that are not text.")
    return value


def _number(value: object, kind: Any, bounds: Range | None) -> object:
    bounds = bounds or Range(-1e15, 1e15)
    if isinstance(value, str):
        # "0,8" is a decimal comma. "1,000" could be either, and is refused.
        text = re.sub(r"^(\d+),(\d\d?)$", r"\1.\2", value.strip().lower())
        with suppress(ValueError):
            value = NEVER if text == "never" else float(text)
    if isinstance(value, int | float) and not isinstance(value, bool):
        allowed = bounds.low <= value <= bounds.high or value == bounds.also
        if allowed and (kind is float or value == int(value)):
            return kind(value)
    also = "" if bounds.also is None else f", or {_shown(to_plain(bounds.also))}"
    number = "whole number" if kind is int else "number"
    raise BadValue(f"must be a {number} from {to_plain(bounds.low)} to {to_plain(bounds.high)}{also}.")


def _dotted(path: KeyPath) -> str:
    steps = (step for step in path if isinstance(step, str))
    return ".".join(step if step and step.isprintable() else json.dumps(step) for step in steps)


def _shown(value: object) -> str:
    text = str(value) if isinstance(value, float) else json.dumps(value, ensure_ascii=False, default=str)
    text = text.encode(errors="replace").decode()
    return text if len(text) <= 200 else f"{text[:200]}…"
