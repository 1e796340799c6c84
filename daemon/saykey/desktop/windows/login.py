"""A value under the user's Run key in the Windows registry."""

import subprocess
import sys
from contextlib import suppress

from saykey.errors import SaykeyError
from saykey.service.background import spawn_daemon
from saykey.service.command import saykey_command
from saykey.service.entry import HasEnded

assert sys.platform == "win32"

import winreg  # noqa: E402

_KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"
_VALUE = "Saykey"


class RunKey:
    name = "registry"
    place = rf"HKEY_CURRENT_USER\{_KEY}\{_VALUE}"

    def installed(self) -> bool:
        with suppress(OSError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, _KEY) as key:
            return bool(winreg.QueryValueEx(key, _VALUE)[0])
        return False

    def install(self) -> None:
        command = subprocess.list2cmdline(saykey_command("service", "run"))
        try:
            with winreg.CreateKey(winreg.HKEY_CURRENT_USER, _KEY) as key:
                winreg.SetValueEx(key, _VALUE, 0, winreg.REG_SZ, command)
        except OSError as error:
            raise SaykeyError(
                f"Can't write {self.place}: {error.strerror}. Put a shortcut to Saykey in shell:startup."
            ) from error

    def uninstall(self) -> None:
        if self.installed():
            with winreg.OpenKey(winreg.HKEY_CURRENT_USER, _KEY, access=winreg.KEY_SET_VALUE) as key:
                winreg.DeleteValue(key, _VALUE)

    def start(self) -> HasEnded:
        return spawn_daemon()
