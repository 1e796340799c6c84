"""Hotkeys through the GlobalShortcuts portal."""

import asyncio
import logging
import time
from contextlib import suppress
from typing import Any

from saykey.checks import Check
from saykey.desktop.findings import Findings
from saykey.desktop.hotkeys import EventClock
from saykey.desktop.interfaces import DesktopError, KeyAction, KeyEvent, Notifier
from saykey.desktop.linux.display import is_desktop
from saykey.desktop.linux.freedesktop.bus import Signal
from saykey.desktop.linux.freedesktop.objects import BusError
from saykey.desktop.linux.portal.client import NAME, RESTART, SHORTCUTS, Portal, Refused
from saykey.desktop.linux.portal.remote_keyboard import RemoteKeyboard
from saykey.desktop.linux.portal.repeats import Repeats
from saykey.desktop.linux.shortcuts import IN_FLIGHT_S, Shortcuts, trigger_of
from saykey.settings.hotkey import Hotkey, parse_hotkey
from saykey.settings.problems import BadValue

log = logging.getLogger(__name__)

REOPEN_PAUSE_S = 10.0
ASK_AGAIN = "To be asked again, run `saykey pause` and then `saykey resume`."
CHOOSE = "Choose some in the desktop's settings, under Saykey."
FAILED = "Run `saykey setup` to install the launcher by which the desktop knows Saykey."


class PortalShortcuts(Shortcuts):
    """All hotkeys share a session, and so one dialog. A session binds once, so a change opens a new one.

    The clock of the signals' timestamps is not specified. GNOME's is ours, KDE sends 0 and Hyprland sends
    whole seconds, so they are read only on GNOME.
    """

    def __init__(
        self,
        portal: Portal,
        findings: Findings,
        notifier: Notifier | None,
        keyboard: RemoteKeyboard | None,
    ) -> None:
        super().__init__(findings, notifier, keyboard)
        self._portal = portal
        self._clock = EventClock() if is_desktop("GNOME") else None
        self._repeats = Repeats(portal.bus, self._on_repeats_ended) if self._clock else None
        self._out_of_sight: set[str] = set()
        # What each hotkey's last press was taken for, which holds for its repeats and its release.
        self._meant: dict[str, str] = {}
        self._needs_portal = False
        self._reopened_at = -REOPEN_PAUSE_S
        self._session: str | None = None
        portal.bus.subscribe(NAME, SHORTCUTS.interface, "Activated", "osta{sv}", self._on_activated)
        portal.bus.subscribe(NAME, SHORTCUTS.interface, "Deactivated", "osta{sv}", self._on_deactivated)
        portal.bus.subscribe(NAME, SHORTCUTS.interface, "ShortcutsChanged", "oa(sa{sv})", self._on_changed)
        portal.bus.watch_name(NAME, self._on_portal)

    def _read(self, signal: Signal) -> tuple[str, float | None]:
        """The name of its hotkey, or "" if it is none of ours, and its time."""
        session, shortcut_id, stamp, _ = signal.body
        name = self._name_of(shortcut_id) if session == self._session else ""
        return name, self._clock.time_of(stamp) if self._clock else None

    def _on_activated(self, signal: Signal) -> None:
        reported, when = self._read(signal)
        name = self._meant.get(reported, reported)
        if name not in self._held or name in self._out_of_sight:
            name = self._without_own_shift(reported, when or time.monotonic())
            self._meant = {each: meant for each, meant in self._meant.items() if meant != name}
            self._meant[reported] = name
        if name in self._out_of_sight:
            self._out_of_sight.remove(name)
            self._held.pop(name, None)
        if name and self._repeats:
            self._repeats.note(name, is_repeat=name in self._held)
        self._press(name, when)

    def _on_deactivated(self, signal: Signal) -> None:
        reported, when = self._read(signal)
        self._release(self._meant.get(reported, reported), when)

    def _on_repeats_ended(self, name: str, last_at: float | None) -> None:
        if name not in self._held:
            return
        if last_at and not self._has_sent_keys_since(last_at - IN_FLIGHT_S):
            self._release(name, last_at)
        else:
            # The release may be still to come: Saykey's keys end the repeats too, and some keys have none.
            self._out_of_sight.add(name)
            self._report(KeyEvent(KeyAction.LOST_SIGHT, time.monotonic(), name))

    def _on_changed(self, signal: Signal) -> None:
        if signal.body[0] == self._session:
            self._note(signal.body[1])

    def _on_portal(self, owner: str | None) -> None:
        if owner and self._needs_portal:
            self._rebind()

    def _on_closed(self) -> None:
        self._session = None
        self._release_all()
        # A desktop that ends every session at once must not be asked again and again.
        if self._portal.bus.owner(NAME) and time.monotonic() > self._reopened_at + REOPEN_PAUSE_S:
            self._reopened_at = time.monotonic()
            self._rebind()
        else:
            self._needs_portal = True
            if self._portal.bus.owner(NAME):
                self._note_failure("The desktop keeps ending Saykey's shortcut.", ASK_AGAIN)
            else:
                self._note_stopped("The desktop portal has stopped.", RESTART)

    async def _bind(self) -> None:
        self._needs_portal = False
        if session := self._session:
            self._session = None
            await asyncio.shield(self._portal.close_session(session))
        if not self._wanted:
            return
        try:
            self._note(await self._open_session())
        except Refused:
            self._note_failure("The desktop's dialog for the shortcut was closed.", ASK_AGAIN)
        except DesktopError as error:
            log.info("No hotkey through the portal: %s", error)
            self._needs_portal = True
            # On a desktop that never had the portal, this is not worth a notice.
            if await self._portal.version(SHORTCUTS):
                self._note_failure(str(error), FAILED)
            else:
                self._findings.note_keys({})

    async def _open_session(self) -> list[Any]:
        """Returns the shortcuts as the desktop has them."""
        portal = self._portal
        self._session = session = await portal.open_session(SHORTCUTS, self._on_closed)
        # KDE arms the shortcuts that it remembers with the session, and opens a window if they are bound.
        if is_desktop("KDE") and (remembered := await self._remembered(session)):
            return remembered
        shortcuts = [
            (
                self._id_of(name),
                {"description": ("s", name.title()), "preferred_trigger": ("s", trigger_of(keys))},
            )
            for name, keys in self._wanted.items()
        ]
        if self._notifier:
            self._findings.note(
                Check("hotkey", "warning", "The desktop is asking about it.", "Answer its dialog.")
            )
        results = await portal.request(SHORTCUTS, "BindShortcuts", "oa(sa{sv})s", session, shortcuts, "")
        if not (bound := results.get("shortcuts")):
            raise Refused("No shortcut was bound.")
        if not self._keys_in(bound) and self._notifier and (await portal.version(SHORTCUTS) or 0) >= 2:
            # Plasma shows its dialog only once by itself.
            await portal.bus.call(SHORTCUTS, "ConfigureShortcuts", "osa{sv}", session, "", {})
        return list(bound)

    async def _remembered(self, session: str) -> list[Any]:
        """The desktop's stored shortcuts, if they are exactly the wanted ones and some have keys."""
        with suppress(BusError):
            results = await self._portal.request(SHORTCUTS, "ListShortcuts", "o", session)
            known = results.get("shortcuts", [])
            if {each for each, _ in known} == set(map(self._id_of, self._wanted)) and self._keys_in(known):
                return list(known)
        return []

    def _note(self, shortcuts: list[Any]) -> None:
        # Where a config file binds the keys, the portal knows of none.
        if self._notifier:
            self._note_bound(self._keys_in(shortcuts), "the GlobalShortcuts portal", CHOOSE)

    def _keys_in(self, shortcuts: list[Any]) -> dict[str, Hotkey]:
        described = ((self._name_of(each), about.get("trigger_description")) for each, about in shortcuts)
        return {name: _hotkey_in(str(keys[1])) for name, keys in described if name and keys and keys[1]}


def _hotkey_in(description: str) -> Hotkey:
    """Parses a description that is meant for people: "Press <Shift>F9", "Strg+F9, Meta+H"."""
    for word in description.replace(", ", " ").replace("<Primary>", "<Control>").split():
        with suppress(BadValue):
            if (hotkey := parse_hotkey(word)).modifiers or len(hotkey.key) > 1:
                return hotkey
    return Hotkey(description)
