"""Hotkeys through KDE's own shortcut service.

Its portal opens System Settings for every new shortcut, and before Plasma 6 binds none.
"""

import asyncio
import time
from contextlib import AbstractAsyncContextManager, suppress
from typing import NamedTuple

from saykey import APP_ID
from saykey.desktop.findings import Findings
from saykey.desktop.interfaces import KeyAction, KeyEvent, Notifier
from saykey.desktop.linux.crash_restore import CrashRestore, noted_changes
from saykey.desktop.linux.enter_grab import EnterGrab
from saykey.desktop.linux.freedesktop.bus import Bus, Remote, Signal
from saykey.desktop.linux.freedesktop.objects import BusError
from saykey.desktop.linux.kde.keys import hotkey_of, number_of
from saykey.desktop.linux.portal.remote_keyboard import RemoteKeyboard
from saykey.desktop.linux.shortcuts import BACKLOG_S, IN_FLIGHT_S, Shortcuts
from saykey.settings.hotkey import Hotkey

ACCEL = Remote("org.kde.kglobalaccel", "/kglobalaccel", "org.kde.KGlobalAccel")
COMPONENT = "org.kde.kglobalaccel.Component"
# Without the second flag, the keys that KDE has stored win.
ACTIVE, NOT_STORED = 2, 4
# KDE never saves a shortcut whose name begins so.
UNSAVED = "_k_session:"
ENTERS = {
    f"{UNSAVED}{Hotkey(key, held)}": Hotkey(key, held)
    for key in ("enter", "keypad_enter")
    for held in ((), ("shift",), ("ctrl",))
}
# Two presses this close are two taps. By default, a key that stays down repeats only after 0.6 s.
TAPS_S = 0.4
FIX = "Another program may have its keys. Choose others in System Settings > Keyboard > Shortcuts > Saykey."


class _Press(NamedTuple):
    name: str
    began: float
    is_out_of_sight: bool


class KdeShortcuts(Shortcuts):
    """The shortcuts have the same ids as through the portal, so keys that the user chose there still hold."""

    def __init__(
        self, bus: Bus, findings: Findings, notifier: Notifier | None, keyboard: RemoteKeyboard | None
    ) -> None:
        super().__init__(findings, notifier, keyboard)
        self._bus = bus
        self._bound: dict[str, Hotkey] = {}
        self._active_ids: set[str] = set()
        self._enter = EnterGrab(self._set_temporary_shortcuts)
        self._temporary_ids: list[str] = []
        self._last_press = _Press("", 0.0, is_out_of_sight=False)
        self._crash_restore = CrashRestore(__name__)
        bus.subscribe(ACCEL.name, COMPONENT, "globalShortcutPressed", "ssx", self._on_pressed, APP_ID)
        bus.subscribe(ACCEL.name, COMPONENT, "globalShortcutReleased", "ssx", self._on_released, APP_ID)
        bus.subscribe(ACCEL.name, ACCEL.interface, "yourShortcutsChanged", "asa(ai)", self._on_changed)
        bus.watch_name(ACCEL.name, self._on_service)

    def hold_back_enter(self, holding: bool) -> None:
        # Until there is consent, an Enter could not be passed on, and may be meant for that dialog.
        self._enter.want(holding and self._keyboard is not None and self._keyboard.is_open)

    def passing_enter(self) -> AbstractAsyncContextManager[None]:
        return self._enter.passing()

    async def end(self) -> None:
        await self._enter.close()
        await super().end()
        self._crash_restore.dismiss()

    async def _bind(self) -> None:
        try:
            if not self._wanted:
                for shortcut_id in list(self._active_ids):
                    await self._bus.call(ACCEL, "setInactive", "as", _action(shortcut_id), timeout=2)
                    self._active_ids.discard(shortcut_id)
                return
            (stored,) = await self._bus.call(
                ACCEL, "allActionsForComponent", "as", _action(""), returns="aas"
            )
            # An old one would keep its keys from a new one.
            await _unregister(self._bus, [each[1] for each in stored if not self._is_in_use(each[1])])
            bound: dict[str, Hotkey] = {}
            for name, hotkey in self._wanted.items():
                self._active_ids.add(self._id_of(name))
                keys = await self._register(self._id_of(name), name.title(), hotkey, ACTIVE)
                bound |= {name: keys} if keys else {}
            self._note(bound)
        except BusError as error:
            if self._wanted:
                self._note_failure(
                    str(error), "Log in again, or run `saykey config set desktop.hotkeys portal`."
                )

    def _on_service(self, owner: str | None) -> None:
        if owner:
            self._rebind()
        else:
            self._release_all()
            self._note_stopped("KDE's shortcut service has stopped.", "Log in again.")

    def _is_in_use(self, shortcut_id: str) -> bool:
        return bool(self._name_of(shortcut_id)) or shortcut_id in self._temporary_ids

    async def _register(self, shortcut_id: str, label: str, hotkey: Hotkey, flags: int) -> Hotkey | None:
        """Returns the keys that KDE gave the shortcut, if any."""
        action = _action(shortcut_id, label)
        await self._bus.call(ACCEL, "doRegister", "as", action)
        (numbers,) = await self._bus.call(
            ACCEL, "setShortcut", "asaiu", action, [number_of(hotkey)], flags, returns="ai"
        )
        return next(map(hotkey_of, filter(None, numbers)), None)

    def _note(self, bound: dict[str, Hotkey]) -> None:
        self._bound = bound
        self._note_bound(bound, "KDE's shortcuts", FIX)

    async def _set_temporary_shortcuts(self, are_set: bool) -> None:
        """Enter, and each hotkey plus Shift, which is what KDE sees if it is pressed during a paste."""
        if not are_set:
            await _unregister(self._bus, self._temporary_ids)
            self._temporary_ids = []
            self._crash_restore.note(ids=[])
            return
        shortcuts = ENTERS | {
            UNSAVED + self._id_of(name): Hotkey(hotkey.key, (*hotkey.modifiers, "shift"))
            for name, hotkey in self._bound.items()
            if name in self._wanted and "shift" not in hotkey.modifiers
        }
        self._temporary_ids = list(shortcuts)
        self._crash_restore.note(ids=self._temporary_ids)
        for shortcut_id, hotkey in shortcuts.items():
            await self._register(shortcut_id, "While text is on its way", hotkey, ACTIVE | NOT_STORED)

    def _on_changed(self, signal: Signal) -> None:
        (component, shortcut_id, *_), sequences = signal.body
        if component == APP_ID and (name := self._name_of(shortcut_id)):
            bound = {each: keys for each, keys in self._bound.items() if each != name}
            numbers = [chords[0] for (chords,) in sequences if chords and chords[0]]
            self._note(bound | ({name: hotkey_of(numbers[0])} if numbers else {}))

    def _on_pressed(self, signal: Signal) -> None:
        if chord := ENTERS.get(signal.body[1]):
            self._report(KeyEvent(KeyAction.ENTER, time.monotonic(), chord=Hotkey("enter", chord.modifiers)))
            return
        name = self._without_own_shift(self._name_of(signal.body[1].removeprefix(UNSAVED)), time.monotonic())
        is_new = name not in self._held
        if is_new and self._last_press.is_out_of_sight and self._is_second_tap(name, time.monotonic()):
            # To go down again, it must have come up.
            self._report(KeyEvent(KeyAction.RELEASED, self._released_at, name))
        self._press(name)

    def _on_released(self, signal: Signal) -> None:
        """KDE sends it as any key comes up, Saykey's own included, and then sends no other."""
        for name, began in list(self._held.items()):
            # Keys that were sent before a first tap ended are through by the second.
            since = self._released_at if self._is_second_tap(name, began) else began - IN_FLIGHT_S
            is_own = time.monotonic() - began < IN_FLIGHT_S and self._has_sent_keys_since(since)
            self._release(name, action=KeyAction.LOST_SIGHT if is_own else KeyAction.RELEASED)
            self._last_press = _Press(name, began, is_own)

    def _is_second_tap(self, name: str, pressed_at: float) -> bool:
        has_queued = pressed_at - self._released_at < BACKLOG_S
        return (
            name == self._last_press.name and pressed_at - self._last_press.began < TAPS_S and not has_queued
        )


def _action(shortcut_id: str, label: str = "") -> list[str]:
    return [APP_ID, shortcut_id, "Saykey", label]


async def _unregister(bus: Bus, ids: list[str]) -> None:
    for shortcut_id in ids:
        await bus.call(ACCEL, "unregister", "ss", APP_ID, shortcut_id, returns="b")


async def _restore() -> None:
    """Removes the temporary shortcuts of a daemon that was killed."""
    with suppress(BusError):
        await _unregister(Bus("session"), noted_changes()["ids"])


if __name__ == "__main__":
    asyncio.run(_restore())
