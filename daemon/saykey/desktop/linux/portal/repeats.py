"""Notices a release that GNOME never reports, as when Shift is down at that moment.

While the key is down, each of its repeats activates the shortcut again. They stop when any key moves.
"""

import asyncio
import math
from collections.abc import Callable
from contextlib import suppress

from saykey import child
from saykey.desktop.linux.freedesktop.bus import Bus
from saykey.desktop.linux.freedesktop.gnome_shell import wait_for_shell

SETTINGS = "org.gnome.desktop.peripherals.keyboard"
# How late a repeat may be.
SLACK_S = 0.4


class Repeats:
    """`on_ended` gets the hotkey's name and the time of its last repeat, or None if it had none."""

    def __init__(self, bus: Bus, on_ended: Callable[[str, float | None], None]) -> None:
        self._bus = bus
        self._on_ended = on_ended
        self._last_at: float | None = None
        # Between the last two activations.
        self._gap_s = math.inf
        self._watch: asyncio.Task[None] | None = None

    def note(self, name: str, is_repeat: bool) -> None:
        now = asyncio.get_running_loop().time()
        self._gap_s = now - self._last_at if self._last_at else math.inf
        self._last_at = now if is_repeat else None
        if not is_repeat or self._watch is None or self._watch.done():
            if self._watch:
                self._watch.cancel()
            self._watch = self._bus.spawn(self._wait_for_end(name))

    async def _wait_for_end(self, name: str) -> None:
        await asyncio.sleep(SLACK_S)
        if not (pace := await _read_pace()):
            return
        delay_s, interval_s = pace
        await asyncio.sleep(delay_s)
        while True:
            seen = self._last_at
            # After a gap it may have been a new press, whose repeats have yet to begin.
            may_be_press = seen is not None and self._gap_s > 1.5 * interval_s
            await asyncio.sleep((delay_s if may_be_press else interval_s) + SLACK_S / 2)
            if seen == self._last_at:
                # A busy Shell sends its repeats late, and they have the portal still to pass.
                await wait_for_shell(self._bus)
                await asyncio.sleep(SLACK_S / 2)
            if seen == self._last_at:
                self._on_ended(name, seen)
                return


async def _read_pace() -> tuple[float, float] | None:
    """The seconds before the first repeat and between the others, unless keys do not repeat."""
    with suppress(OSError, KeyError, ValueError):
        listing = (await child.run_async("gsettings", "list-recursively", SETTINGS)).output.decode()
        values = {words[1]: words[-1] for words in map(str.split, listing.splitlines())}
        if values["repeat"] == "true":
            return int(values["delay"]) / 1000, int(values["repeat-interval"]) / 1000
    return None
