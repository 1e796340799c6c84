"""The focused window, on compositors that tell."""

import json
import os
import socket
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from saykey.desktop.interfaces import Focus, Window
from saykey.desktop.linux.freedesktop.programs import program_of
from saykey.desktop.linux.wayland.connection import Connection, runtime_dir

TIMEOUT_S = 1.0
MAX_REPLY_BYTES = 8 * 1024 * 1024
SWAY_HEADER = struct.Struct("=6sII")
GET_TREE = 4


class UnknownFocus:
    def current(self) -> Window | None:
        return None


class SwayFocus:
    def __init__(self, path: Path) -> None:
        self._path = path

    def current(self) -> Window | None:
        with suppress(OSError, ValueError, struct.error):
            with _asking(self._path, SWAY_HEADER.pack(b"i3-ipc", 0, GET_TREE)) as reply:
                _, length, _ = SWAY_HEADER.unpack(reply.read(SWAY_HEADER.size))
                nodes: list[dict[str, Any]] = [
                    json.loads(reply.read(min(length, MAX_REPLY_BYTES)).decode(errors="replace"))
                ]
            for node in nodes:
                if node.get("focused") and "pid" in node:
                    app = node.get("app_id") or node.get("window_properties", {}).get("class") or ""
                    return Window(node["id"], app, program_of(node["pid"]))
                nodes += node.get("nodes", []) + node.get("floating_nodes", [])
        return None


class HyprlandFocus:
    def __init__(self, path: Path) -> None:
        self._path = path

    def current(self) -> Window | None:
        with suppress(OSError, ValueError, KeyError), _asking(self._path, b"j/activewindow") as reply:
            window = json.loads(reply.read(MAX_REPLY_BYTES).decode(errors="replace"))
            return Window(int(window["address"], 16), window["class"], program_of(window["pid"]))
        return None


@contextmanager
def _asking(path: Path, question: bytes) -> Iterator[BinaryIO]:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(TIMEOUT_S)
        connection.connect(os.fspath(path))
        connection.sendall(question)
        with connection.makefile("rb") as reply:
            yield reply


def find_focus(connection: Connection) -> Focus:
    pid, uid = connection.compositor_process()
    # A service may not have been given SWAYSOCK, or may have that of an earlier login.
    for path in (connection.path.parent / f"sway-ipc.{uid}.{pid}.sock", Path(os.environ.get("SWAYSOCK", ""))):
        if _answers(path):
            return SwayFocus(path)
    if instance := os.environ.get("HYPRLAND_INSTANCE_SIGNATURE"):
        for folder in (runtime_dir(), Path("/tmp")):
            if (path := folder / "hypr" / instance / ".socket.sock").is_socket():
                return HyprlandFocus(path)
    return UnknownFocus()


def _answers(path: Path) -> bool:
    with suppress(OSError), _asking(path, b""):
        return True
    return False
