"""Notifications, through osascript: the system's own interface serves only application bundles."""

import asyncio
from contextlib import suppress

from saykey import child

# The texts are arguments, never part of the script.
_SCRIPT = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run"
LONGEST_TEXT = 1000
MOST_AT_ONCE = 8


class MacNotifier:
    def __init__(self) -> None:
        self._showing: set[asyncio.Task[None]] = set()

    def notify(self, summary: str, body: str = "") -> None:
        if len(self._showing) < MOST_AT_ONCE:
            task = asyncio.create_task(show(summary[:LONGEST_TEXT], body[:LONGEST_TEXT]))
            self._showing.add(task)
            task.add_done_callback(self._showing.discard)


async def show(summary: str, body: str) -> None:
    with suppress(OSError, ValueError):
        await child.run_async("/usr/bin/osascript", "-e", _SCRIPT, "--", summary, body, timeout_s=30)
