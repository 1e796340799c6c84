"""The command that runs this very Saykey, and its spelling in each kind of file."""

import os
import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from saykey.errors import SaykeyError

_FOLDER_VARIABLES = ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME")
_PLAIN = re.compile(r"[\w@+=:,./-]+")


def saykey_command(*arguments: str) -> list[str]:
    """On Windows, it opens no console."""
    python = Path(sys.executable)
    if sys.platform == "win32":
        return [str(python.with_name("pythonw.exe")), "-P", "-m", "saykey", *arguments]
    script = python.with_name("saykey")
    program = [str(script)] if script.exists() else [str(python), "-P", "-m", "saykey"]
    # What a shell's profile sets is unknown at login, where the settings and models would seem gone.
    folders = [f"{name}={os.environ[name]}" for name in _FOLDER_VARIABLES if os.environ.get(name)]
    # systemd and GLib refuse, in a program's path, characters that they take in an argument.
    direct = not folders and _PLAIN.fullmatch(program[0].replace(" ", ""))
    return [*([] if direct else ["/usr/bin/env", *folders]), *program, *arguments]


def for_systemd(command: Sequence[str]) -> str:
    return " ".join(_quoted(word, r'["\\]').replace("%", "%%").replace("$", "$$") for word in command)


def for_desktop_entry(command: Sequence[str]) -> str:
    # Backslashes are read twice: as in any value of the file, then as in a command line.
    return " ".join(_quoted(word, r'["`$\\]').replace("\\", "\\\\").replace("%", "%%") for word in command)


def _quoted(word: str, special: str) -> str:
    if re.search(r"[\x00-\x1f]", word):
        raise SaykeyError(f"{word!r} has a control character in it. Use a folder with a plainer name.")
    return word if _PLAIN.fullmatch(word) else '"' + re.sub(special, r"\\\g<0>", word) + '"'


def ask(*command: str) -> str | None:
    """What a service manager's tool prints, or None if it is missing or says no."""
    try:
        return order(*command)
    except SaykeyError:
        return None


def order(*command: str) -> str:
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", timeout=60
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise SaykeyError(f"`{' '.join(command)}` could not be run: {error}") from error
    if done.returncode:
        raise SaykeyError(f"`{' '.join(command)}` failed: {done.stderr.strip() or done.returncode}")
    return done.stdout.strip()
