"""Screen lock and suspend, from screen savers and logind."""

import asyncio
import contextlib
from collections.abc import Callable
from functools import partial

from saykey.desktop.interfaces import SessionEvent
from saykey.desktop.linux.freedesktop.bus import Bus, Remote
from saykey.desktop.linux.freedesktop.logind import Logind

SCREEN_SAVERS = tuple(
    Remote(f"org.{desktop}.ScreenSaver", f"/org/{desktop}/ScreenSaver", f"org.{desktop}.ScreenSaver")
    for desktop in ("freedesktop", "gnome", "xfce", "mate", "cinnamon")
)
# logind's Lock is only a request, and typing the password sends no Unlock. Unless a locker
# confirms it, it counts for this long: enough to end a recording and hold back its text.
UNCONFIRMED_LOCK_S = 30.0
FIRST_ANSWER_S = 1.0

REQUEST = "request"
HINT = "hint"


class BusSession:
    """The screen counts as locked while any source says so."""

    def __init__(self, session_bus: Bus, system_bus: Bus) -> None:
        self._session_bus = session_bus
        self._system_bus = system_bus
        self._on_event: Callable[[SessionEvent], None] = lambda event: None
        self._locked_by: set[str] = set()
        self._sleeping = False
        self._request_expiry: asyncio.TimerHandle | None = None

    async def watch(self, on_event: Callable[[SessionEvent], None]) -> None:
        self._on_event = on_event
        for saver in SCREEN_SAVERS:
            self._watch_saver(saver)
        Logind(self._system_bus, partial(self._set_locked, HINT), self._on_request, self._on_sleep).start()
        # A peer that hangs must not hold up the daemon's start. Its answer still counts when it comes.
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(FIRST_ANSWER_S):
                await self._session_bus.settled()
                await self._system_bus.settled()

    def close(self) -> None:
        self._on_event = lambda event: None
        self._on_request(False)

    def _watch_saver(self, saver: Remote) -> None:
        bus = self._session_bus
        set_active = partial(self._set_locked, saver.name)

        async def ask() -> None:
            set_active(*await bus.call(saver, "GetActive", returns="b"))

        def on_owner(owner: str | None) -> None:
            set_active(False)
            if owner:
                bus.spawn(ask())

        bus.subscribe(saver.name, saver.interface, "ActiveChanged", "b", lambda sent: set_active(*sent.body))
        bus.watch_name(saver.name, on_owner)

    def _on_request(self, lock: bool) -> None:
        if self._request_expiry:
            self._request_expiry.cancel()
        if lock:
            loop = asyncio.get_running_loop()
            self._request_expiry = loop.call_later(UNCONFIRMED_LOCK_S, self._set_locked, REQUEST, False)
        self._set_locked(REQUEST, lock)

    def _set_locked(self, source: str, locked: bool) -> None:
        before = self._locked_by
        after = before | {source} if locked else before - {source}
        # Once a locker has spoken, it is also the one to say when the lock ends.
        self._locked_by = after - {REQUEST} or after
        if bool(after) != bool(before):
            self._on_event(SessionEvent.LOCKED if after else SessionEvent.UNLOCKED)

    def _on_sleep(self, sleeping: bool) -> None:
        if sleeping != self._sleeping:
            self._sleeping = sleeping
            self._on_event(SessionEvent.SUSPENDING if sleeping else SessionEvent.RESUMED)
