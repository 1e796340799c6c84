"""Talks to the running daemon."""

import io
import json
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from typing import Any

from saykey.control.transport import transport
from saykey.errors import SaykeyError

_GONE = "Saykey stopped answering. If it is still running, end it and start it again."


class NoDaemon(SaykeyError):
    def __init__(self) -> None:
        super().__init__("Saykey is not running. Start it with `saykey`.")


def request(command: str, timeout_s: float | None = 10, **arguments: object) -> dict[str, Any]:
    with closing(_connect(command, arguments, timeout_s)) as lines:
        return parse_reply(next(lines, b""))


def status() -> dict[str, Any] | None:
    """None if no daemon is running."""
    with suppress(NoDaemon):
        return request("status")
    return None


def follow(text: bool = False) -> Iterator[dict[str, Any]]:
    """Events, until the daemon ends."""
    with closing(_connect("follow", {"text": text}, None)) as lines:
        parse_reply(next(lines, b""))
        yield from (json.loads(line) for line in lines)


def parse_reply(line: bytes) -> dict[str, Any]:
    if not line.endswith(b"\n"):
        raise SaykeyError(_GONE)
    reply: dict[str, Any] = json.loads(line)
    if not reply.pop("ok"):
        raise SaykeyError(reply["error"])
    return reply


def _connect(
    command: str, arguments: dict[str, object], timeout_s: float | None
) -> Generator[bytes, None, None]:
    try:
        connection = transport.connect(timeout_s)
    except OSError:
        raise NoDaemon from None
    with closing(connection):
        try:
            connection.sendall(json.dumps({"command": command, **arguments}).encode() + b"\n")
            yield from (line for line in io.BufferedReader(connection) if line.endswith(b"\n"))
        except OSError as error:
            raise SaykeyError(_GONE) from error
