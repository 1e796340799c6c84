"""Finds the X server or Wayland compositor, and waits for one that is still starting."""

import asyncio
import logging
import os
import re
import socket
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from saykey import child

log = logging.getLogger(__name__)

# What a desktop hands to `systemctl --user import-environment`, and the back ends go by.
DESKTOP_VARIABLES = (
    "DISPLAY",
    "WAYLAND_DISPLAY",
    "XAUTHORITY",
    "XDG_CURRENT_DESKTOP",
    "XDG_SESSION_TYPE",
    "SWAYSOCK",
    "HYPRLAND_INSTANCE_SIGNATURE",
)
_LONGEST_PAUSE_S = 5.0


def runtime_dir() -> Path:
    return Path(os.environ.get("XDG_RUNTIME_DIR") or f"/run/user/{os.getuid()}")


def is_desktop(name: str) -> bool:
    return name in os.environ.get("XDG_CURRENT_DESKTOP", "").upper().split(":")


def has_display() -> bool:
    return _adopt({})


async def wait_for_display() -> None:
    """Afterwards, this process's environment names a display that is up."""
    if has_display():
        return
    log.info("waiting for the display")
    pause_s = 0.1
    # systemd announces no change of its environment, so it has to be asked.
    while not (has_display() or _adopt(await _manager_environment())):
        await asyncio.sleep(pause_s)
        pause_s = min(pause_s * 1.3, _LONGEST_PAUSE_S)


def _adopt(offered: Mapping[str, str]) -> bool:
    environment = {**os.environ, **offered}
    has_wayland = _wayland_answers(environment)
    if not (has_wayland or _x_answers(environment.get("DISPLAY", ""))):
        return False
    os.environ.update(offered)
    if not has_wayland:
        # Left from an earlier login: a compositor is always up before its XWayland.
        os.environ.pop("WAYLAND_DISPLAY", None)
    return True


def _wayland_answers(environment: Mapping[str, str]) -> bool:
    name = environment.get("WAYLAND_DISPLAY")
    return bool(name and listens(str(Path(environment.get("XDG_RUNTIME_DIR", ""), name))))


def _x_answers(display: str) -> bool:
    local = re.fullmatch(r"(?:unix)?:(\d+)(?:\.\d+)?", display)
    if not local:
        # One on another machine does not start with this login.
        return bool(display)
    path = f"/tmp/.X11-unix/X{local[1]}"
    return listens(path) or listens(f"\0{path}")


def listens(address: str) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        probe.setblocking(False)
        with suppress(OSError):
            return probe.connect_ex(address) == 0
    return False


async def _manager_environment() -> dict[str, str]:
    try:
        listing = (await child.run_async("systemctl", "--user", "show-environment")).output
    except OSError:
        return {}
    pairs = (line.partition("=") for line in os.fsdecode(listing).splitlines())
    return {name: _unquoted(value) for name, _, value in pairs if name in DESKTOP_VARIABLES}


def _unquoted(value: str) -> str:
    """systemctl writes a value with a space or a quote in it as the shell's $'...'."""
    return re.sub(r"\\(['\\])", r"\1", value[2:-1]) if value.startswith("$'") else value
