"""Hotkeys through the GlobalShortcuts portal."""

import asyncio
import logging
import time
from collections.abc import Callable

from saykey.desktop.interfaces import DesktopError, KeyEvent, Notifier
from saykey.desktop.linux.freedesktop.bus import Signal
from saykey.desktop.linux.freedesktop.keys import FALLBACK_HOTKEY, keysym_name, modifiers_of
from saykey.desktop.linux.portal.client import NAME, SHORTCUTS, Portal, Refused
from saykey.settings.hotkey import Hotkey

log = logging.getLogger(__name__)

REOPEN_PAUSE_S = 10.0
MODIFIERS = {"ctrl": "CTRL", "alt": "ALT", "shift": "SHIFT", "super": "LOGO"}
REFUSED = "The desktop's dialog was closed. To see it again, run `saykey pause` and then `saykey resume`."
FAILED = "Run `saykey setup` to install the launcher by which the desktop knows Saykey."


class PortalHotkey:
    sees_other_input = False

    def __init__(self, description: str, fallback: Hotkey, on_change: Callable[[], None]) -> None:
        self.description = description
        self.trigger: str | None = None
        self._fallback = fallback
        self._on_change = on_change
        self._report: Callable[[KeyEvent], None] = lambda event: None
        self._held = False

    @property
    def id(self) -> str:
        # Desktops remember the keys chosen for an id, and would ignore a new hotkey under the old one.
        return f"{self.description}-{self.trigger}".lower().replace("+", "-")

    def listen(self, hotkey: Hotkey, on_event: Callable[[KeyEvent], None]) -> None:
        self._report = on_event
        hotkey = self._fallback if hotkey.is_bare_modifier else hotkey
        self._set_trigger(
            "+".join((*(MODIFIERS[name] for name in modifiers_of(hotkey)), keysym_name(hotkey.key)))
        )

    def set_recording(self, recording: bool) -> None:
        """The portal never shows Escape."""

    def close(self) -> None:
        self._held = False
        self._set_trigger(None)

    def set_held(self, held: bool) -> None:
        # Some desktops activate a shortcut again for each repeat of its key.
        if held != self._held:
            self._held = held
            self._report(KeyEvent.PRESSED if held else KeyEvent.RELEASED)

    def _set_trigger(self, trigger: str | None) -> None:
        if trigger != self.trigger:
            self.trigger = trigger
            self._on_change()


class PortalShortcuts:
    """Both hotkeys share a session, and so one dialog. A session binds once, so a change opens a new one."""

    def __init__(self, portal: Portal, notifier: Notifier | None) -> None:
        self.hotkeys = PortalHotkey("Dictate", FALLBACK_HOTKEY, self._rebind)
        self.translate_hotkeys = PortalHotkey(
            "Translate", Hotkey(FALLBACK_HOTKEY.key, ("shift",)), self._rebind
        )
        self._portal = portal
        self._notifier = notifier
        self._binding: asyncio.Task[None] | None = None
        self._needs_portal = False
        self._reopened_at = -REOPEN_PAUSE_S
        self._session: str | None = None
        for member, held in (("Activated", True), ("Deactivated", False)):
            portal.bus.subscribe(NAME, SHORTCUTS.interface, member, "osta{sv}", self._reporter(held))
        portal.bus.watch_name(NAME, self._on_portal)

    async def close(self) -> None:
        self.hotkeys.close()
        self.translate_hotkeys.close()
        if self._binding:
            await asyncio.wait([self._binding])

    def _wanted(self) -> list[PortalHotkey]:
        return [source for source in (self.hotkeys, self.translate_hotkeys) if source.trigger]

    def _reporter(self, held: bool) -> Callable[[Signal], None]:
        def on_signal(signal: Signal) -> None:
            for source in self._wanted():
                if signal.body[:2] == (self._session, source.id):
                    source.set_held(held)

        return on_signal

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
        for source in self._wanted():
            source.set_held(False)

    async def _keep_bound(self) -> None:
        if session := self._session:
            self._forget_session()
            await asyncio.shield(self._portal.close_session(session))
        if not self._wanted():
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
            (
                source.id,
                {"description": ("s", source.description), "preferred_trigger": ("s", source.trigger)},
            )
            for source in self._wanted()
        ]
        results = await self._portal.request(
            SHORTCUTS, "BindShortcuts", "oa(sa{sv})s", session, shortcuts, ""
        )
        if not results.get("shortcuts"):
            raise Refused("No shortcut was bound.")
        for name, details in results["shortcuts"]:
            log.info("shortcut %s: %s", name, details.get("trigger_description", ("s", "no keys yet"))[1])
