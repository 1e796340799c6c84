"""Objects that other programs can call over the bus, and the values that it carries."""

import logging
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from jeepney import HeaderFields, Message, new_error, new_method_return

from saykey.desktop.interfaces import DesktopError

log = logging.getLogger(__name__)

PROPERTIES = "org.freedesktop.DBus.Properties"
INTROSPECTABLE = "org.freedesktop.DBus.Introspectable"
PEER = "org.freedesktop.DBus.Peer"
ERROR = "org.freedesktop.DBus.Error."

Variant = tuple[str, Any]

_MAX_CHARACTERS = 1000
# The bus hangs up on a NUL, a lone surrogate has no UTF-8, and markup parsers refuse control characters.
_UNSENDABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")


def sendable(text: str) -> str:
    if len(text) > _MAX_CHARACTERS:
        text = text[: _MAX_CHARACTERS - 1] + "…"
    return _UNSENDABLE.sub("\ufffd", text)


class BusError(DesktopError):
    """A call failed. `name` is the D-Bus error's."""

    def __init__(self, message: str, name: str = ERROR + "Failed") -> None:
        super().__init__(message)
        self.name = name


@dataclass(frozen=True)
class Method:
    """`takes` and `returns` are types separated by spaces. `run` returns a tuple, or None for no values."""

    takes: str
    returns: str
    run: Callable[..., tuple[Any, ...] | None]


@dataclass(frozen=True)
class Interface:
    name: str
    methods: Mapping[str, Method]
    properties: Callable[[], Mapping[str, Variant]] = dict
    signals: Mapping[str, str] = field(default_factory=dict)

    def describe(self) -> str:
        def arguments(types: str, extra: str = "") -> str:
            return "".join(f'<arg type="{kind}"{extra}/>' for kind in types.split())

        parts = []
        for name, method in self.methods.items():
            listed = arguments(method.takes, ' direction="in"') + arguments(
                method.returns, ' direction="out"'
            )
            parts.append(f'<method name="{name}">{listed}</method>')
        for name, types in self.signals.items():
            parts.append(f'<signal name="{name}">{arguments(types)}</signal>')
        for name, (kind, _) in self.properties().items():
            parts.append(f'<property name="{name}" type="{kind}" access="read"/>')
        return f'<interface name="{self.name}">{"".join(parts)}</interface>'


class Objects:
    """Gives every call an answer: its result, or the standard error for what was wrong with it."""

    def __init__(self) -> None:
        self._exported: dict[str, dict[str, Interface]] = {}

    def export(self, path: str, interface: Interface) -> None:
        self._exported.setdefault(path, {})[interface.name] = interface

    def answer(self, call: Message) -> Message:
        try:
            method = self._find(call.header.fields)
            result = method.run(*call.body)
            return new_method_return(call, method.returns.replace(" ", "") or None, result or ())
        except BusError as error:
            return new_error(call, error.name, "s", (str(error),))
        except Exception:
            log.exception("A call over D-Bus failed")
            return new_error(call, ERROR + "Failed", "s", ("Saykey's log has the cause.",))

    def _find(self, fields: Mapping[HeaderFields, str]) -> Method:
        member = fields[HeaderFields.member]
        for interface in self._interfaces(fields[HeaderFields.path]):
            if member in interface.methods and fields.get(HeaderFields.interface) in (None, interface.name):
                method = interface.methods[member]
                if fields.get(HeaderFields.signature, "") != method.takes.replace(" ", ""):
                    raise BusError(f"{member} takes ({method.takes}).", ERROR + "InvalidArgs")
                return method
        raise BusError(f"There is no method {member} here.", ERROR + "UnknownMethod")

    def _interfaces(self, path: str) -> list[Interface]:
        own = self._exported.get(path, {})

        def get_all(name: str) -> tuple[dict[str, Variant]]:
            if name not in own:
                raise BusError("There is no such interface here.", ERROR + "UnknownInterface")
            return (dict(own[name].properties()),)

        def get(name: str, key: str) -> tuple[Variant]:
            if (value := get_all(name)[0].get(key)) is None:
                raise BusError("There is no such property.", ERROR + "UnknownProperty")
            return (value,)

        def introspect() -> tuple[str]:
            prefix = path.rstrip("/") + "/"
            below = {p.removeprefix(prefix).split("/")[0] for p in self._exported if p.startswith(prefix)}
            nodes = "".join(f'<node name="{name}"/>' for name in sorted(below) if name)
            return (f"<node>{''.join(interface.describe() for interface in interfaces)}{nodes}</node>",)

        interfaces = [
            *own.values(),
            Interface(PROPERTIES, {"Get": Method("s s", "v", get), "GetAll": Method("s", "a{sv}", get_all)}),
            Interface(INTROSPECTABLE, {"Introspect": Method("", "s", introspect)}),
            Interface(PEER, {"Ping": Method("", "", lambda: None)}),
        ]
        return interfaces
