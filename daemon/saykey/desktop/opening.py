"""Opens a file in the user's own editor."""

import asyncio
from pathlib import Path

from saykey.desktop.interfaces import DesktopError


async def open_file(path: Path) -> None:
    nowhere = asyncio.subprocess.DEVNULL
    try:
        opener = await asyncio.create_subprocess_exec(
            "xdg-open", path, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True
        )
        opened = await opener.wait() == 0
    except OSError:
        opened = False
    if not opened:
        raise DesktopError(
            f"No program is set to open {path}. Open it in a text editor, or use `saykey config set`."
        )
