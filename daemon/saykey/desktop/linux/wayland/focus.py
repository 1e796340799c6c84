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
from saykey.desktop.linux.display import listens, runtime_dir
from saykey.desktop.linux.processes import program_of
from saykey.desktop.linux.wayland.connection import Connection

TIMEOUT_S = 1.0
MAX_REPLY_BYTES = 8 * 1024 * 1024
SWAY_HEADER = struct.Struct("=6sII")
GET_TREE, GET_SEATS = 4, 101


class SwayFocus(Focus):
    """Sway is asked each time, but only for an id. Its tree, which is large, is read when that changes."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._known: tuple[int, Window | None] = (0, None)

    def current(self) -> Window | None:
        with suppress(OSError, ValueError, KeyError, struct.error):
            focus = {seat["name"]: seat["focus"] for seat in ask_sway(self.path, GET_SEATS)}["seat0"]
            if focus != self._known[0]:
                self._known = focus, self._look_up(focus)
            return self._known[1]
        return None

    def _look_up(self, node_id: int) -> Window | None:
        nodes = [ask_sway(self.path, GET_TREE)]
        for node in nodes:
            if node["id"] == node_id and "pid" in node:
                app = node.get("app_id") or node.get("window_properties", {}).get("class") or ""
                return Window(node_id, app, program_of(node["pid"]), node["pid"])
            nodes += node.get("nodes", []) + node.get("floating_nodes", [])
        return None


def sway_message(kind: int, text: str) -> bytes:
    return SWAY_HEADER.pack(b"i3-ipc", len(text), kind) + text.encode()


def ask_sway(path: Path, kind: int, text: str = "") -> Any:
    with _asking(path, sway_message(kind, text)) as reply:
        _, length, _ = SWAY_HEADER.unpack(reply.read(SWAY_HEADER.size))
        return json.loads(reply.read(min(length, MAX_REPLY_BYTES)).decode(errors="replace"))


class HyprlandFocus(Focus):
    def __init__(self, path: Path) -> None:
        self._path = path

    def current(self) -> Window | None:
        with suppress(OSError, ValueError, KeyError), _asking(self._path, b"j/activewindow") as reply:
            window = json.loads(reply.read(MAX_REPLY_BYTES).decode(errors="replace"))
            pid = window["pid"]
            return Window(int(window["address"], 16), window["class"], program_of(pid), pid)
        return None


@contextmanager
def _asking(path: Path, question: bytes) -> Iterator[BinaryIO]:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(TIMEOUT_S)
        connection.connect(os.fspath(path))
        connection.sendall(question)
        with connection.makefile("rb") as reply:
            yield reply


def find_focus(connection: Connection) -> Focus | None:
    pid, uid = connection.compositor_process()
    # A service may not have been given SWAYSOCK, or may have that of an earlier login.
    for path in (connection.path.parent / f"sway-ipc.{uid}.{pid}.sock", Path(os.environ.get("SWAYSOCK", ""))):
        if listens(str(path)):
            return SwayFocus(path)
    if instance := os.environ.get("HYPRLAND_INSTANCE_SIGNATURE"):
        for folder in (runtime_dir(), Path("/tmp")):
            if (path := folder / "hypr" / instance / ".socket.sock").is_socket():
                return HyprlandFocus(path)
    return None
