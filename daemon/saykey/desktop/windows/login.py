"""Starts Saykey at login, by a value under the user's Run key in the registry."""

import sys
import winreg
from contextlib import suppress
from pathlib import Path
from subprocess import list2cmdline

from saykey.desktop.login import LoginEntry
from saykey.errors import SaykeyError

_KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"
# Task Manager and Settings switch an entry off here, by the lowest bit of its first byte.
_SWITCHES = r"Software\Microsoft\Windows\CurrentVersion\Explorer\StartupApproved\Run"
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
        for place in (_KEY, _SWITCHES):
            with (
                suppress(FileNotFoundError),
                winreg.OpenKey(winreg.HKEY_CURRENT_USER, place, access=winreg.KEY_SET_VALUE) as key,
            ):
                winreg.DeleteValue(key, _VALUE)

    def step_left_to_the_user(self) -> str:
        with suppress(OSError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, _SWITCHES) as key:
            if isinstance(switch := winreg.QueryValueEx(key, _VALUE)[0], bytes) and switch[0] & 1:
                return (
                    "But it is switched off in Settings > Apps > Startup, where it may be listed as Python."
                )
        return ""
