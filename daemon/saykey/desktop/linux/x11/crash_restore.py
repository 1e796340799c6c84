"""Puts the keyboard back if the daemon is killed while it has something borrowed.

A shell waits on a pipe from the daemon, and keeps the last line it read: what to restore. The pipe closes
however the daemon ends. Only if that line is not empty does the shell start Python on this module.
"""

import asyncio
import json
import logging
import os
import subprocess
import time
from contextlib import suppress

from Xlib.error import ConnectionClosedError

from saykey.child import python_command, spawn
from saykey.desktop.interfaces import DesktopError
from saykey.desktop.linux.x11.connection import open_display
from saykey.desktop.linux.x11.keymap import parse_keymap
from saykey.desktop.linux.x11.wire import Wire

log = logging.getLogger(__name__)

LINGER_S = 10.0
READING_TIME_S = 0.3
# A service manager signals every process of the service once the daemon has died.
SCRIPT = """
trap '' HUP INT TERM
while read -r line; do changes=$line; done
[ -n "$changes" ] && SAYKEY_CHANGES=$changes exec "$@"
"""


class CrashRestore:
    def __init__(self) -> None:
        self._changes: dict[str, object] = {}
        self._process: subprocess.Popen[bytes] | None = None
        self._dismissal: asyncio.TimerHandle | None = None

    def note(self, **changes: object) -> None:
        """Record changes before making them, under the names that `restore` reads. An empty one is undone."""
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
                command = ["/bin/sh", "-c", SCRIPT, "sh", *python_command(__name__)]
                self._process = spawn(command, detached=True, stdin=subprocess.PIPE, bufsize=0)
            assert self._process.stdin
            self._process.stdin.write(f"{json.dumps(self._changes) if self._changes else ''}\n".encode())
        except OSError as error:
            log.warning("Typing without a process to restore the keyboard after a crash: %s", error)

    def dismiss(self) -> None:
        if self._process:
            with self._process:
                self._process.kill()
            self._process = None


def restore(changes: dict[str, list[list[int]]]) -> None:
    display = open_display()
    wire = Wire(display)
    for keycode in {*wire.keys_down(), *(keycode for (keycode,) in changes.get("held", ()))}:
        wire.fake_key(keycode, down=False)
    for locked, group in changes.get("locks", ()):
        wire.lock(0xFF, locked, group)
    display.sync()
    if "borrowed" in changes:
        time.sleep(READING_TIME_S)
        display.grab_server()
        keymap = parse_keymap(wire.keymap(wire.xtest_keyboard()), 0)
        wire.set_keysyms({key: () for key, keysym in changes["borrowed"] if keymap.keysyms(key)[0] == keysym})
        display.ungrab_server()
        display.sync()


if __name__ == "__main__":
    with suppress(DesktopError, ConnectionClosedError):
        restore(json.loads(os.environ["SAYKEY_CHANGES"]))
