"""Hotkeys through the GlobalShortcuts portal."""

import asyncio
import logging
import time
from collections.abc import Callable, Mapping

from saykey.desktop.hotkeys import EventClock
from saykey.desktop.interfaces import DesktopError, HotkeySource, KeyAction, KeyEvent, Notifier
from saykey.desktop.linux.freedesktop.bus import Signal
from saykey.desktop.linux.freedesktop.keys import FALLBACK_HOTKEY, keysym_name, modifiers_of
from saykey.desktop.linux.portal.client import NAME, SHORTCUTS, Portal, Refused
from saykey.settings.hotkey import Hotkey

log = logging.getLogger(__name__)

REOPEN_PAUSE_S = 10.0
# No finger presses a key again this soon after releasing it.
BACKLOG_S = 0.025
MODIFIERS = {"ctrl": "CTRL", "alt": "ALT", "shift": "SHIFT", "super": "LOGO"}
REFUSED = "The desktop's dialog was closed. To see it again, run `saykey pause` and then `saykey resume`."
FAILED = "Run `saykey setup` to install the launcher by which the desktop knows Saykey."


class PortalShortcuts(HotkeySource):
    """All hotkeys share a session, and so one dialog. A session binds once, so a change opens a new one.

    The clock of the signals' timestamps is not specified. GNOME's is ours, KDE sends 0 and Hyprland sends
    whole seconds, so they are read only if `is_timed`.
    """

    def __init__(self, portal: Portal, notifier: Notifier | None, is_timed: bool) -> None:
        self._report: Callable[[KeyEvent], None] = lambda event: None
        self._triggers: dict[str, str] = {}
        self._held: set[str] = set()
        self._clock = EventClock() if is_timed else None
        self._opened_at, self._released_at = time.monotonic(), -BACKLOG_S
        self._portal = portal
        self._notifier = notifier
        self._binding: asyncio.Task[None] | None = None
        self._needs_portal = False
        self._reopened_at = -REOPEN_PAUSE_S
        self._session: str | None = None
        portal.bus.subscribe(NAME, SHORTCUTS.interface, "Activated", "osta{sv}", self._on_activated)
        portal.bus.subscribe(NAME, SHORTCUTS.interface, "Deactivated", "osta{sv}", self._on_deactivated)
        portal.bus.watch_name(NAME, self._on_portal)

    def listen(self, hotkeys: Mapping[str, Hotkey], on_event: Callable[[KeyEvent], None]) -> None:
        self._report = on_event
        triggers = {name: _trigger_of(name, hotkey) for name, hotkey in hotkeys.items()}
        if triggers != self._triggers:
            self._triggers = triggers
            self._rebind()

    def close(self) -> None:
        self._held.clear()
        self.listen({}, lambda event: None)

    async def end_session(self) -> None:
        self.close()
        if self._binding:
            await asyncio.wait([self._binding])

    def _id_of(self, name: str) -> str:
        # Desktops remember the keys chosen for an id, and would ignore a new hotkey under the old one.
        return f"{name}-{self._triggers[name]}".lower().replace("+", "-")

    def _read(self, signal: Signal) -> tuple[str, float]:
        """The name of its hotkey, or "" if it is none of ours, and its time."""
        names = (name for name in self._triggers if signal.body[:2] == (self._session, self._id_of(name)))
        return next(names, ""), self._clock.time_of(signal.body[2]) if self._clock else time.monotonic()

    def _on_activated(self, signal: Signal) -> None:
        name, when = self._read(signal)
        if not self._clock and when - self._released_at < BACKLOG_S:
            # It waited in a queue for who knows how long, and must not pass for a double tap.
            when = self._opened_at
        # Some desktops activate a shortcut again for each repeat of its key.
        if name and name not in self._held:
            self._held.add(name)
            self._report(KeyEvent(KeyAction.PRESSED, when, name))

    def _on_deactivated(self, signal: Signal) -> None:
        self._release(*self._read(signal))
        self._released_at = time.monotonic()

    def _release(self, name: str, when: float) -> None:
        if name in self._held:
            self._held.remove(name)
            self._report(KeyEvent(KeyAction.RELEASED, when, name))

    def _on_portal(self, owner: str | None) -> None:
        if owner and self._needs_portal:
            self._rebind()

    def _rebind(self) -> None:
        self._needs_portal = False
        if self._binding:
            self._binding.cancel()
        self._binding = asyncio.create_task(self._keep_bound())

    def _on_closed(self) -> None:
        self._forget_session()
        # A desktop that ends every session at once must not be asked again and again.
        if self._portal.bus.owner(NAME) and time.monotonic() > self._reopened_at + REOPEN_PAUSE_S:
            self._reopened_at = time.monotonic()
            self._rebind()
        else:
            self._needs_portal = True
            if self._portal.bus.owner(NAME):
                self._tell("The desktop keeps ending its shortcut. Pause and resume Saykey to ask again.")

    def _forget_session(self) -> None:
        self._session = None
        for name in list(self._held):
            self._release(name, time.monotonic())

    async def _keep_bound(self) -> None:
        if session := self._session:
            self._forget_session()
            await asyncio.shield(self._portal.close_session(session))
        if not self._triggers:
            return
        try:
            await self._bind()
        except Refused:
            self._tell(REFUSED)
        except DesktopError as error:
            log.info("No hotkey through the portal: %s", error)
            self._needs_portal = True
            # A desktop that never had the portal is no news.
            if await self._portal.version(SHORTCUTS):
                self._tell(f"{error} {FAILED}")

    def _tell(self, problem: str) -> None:
        if self._notifier:
            self._notifier.notify("Saykey has no hotkey", problem)

    async def _bind(self) -> None:
        self._session = session = await self._portal.open_session(SHORTCUTS, self._on_closed)
        shortcuts = [
            (self._id_of(name), {"description": ("s", name.title()), "preferred_trigger": ("s", trigger)})
            for name, trigger in self._triggers.items()
        ]
        results = await self._portal.request(
            SHORTCUTS, "BindShortcuts", "oa(sa{sv})s", session, shortcuts, ""
        )
        if not results.get("shortcuts"):
            raise Refused("No shortcut was bound.")
        for name, details in results["shortcuts"]:
            log.info("shortcut %s: %s", name, details.get("trigger_description", ("s", "no keys yet"))[1])


def _trigger_of(name: str, hotkey: Hotkey) -> str:
    if hotkey.is_bare_modifier:
        hotkey = Hotkey(FALLBACK_HOTKEY.key, () if name == "dictate" else ("shift",))
    return "+".join((*(MODIFIERS[each] for each in modifiers_of(hotkey)), keysym_name(hotkey.key)))
