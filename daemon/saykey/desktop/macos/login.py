"""A launchd agent."""

import os
import plistlib
import sys
from pathlib import Path

from saykey import APP_ID
from saykey.service import files
from saykey.service.command import ask, order, saykey_command
from saykey.service.entry import HasEnded

assert sys.platform != "win32"


class LaunchAgent:
    name = "launchd"

    def __init__(self) -> None:
        self._path = Path.home() / "Library/LaunchAgents" / f"{APP_ID}.plist"
        self._domain = f"gui/{os.getuid()}"
        self._job = f"{self._domain}/{APP_ID}"

    @property
    def place(self) -> str:
        return str(self._path)

    def installed(self) -> bool:
        return self._path.exists()

    def install(self) -> None:
        agent = plistlib.loads(files.template(f"installers/{APP_ID}.plist").encode())
        files.write(
            self._path, plistlib.dumps(agent | {"ProgramArguments": saykey_command("service", "run")})
        )
        ask("launchctl", "enable", self._job)

    def uninstall(self) -> None:
        ask("launchctl", "bootout", self._job)
        files.remove(self._path)

    def start(self) -> HasEnded:
        # A job that is loaded keeps the file as it was then.
        ask("launchctl", "bootout", self._job)
        order("launchctl", "bootstrap", self._domain, str(self._path))
        return lambda: "state = not running" in (ask("launchctl", "print", self._job) or "")
