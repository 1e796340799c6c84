"""Opens a file or an address in the user's own program."""

import asyncio
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from saykey.desktop.interfaces import DesktopError


async def open_file(path: Path) -> None:
    if not await _open(path):
        raise DesktopError(
            f"No program is set to open {path}. Open it in a text editor, or use `saykey config set`."
        )


def open_outside_service(target: str) -> bool:
    """Under systemd, a browser or editor that Saykey started itself would be killed with it."""
    if "INVOCATION_ID" not in os.environ:
        return False
    run = ("systemd-run", "--user", "--collect", "--quiet", "--property=KillMode=process", "--")
    with suppress(OSError, subprocess.SubprocessError):
        subprocess.run(
            (*run, "xdg-open", target.replace("$", "$$")), capture_output=True, timeout=10, check=True
        )
        return True
    return False


if sys.platform == "win32":

    async def _open(path: Path) -> bool:
        # A new Windows has no program for .toml files.
        for target, arguments in ((str(path), ""), ("notepad.exe", f'"{path}"')):
            with suppress(OSError):
                await asyncio.to_thread(os.startfile, target, "open", arguments)
                return True
        return False

else:

    async def _open(path: Path) -> bool:
        if await asyncio.to_thread(open_outside_service, str(path)):
            return True
        command = ("/usr/bin/open", "-t") if sys.platform == "darwin" else ("xdg-open",)
        nowhere = asyncio.subprocess.DEVNULL
        with suppress(OSError):
            opener = await asyncio.create_subprocess_exec(
                *command, path, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True
            )
            return await opener.wait() == 0
        return False
