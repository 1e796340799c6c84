"""The focused field. Each read has a connection of its own, so applications do no work in between."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from saykey.desktop.interfaces import FIELD_TIMEOUT_S, Field, Fields, Window
from saykey.desktop.linux.atspi.launcher import accessibility_bus
from saykey.desktop.linux.freedesktop.bus import Bus
from saykey.desktop.linux.freedesktop.objects import BusError
from saykey.events import log_bug, within

# A browser that is asked for the first time needs a moment to build its tree.
RETRY_DELAYS_S = (0.02, 0.08, 0.15, 0.25)


class AtspiFields(Fields):
    def __init__(self, session: Bus, on_enabled: Callable[[bool], None]) -> None:
        self._session = session
        self._on_enabled = on_enabled
        self._is_enabled = False

    def set_enabled(self, enabled: bool) -> None:
        self._is_enabled = enabled
        self._on_enabled(enabled)

    async def read(self, window: Window | None) -> Field | None:
        if not (self._is_enabled and window and window.pid):
            return None
        try:
            return await within(FIELD_TIMEOUT_S, self._read(window.pid))
        except BusError:
            return None
        except Exception as error:
            log_bug(error)
            return None

    async def _read(self, pid: int) -> Field | None:
        bus = await accessibility_bus(self._session)
        try:
            return await _read_on(bus, pid)
        finally:
            await bus.close()


async def _read_on(bus: Bus, pid: int) -> Field | None:
    from saykey.desktop.linux.atspi import search, text
    from saykey.desktop.linux.atspi.node import State, ask_for_event

    if not (candidates := await search.applications_of(bus, pid)):
        return None
    for delay in (0, *RETRY_DELAYS_S):
        await asyncio.sleep(delay)
        if (frame := await search.active_frame(candidates)) is None:
            # Chromium calls no window active until someone has listened.
            await ask_for_event(bus, "window:activate")
            continue
        # This call makes Chromium build the tree for its pages.
        await frame.call("Accessible.GetAttributes", "a{ss}")
        with suppress(text.NotReady):
            if node := await search.focused_in(frame):
                field = await text.read_field(node)
                # A window that was left meanwhile keeps its focused field. It may be back, as after wl-copy.
                if State.ACTIVE in await frame.states():
                    return field
    return None
