"""An XDG autostart entry."""

import os
import re
import shlex
from pathlib import Path

from saykey import APP_ID
from saykey.service import files
from saykey.service.background import spawn_daemon
from saykey.service.command import for_desktop_entry, saykey_command
from saykey.service.entry import HasEnded

# How the start-up settings of desktops switch an entry off.
_SWITCHED_OFF = re.compile(rb"^(Hidden *= *true|X-GNOME-Autostart-enabled *= *false)", re.MULTILINE)
# These read no autostart entries. Each is known by a variable that it sets.
_OWN_CONFIG = {
    "SWAYSOCK": ("sway/config", "exec"),
    "I3SOCK": ("i3/config", "exec --no-startup-id"),
    "HYPRLAND_INSTANCE_SIGNATURE": ("hypr/hyprland.conf", "exec-once ="),
}


def step_left_to_the_user() -> str:
    for variable, (name, keyword) in _OWN_CONFIG.items():
        if os.environ.get(variable):
            config = files.config_home() / name
            if config.is_file() and re.search(rb"(?m)^\s*exec.*saykey", config.read_bytes()):
                return ""
            line = f"{keyword} {shlex.join(saykey_command('service', 'run'))}"
            return f"This desktop reads no autostart entries. Add this line to {config}: {line}"
    return ""


class AutostartEntry:
    name = "autostart"

    @property
    def _path(self) -> Path:
        return files.config_home() / "autostart" / f"{APP_ID}.desktop"

    @property
    def place(self) -> str:
        return str(self._path)

    def installed(self) -> bool:
        try:
            return not _SWITCHED_OFF.search(self._path.read_bytes())
        except OSError:
            return False

    def install(self) -> None:
        command = for_desktop_entry(saykey_command("service", "run"))
        files.write(
            self._path, files.with_line(files.template("installers/autostart.desktop"), "Exec", command)
        )

    def uninstall(self) -> None:
        files.remove(self._path)

    def start(self) -> HasEnded:
        return spawn_daemon()
