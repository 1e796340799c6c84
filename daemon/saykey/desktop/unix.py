"""What Linux and macOS have in common."""

import asyncio
import os
import re
import shlex
import shutil
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from subprocess import TimeoutExpired

from platformdirs.unix import Unix as XdgFolders

from saykey import child
from saykey.desktop.operating_system import OperatingSystem

# Shells follow the XDG rule on macOS too.
XDG = XdgFolders()
PLAIN_WORD = re.compile(r"[\w@+=:,./-]+")
QUIT_SIGNALS = frozenset({signal.SIGTERM, signal.SIGINT, signal.SIGHUP})
FOLDER_VARIABLES = ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME")
_OPENER_FAILS_WITHIN_S = 3


def saykey_command(*arguments: str) -> list[str]:
    script = Path(sys.executable).with_name("saykey")
    program = [str(script)] if script.exists() else child.python_command("saykey")
    # What a shell's profile sets is unknown at login, where the settings and models would seem gone.
    folders = [f"{name}={os.environ[name]}" for name in FOLDER_VARIABLES if os.environ.get(name)]
    # systemd and GLib refuse, in a program's path, characters that they take in an argument.
    direct = not folders and PLAIN_WORD.fullmatch(program[0].replace(" ", ""))
    return [*([] if direct else ["/usr/bin/env", *folders]), *program, *arguments]


def run_opener(*command: str) -> bool:
    try:
        return child.spawn(command, detached=True).wait(_OPENER_FAILS_WITHIN_S) == 0
    except TimeoutExpired:
        # Some last as long as the editor that they started.
        return True
    except OSError:
        return False


class Unix(OperatingSystem):
    def saykey_command(self, *arguments: str) -> list[str]:
        return saykey_command(*arguments)

    def on_quit_signal(self, callback: Callable[[], None]) -> None:
        for number in QUIT_SIGNALS:
            asyncio.get_running_loop().add_signal_handler(number, callback)

    def lower_priority(self) -> None:
        os.nice(10)

    def shell_line(self, command: list[str]) -> str:
        found = shutil.which("saykey")
        is_on_path = found and Path(command[0]).resolve() == Path(found).resolve()
        return shlex.join(["saykey", *command[1:]] if is_on_path else command)

    def completion_files(self) -> dict[str, Path]:
        return {
            "bash": XDG.user_data_path / "bash-completion/completions/saykey",
            "zsh": XDG.user_data_path / "zsh/site-functions/_saykey",
            "fish": XDG.user_config_path / "fish/completions/saykey.fish",
        }
