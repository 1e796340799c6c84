"""A systemd user unit."""

from pathlib import Path

from saykey.errors import SaykeyError
from saykey.service import files
from saykey.service.command import ask, for_systemd, order, saykey_command
from saykey.service.entry import HasEnded

UNIT = "saykey.service"
LOG_COMMAND = "journalctl --user -u saykey"
_SYSTEMCTL = ("systemctl", "--user")


def runs_the_session() -> bool:
    return ask(*_SYSTEMCTL, "is-active", "graphical-session.target") is not None


def unit_text() -> str:
    command = for_systemd(saykey_command("service", "run"))
    return files.with_line(files.template(f"systemd/{UNIT}"), "ExecStart", command)


class SystemdUnit:
    name = "systemd"

    @property
    def _path(self) -> Path:
        return files.config_home() / "systemd/user" / UNIT

    @property
    def place(self) -> str:
        return str(self._path)

    def installed(self) -> bool:
        return self._path.exists() and ask(*_SYSTEMCTL, "is-enabled", UNIT) is not None

    def install(self) -> None:
        if ask(*_SYSTEMCTL, "show-environment") is None:
            raise SaykeyError("systemd runs no services for this user. Use `--method autostart`.")
        files.write(self._path, unit_text())
        # By its path, in case systemd has another idea of XDG_CONFIG_HOME. This reloads the units too.
        order(*_SYSTEMCTL, "enable", str(self._path))

    def uninstall(self) -> None:
        if self._path.exists():
            ask(*_SYSTEMCTL, "disable", "--now", UNIT)
            # With no user manager running, as under `su`, that left the link.
            files.remove(self._path.with_name("graphical-session.target.wants") / UNIT)
            files.remove(self._path)
            ask(*_SYSTEMCTL, "daemon-reload")

    def start(self) -> HasEnded:
        ask(*_SYSTEMCTL, "reset-failed", UNIT)
        # To `start`, a daemon that is on its way out would count as running.
        if ask(*_SYSTEMCTL, "restart", UNIT) is None:
            return lambda: True
        return lambda: ask(*_SYSTEMCTL, "is-active", UNIT) is None
