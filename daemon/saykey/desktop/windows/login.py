"""A value under the user's Run key in the Windows registry."""

import sys
import winreg
from contextlib import suppress
from pathlib import Path
from subprocess import list2cmdline

from saykey.desktop.login import LoginEntry
from saykey.errors import SaykeyError

_KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"
_VALUE = "Saykey"


def saykey_command(*arguments: str) -> list[str]:
    return [str(Path(sys.executable).with_name("pythonw.exe")), "-P", "-m", "saykey", *arguments]


class RunKey(LoginEntry):
    name = "registry"
    place = rf"HKEY_CURRENT_USER\{_KEY}\{_VALUE}"

    def installed(self) -> bool:
        with suppress(OSError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, _KEY) as key:
            return bool(winreg.QueryValueEx(key, _VALUE)[0])
        return False

    def install(self) -> None:
        command = list2cmdline(saykey_command("service", "run"))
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
