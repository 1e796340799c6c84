"""Talks to the running daemon."""

import json
import socket
from collections.abc import Generator, Iterator
from contextlib import closing
from typing import Any

from saykey.control.address import control_dir, is_private, socket_path
from saykey.errors import SaykeyError

_GONE = "Saykey stopped answering. If it is still running, end it and start it again."


class NoDaemon(SaykeyError):
    def __init__(self) -> None:
        super().__init__("Saykey is not running. Start it with `saykey`.")


def request(command: str, timeout_s: float | None = 10, **arguments: object) -> dict[str, Any]:
    with closing(_connect(command, arguments, timeout_s)) as lines:
        return parse_reply(next(lines, b""))


def follow(text: bool = False) -> Iterator[dict[str, Any]]:
    """Events, until the daemon ends."""
    with closing(_connect("follow", {"text": text}, None)) as lines:
        parse_reply(next(lines, b""))
        yield from (json.loads(line) for line in lines if line.endswith(b"\n"))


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
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(timeout_s)
        try:
            if not is_private(control_dir()):
                raise NoDaemon
            connection.connect(socket_path())
        except OSError:
            raise NoDaemon from None
        try:
            connection.sendall(json.dumps({"command": command, **arguments}).encode() + b"\n")
            with connection.makefile("rb") as lines:
                yield from lines
        except OSError as error:
            raise SaykeyError(_GONE) from error
