"""What logind says about the user's session and about sleep."""

import contextlib
import os
from collections.abc import Callable
from dataclasses import dataclass

from saykey.desktop.linux.freedesktop.bus import Bus, Remote, Signal
from saykey.desktop.linux.freedesktop.objects import PROPERTIES, BusError

NAME = "org.freedesktop.login1"
MANAGER = Remote(NAME, "/org/freedesktop/login1", f"{NAME}.Manager")
SESSION = f"{NAME}.Session"
USER = f"{NAME}.User"


@dataclass
class Logind:
    bus: Bus
    # The screen locker's own word that the screen is locked or not.
    on_locked_hint: Callable[[bool], None]
    # Someone asked for a lock or an unlock, and there may be no locker to obey.
    on_lock_request: Callable[[bool], None]
    on_sleep: Callable[[bool], None]
    _session: str | None = None

    def start(self) -> None:
        subscribe = self.bus.subscribe
        subscribe(NAME, MANAGER.interface, "PrepareForSleep", "b", lambda sent: self.on_sleep(sent.body[0]))
        subscribe(NAME, SESSION, "Lock", "", lambda sent: self._on_request(sent, True))
        subscribe(NAME, SESSION, "Unlock", "", lambda sent: self._on_request(sent, False))
        subscribe(NAME, PROPERTIES, "PropertiesChanged", "sa{sv}as", self._on_session_change, SESSION)
        # A user service outlives logins, so which session is its own can change.
        subscribe(NAME, PROPERTIES, "PropertiesChanged", "sa{sv}as", self._refresh_soon, USER)
        subscribe(NAME, MANAGER.interface, "SessionNew", "so", self._refresh_soon)
        subscribe(NAME, MANAGER.interface, "SessionRemoved", "so", self._refresh_soon)
        self.bus.watch_name(NAME, self._on_owner)

    def _on_owner(self, owner: str | None) -> None:
        if owner:
            self._refresh_soon()
        else:
            # The end of a lock or of sleep would now go unheard.
            self.on_locked_hint(False)
            self.on_sleep(False)

    def _on_request(self, signal: Signal, lock: bool) -> None:
        if signal.path == self._session:
            self.on_lock_request(lock)

    def _on_session_change(self, signal: Signal) -> None:
        _, changed, invalidated = signal.body
        if signal.path != self._session:
            return
        if "LockedHint" in changed:
            self.on_locked_hint(changed["LockedHint"] == ("b", True))
        elif "LockedHint" in invalidated:
            self._refresh_soon()

    def _refresh_soon(self, _: Signal | None = None) -> None:
        self.bus.spawn(self._refresh())

    async def _refresh(self) -> None:
        self._session = await self._find_session()
        if self._session is None:
            self.on_locked_hint(False)
        else:
            self.on_locked_hint(await self.bus.get(Remote(NAME, self._session, SESSION), "LockedHint", "b"))

    async def _find_session(self) -> str | None:
        with contextlib.suppress(BusError):
            return await self._look_up("GetSessionByPID", "u", os.getpid())
        # A user service belongs to no session: it serves the one that has the user's display.
        with contextlib.suppress(BusError):
            user = await self._look_up("GetUser", "u", os.getuid())
            session_id, path = await self.bus.get(Remote(NAME, user, USER), "Display", "(so)")
            if session_id:
                return str(path)
        return None

    async def _look_up(self, method: str, signature: str, key: object) -> str:
        (path,) = await self.bus.call(MANAGER, method, signature, key, returns="o")
        return str(path)
