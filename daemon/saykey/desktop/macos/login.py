"""A launchd agent."""

import os
import plistlib
from pathlib import Path

from saykey import APP_ID
from saykey.desktop.login import HasEnded, LoginEntry, ask, order, remove, write
from saykey.desktop.unix import saykey_command


class LaunchAgent(LoginEntry):
    name = "launchd"

    def __init__(self) -> None:
        self._path = Path.home() / "Library/LaunchAgents" / f"{APP_ID}.plist"
        self.place = str(self._path)
        self._domain = f"gui/{os.getuid()}"
        self._job = f"{self._domain}/{APP_ID}"

    def installed(self) -> bool:
        return self._path.exists()

    def install(self) -> None:
        agent = {
            "Label": APP_ID,
            "ProgramArguments": saykey_command("service", "run"),
            "RunAtLoad": True,
            # Again after a crash, but not after Quit, bad settings or a refused permission.
            "KeepAlive": {"Crashed": True},
            "LimitLoadToSessionType": "Aqua",
            # Other kinds of agent have their CPU throttled.
            "ProcessType": "Interactive",
            "ExitTimeOut": 20,
        }
        write(self._path, plistlib.dumps(agent))
        ask("launchctl", "enable", self._job)

    def uninstall(self) -> None:
        ask("launchctl", "bootout", self._job)
        remove(self._path)

    def start(self) -> HasEnded:
        # A job that is loaded keeps the file as it was then.
        ask("launchctl", "bootout", self._job)
        order("launchctl", "bootstrap", self._domain, self.place)
        return lambda: "state = not running" in (ask("launchctl", "print", self._job) or "")
