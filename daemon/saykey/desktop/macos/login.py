"""A launchd agent, which runs Saykey.app."""

import os
import plistlib
import time
from pathlib import Path

from saykey import APP_ID
from saykey.desktop.login import HasEnded, LoginEntry, remove, run_tool, try_tool, write
from saykey.desktop.macos import bundle
from saykey.desktop.unix import FOLDER_VARIABLES
from saykey.errors import SaykeyError

EXIT_TIMEOUT_S = 20
# launchd's own has only the last four, and text.hook may name any program.
_PATH = "{home}/.local/bin:/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin"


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
        # No session sets a runtime folder here, so one that a shell's profile sets must be kept too.
        names = (*FOLDER_VARIABLES, "XDG_RUNTIME_DIR")
        folders = {name: os.environ[name] for name in names if os.environ.get(name)}
        agent = {
            "Label": APP_ID,
            "ProgramArguments": [str(bundle.program()), "-P", "-m", "saykey", "service", "run"],
            "AssociatedBundleIdentifiers": APP_ID,
            "EnvironmentVariables": {"PATH": _PATH.format(home=Path.home()), **folders},
            "RunAtLoad": True,
            # Again after a crash, but not after Quit, bad settings or a refused permission.
            "KeepAlive": {"Crashed": True},
            "LimitLoadToSessionType": "Aqua",
            # Other kinds of agent have their CPU throttled.
            "ProcessType": "Interactive",
            "ExitTimeOut": EXIT_TIMEOUT_S,
        }
        write(self._path, plistlib.dumps(agent))
        try_tool("launchctl", "enable", self._job)

    def uninstall(self) -> None:
        try_tool("launchctl", "bootout", self._job)
        remove(self._path)

    def start(self) -> HasEnded:
        # A job that is loaded keeps the file as it was then.
        was_loaded = self._state() is not None
        try_tool("launchctl", "bootout", self._job)
        # That returns before the job has gone, and until then `bootstrap` fails.
        deadline = time.monotonic() + was_loaded * (EXIT_TIMEOUT_S + 5)
        while True:
            try:
                run_tool("launchctl", "bootstrap", self._domain, self.place)
                return lambda: "state = not running" in (self._state() or "")
            except SaykeyError as error:
                if time.monotonic() >= deadline:
                    raise SaykeyError(
                        f"{error.args[0].splitlines()[0]}. "
                        "Check that Saykey is on in System Settings > General > Login Items."
                    ) from None
            time.sleep(0.25)

    def _state(self) -> str | None:
        return try_tool("launchctl", "print", self._job)
