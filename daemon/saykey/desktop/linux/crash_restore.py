"""Puts things back if the daemon is killed while it has something borrowed.

A shell waits on a pipe from the daemon, and keeps the last line it read: what to restore. The pipe closes
however the daemon ends. Only if that line is not empty does the shell start Python, on the borrower's module.

It also keeps the line in a file for the next daemon, as systemd kills all that a dead service leaves.
"""

import asyncio
import json
import logging
import os
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Any

from saykey.child import python_command, run_async, spawn
from saykey.desktop.linux.display import runtime_dir

log = logging.getLogger(__name__)

LINGER_S, QUITTING_S = 10.0, 3.0
SUFFIX = ".borrowed"
# A service manager signals every process of the service once the daemon has died.
SCRIPT = """
trap '' HUP INT TERM
note=$1; shift
while read -r line; do changes=$line; printf %s "$line" >"$note"; done
[ -n "$changes" ] && SAYKEY_CHANGES=$changes "$@"
rm -f "$note"
"""


class CrashRestore:
    """`module`, run as a program, undoes what `noted_changes` gives it."""

    def __init__(self, module: str) -> None:
        self._module = module
        self._note = runtime_dir() / f"{module}{SUFFIX}"
        self._changes: dict[str, object] = {}
        self._process: subprocess.Popen[bytes] | None = None
        self._dismissal: asyncio.TimerHandle | None = None

    def note(self, **changes: object) -> None:
        """Call it before making a change, and with an empty value once that change is undone."""
        self._changes = {name: change for name, change in (self._changes | changes).items() if change}
        if self._changes or self._process:
            self.stand_by()

    def stand_by(self) -> None:
        if self._dismissal:
            self._dismissal.cancel()
        if not self._changes:
            self._dismissal = asyncio.get_running_loop().call_later(LINGER_S, self.dismiss)
        try:
            if not self._process or self._process.poll() is not None:
                self.dismiss()
                command = ["/bin/sh", "-c", SCRIPT, "sh", str(self._note), *python_command(self._module)]
                self._process = spawn(command, detached=True, stdin=subprocess.PIPE, bufsize=0)
            assert self._process.stdin
            self._process.stdin.write(f"{json.dumps(self._changes) if self._changes else ''}\n".encode())
        except OSError as error:
            log.warning("There is no process to restore the keyboard after a crash: %s", error)

    def dismiss(self) -> None:
        """If anything is still borrowed, it is put back first."""
        if self._process:
            with self._process as process:
                if self._changes:
                    with suppress(subprocess.TimeoutExpired):
                        process.communicate(timeout=QUITTING_S)
                process.kill()
            self._process = None
            _remove(self._note)


async def restore_leftovers() -> None:
    for note in runtime_dir().glob(f"saykey.*{SUFFIX}"):
        with suppress(OSError):
            if changes := note.read_text():
                env = os.environ | {"SAYKEY_CHANGES": changes}
                await run_async(*python_command(note.stem), env=env, timeout_s=LINGER_S)
        _remove(note)


def _remove(note: Path) -> None:
    with suppress(OSError):
        note.unlink()


def noted_changes() -> Any:
    return json.loads(os.environ["SAYKEY_CHANGES"])
