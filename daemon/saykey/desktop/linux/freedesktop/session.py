"""Screen lock and suspend, from screen savers and logind."""

import asyncio
import contextlib
import os
from collections.abc import Callable
from functools import partial

from saykey.desktop.interfaces import SessionEvent
from saykey.desktop.linux.freedesktop.bus import Bus, Remote, Signal
from saykey.desktop.linux.freedesktop.objects import BusError
from saykey.events import within

LOGIND = "org.freedesktop.login1"
MANAGER = Remote(LOGIND, "/org/freedesktop/login1", f"{LOGIND}.Manager")
SESSION, USER = f"{LOGIND}.Session", f"{LOGIND}.User"
SCREEN_SAVERS = tuple(
    Remote(f"org.{desktop}.ScreenSaver", f"/org/{desktop}/ScreenSaver", f"org.{desktop}.ScreenSaver")
    for desktop in ("freedesktop", "gnome", "xfce", "mate", "cinnamon")
)
# logind's Lock is only a request, and typing the password sends no Unlock. Unless a locker
# confirms it, it counts for this long: enough to end a recording and hold back its text.
UNCONFIRMED_LOCK_S = 30.0
FIRST_ANSWER_S = 1.0

# The sources of a lock other than screen savers: logind's Lock signal, and its LockedHint.
REQUEST, HINT = "request", "hint"


class BusSession:
    """The screen counts as locked while any source says so."""

    def __init__(self, session_bus: Bus, system_bus: Bus) -> None:
        self._session_bus = session_bus
        self._system_bus = system_bus
        self._on_event: Callable[[SessionEvent], None] = lambda event: None
        self._locked_by: set[str] = set()
        self._sleeping = False
        # The path of the user's session in logind.
        self._session: str | None = None
        self._request_expiry: asyncio.TimerHandle | None = None

    async def watch(self, on_event: Callable[[SessionEvent], None]) -> None:
        self._on_event = on_event
        for saver in SCREEN_SAVERS:
            self._watch_saver(saver)
        self._watch_logind()
        # A peer that hangs must not hold up the daemon's start. Its answer still counts when it comes.
        await within(FIRST_ANSWER_S, asyncio.gather(self._session_bus.settled(), self._system_bus.settled()))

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
        # Once a locker has confirmed the request, only the locker says when the lock ends.
        self._locked_by = after - {REQUEST} or after
        if bool(after) != bool(before):
            self._on_event(SessionEvent.LOCKED if after else SessionEvent.UNLOCKED)

    def _on_sleep(self, sleeping: bool) -> None:
        if sleeping != self._sleeping:
            self._sleeping = sleeping
            self._on_event(SessionEvent.SUSPENDING if sleeping else SessionEvent.RESUMED)

    def _watch_logind(self) -> None:
        subscribe = self._system_bus.subscribe
        subscribe(LOGIND, MANAGER.interface, "PrepareForSleep", "b", lambda sent: self._on_sleep(*sent.body))
        subscribe(LOGIND, SESSION, "Lock", "", lambda sent: self._on_lock_signal(sent, True))
        subscribe(LOGIND, SESSION, "Unlock", "", lambda sent: self._on_lock_signal(sent, False))
        self._system_bus.watch_properties(LOGIND, SESSION, self._on_session_change)
        # A user service outlives logins, so which session is its own can change.
        self._system_bus.watch_properties(LOGIND, USER, self._refresh_soon)
        subscribe(LOGIND, MANAGER.interface, "SessionNew", "so", self._refresh_soon)
        subscribe(LOGIND, MANAGER.interface, "SessionRemoved", "so", self._refresh_soon)
        self._system_bus.watch_name(LOGIND, self._on_logind)

    def _on_logind(self, owner: str | None) -> None:
        if owner:
            self._refresh_soon()
        else:
            # The end of a lock or of sleep would now go unheard.
            self._set_locked(HINT, False)
            self._on_sleep(False)

    def _on_lock_signal(self, signal: Signal, lock: bool) -> None:
        if signal.path == self._session:
            self._on_request(lock)

    def _on_session_change(self, signal: Signal) -> None:
        _, changed, invalidated = signal.body
        if signal.path != self._session:
            return
        if "LockedHint" in changed:
            self._set_locked(HINT, changed["LockedHint"] == ("b", True))
        elif "LockedHint" in invalidated:
            self._refresh_soon()

    def _refresh_soon(self, _: Signal | None = None) -> None:
        self._system_bus.spawn(self._refresh())

    async def _refresh(self) -> None:
        self._session = path = await self._find_session()
        is_locked = path and await self._system_bus.get(Remote(LOGIND, path, SESSION), "LockedHint", "b")
        self._set_locked(HINT, bool(is_locked))

    async def _find_session(self) -> str | None:
        with contextlib.suppress(BusError):
            return await self._look_up("GetSessionByPID", "u", os.getpid())
        # A user service belongs to no session: it serves the one that has the user's display.
        with contextlib.suppress(BusError):
            user = await self._look_up("GetUser", "u", os.getuid())
            session_id, path = await self._system_bus.get(Remote(LOGIND, user, USER), "Display", "(so)")
            if session_id:
                return str(path)
        return None

    async def _look_up(self, method: str, signature: str, key: object) -> str:
        (path,) = await self._system_bus.call(MANAGER, method, signature, key, returns="o")
        return str(path)
