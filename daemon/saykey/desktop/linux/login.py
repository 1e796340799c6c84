"""A systemd user unit, an XDG autostart entry, and the launcher's desktop entry."""

import os
import re
import shlex
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path

from saykey import APP_ID
from saykey.desktop.linux import hyprland
from saykey.desktop.login import HasEnded, LoginEntry, remove, run_tool, try_tool, write
from saykey.desktop.unix import PLAIN_WORD, XDG, saykey_command
from saykey.errors import SaykeyError

_UNIT = "saykey.service"
_SYSTEMCTL = ("systemctl", "--user")
_DESKTOP_ENTRY = """[Desktop Entry]
Type=Application
Name=Saykey
Comment=Hold a key, speak, and the words are typed
Exec={command}
Icon={icon}
Terminal=false
StartupNotify=false
"""
# How the start-up settings of desktops switch an entry off.
_SWITCHED_OFF = re.compile(rb"^(Hidden *= *true|X-GNOME-Autostart-enabled *= *false)", re.MULTILINE)
# These read no autostart entries. Each is known by a variable that it sets.
_OWN_CONFIG: dict[str, tuple[Callable[[], Path], Callable[[str], str]]] = {
    "SWAYSOCK": (lambda: XDG.user_config_path / "sway/config", "exec {}".format),
    "I3SOCK": (lambda: XDG.user_config_path / "i3/config", "exec --no-startup-id {}".format),
    "HYPRLAND_INSTANCE_SIGNATURE": (hyprland.config_file, hyprland.autostart_line),
}
_STARTS_SAYKEY = re.compile(rb"(?m)^\s*(exec|hl\.exec_cmd|hl\.on\b).*saykey")


class SystemdUnit(LoginEntry):
    name = "systemd"
    log_command = "journalctl --user -u saykey"

    def __init__(self) -> None:
        self._path = XDG.user_config_path / "systemd/user" / _UNIT
        self.place = str(self._path)

    def installed(self) -> bool:
        return self._path.exists() and try_tool(*_SYSTEMCTL, "is-enabled", _UNIT) is not None

    def require_possible(self) -> None:
        if try_tool(*_SYSTEMCTL, "show-environment") is None:
            raise SaykeyError("systemd runs no services for this user. Use `--method autostart`.")

    def install(self) -> None:
        command = _command_line("run", r'["\\]').replace("$", "$$")
        unit = files("saykey.desktop.linux").joinpath(_UNIT).read_text(encoding="utf-8")
        write(self._path, re.sub(r"(?m)^ExecStart=.*", lambda _: f"ExecStart={command}", unit))
        # By its path, in case systemd has another idea of XDG_CONFIG_HOME. This reloads the units too.
        run_tool(*_SYSTEMCTL, "enable", self.place)

    def uninstall(self) -> None:
        if self._path.exists():
            try_tool(*_SYSTEMCTL, "disable", "--now", _UNIT)
            # With no user manager running, as under `su`, that left the link.
            remove(self._path.with_name("graphical-session.target.wants") / _UNIT)
            remove(self._path)
            try_tool(*_SYSTEMCTL, "daemon-reload")

    def start(self) -> HasEnded:
        try_tool(*_SYSTEMCTL, "reset-failed", _UNIT)
        # To `start`, a daemon that is on its way out would count as running.
        if try_tool(*_SYSTEMCTL, "restart", _UNIT) is None:
            return lambda: True
        return lambda: try_tool(*_SYSTEMCTL, "is-active", _UNIT) is None

    def obstacle(self) -> str:
        if try_tool(*_SYSTEMCTL, "is-active", "graphical-session.target") is None:
            return "This desktop does not reach graphical-session.target, so systemd will not start Saykey."
        return ""


class AutostartEntry(LoginEntry):
    name = "autostart"

    def __init__(self) -> None:
        self._path = XDG.user_config_path / "autostart" / f"{APP_ID}.desktop"
        self.place = str(self._path)

    def installed(self) -> bool:
        try:
            return not _SWITCHED_OFF.search(self._path.read_bytes())
        except OSError:
            return False

    def install(self) -> None:
        write(self._path, _desktop_entry("run"))

    def uninstall(self) -> None:
        remove(self._path)

    def step_left_to_the_user(self) -> str:
        for variable, (find_config, line_for) in _OWN_CONFIG.items():
            if os.environ.get(variable):
                config = find_config()
                if config.is_file() and _STARTS_SAYKEY.search(config.read_bytes()):
                    return ""
                line = line_for(shlex.join(saykey_command("service", "run")))
                return f"This desktop reads no autostart entries. Add this line to {config}: {line}"
        return ""


def launcher_entry() -> bytes:
    about = "GenericName=Dictation\nCategories=Utility;Accessibility;\n"
    about += "Keywords=dictation;speech;voice;whisper;\n"
    return (_desktop_entry("start") + about).encode(errors="surrogateescape")


def _desktop_entry(action: str) -> str:
    # Backslashes are read twice: as in any value of the file, then as in a command line.
    command = _command_line(action, r'["`$\\]').replace("\\", "\\\\")
    return _DESKTOP_ENTRY.format(command=command, icon=APP_ID)


def _command_line(action: str, escaped: str) -> str:
    def quoted(word: str) -> str:
        if re.search(r"[\x00-\x1f]", word):
            raise SaykeyError(f"{word!r} has a control character in it. Use a folder with a plainer name.")
        return word if PLAIN_WORD.fullmatch(word) else '"' + re.sub(escaped, r"\\\g<0>", word) + '"'

    return " ".join(map(quoted, saykey_command("service", action))).replace("%", "%%")
