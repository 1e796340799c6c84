"""Hotkeys as shortcuts of a desktop, which matches the keys itself and shows Saykey no others."""

import asyncio
import time
from collections.abc import Callable, Mapping
from itertools import chain

from saykey.checks import Check
from saykey.desktop.findings import Findings
from saykey.desktop.interfaces import DesktopError, HotkeySource, KeyAction, KeyEvent, Notifier
from saykey.desktop.linux.keys import FALLBACK_HOTKEY, keysym_name, modifiers_of
from saykey.desktop.linux.portal.remote_keyboard import RemoteKeyboard
from saykey.settings.hotkey import BUTTONS, FN, Hotkey

# No finger presses a key again this soon after releasing it.
BACKLOG_S = 0.025
MODIFIERS = {"ctrl": "CTRL", "alt": "ALT", "shift": "SHIFT", "super": "LOGO"}
SPARE_HOTKEYS = tuple(Hotkey(f"f{number}") for number in (8, 7, 6, 4, 3))
# Saykey's Shift+Insert may still be on its way this long after the portal has taken it.
IN_FLIGHT_S = 0.3
# How long after Saykey's Shift a key may still come with it.
SHIFT_S = 0.1


class Shortcuts(HotkeySource):
    """A subclass binds `_wanted`, notes the outcome, and passes on the desktop's presses and releases."""

    def __init__(
        self, findings: Findings, notifier: Notifier | None, keyboard: RemoteKeyboard | None
    ) -> None:
        self._findings = findings
        self._notifier = notifier
        self._keyboard = keyboard
        self._report: Callable[[KeyEvent], None] = lambda event: None
        self._wanted: dict[str, Hotkey] = {}
        # When each hold began.
        self._held: dict[str, float] = {}
        self._opened_at, self._released_at = time.monotonic(), -BACKLOG_S
        self._binding: asyncio.Task[None] | None = None

    def listen(self, hotkeys: Mapping[str, Hotkey], on_event: Callable[[KeyEvent], None]) -> None:
        self._report = on_event
        if (wanted := _bindable(hotkeys)) != self._wanted:
            self._wanted = wanted
            if wanted:
                self._findings.note_keys(wanted if self._notifier else {})
            self._rebind()

    def close(self) -> None:
        self._held.clear()
        self.listen({}, lambda event: None)

    async def end(self) -> None:
        self.close()
        if self._binding:
            await asyncio.wait([self._binding])

    async def _bind(self) -> None:
        """It may be cancelled, and is then called again."""
        raise NotImplementedError

    def _rebind(self) -> None:
        if self._binding:
            self._binding.cancel()
        self._release_all()
        self._binding = asyncio.create_task(self._bind())

    def _id_of(self, name: str) -> str:
        # Desktops remember the keys chosen for an id, and would ignore a new hotkey under the old one.
        return f"{name}-{trigger_of(self._wanted[name])}".lower().replace("+", "-").replace(" ", "-")

    def _name_of(self, shortcut_id: str) -> str:
        """Empty if it is none of ours."""
        return next((name for name in self._wanted if self._id_of(name) == shortcut_id), "")

    def _note_bound(self, keys: dict[str, Hotkey], how: str, fix: str) -> None:
        """`fix` says where the user gives keys to a shortcut that has none."""
        self._findings.note_keys(keys)
        listed = ", ".join(f"{key.label} to {name}" for name, key in keys.items())
        if not (unbound := [name for name in self._wanted if name not in keys]):
            self._findings.note(Check("hotkey", "ok", f"{listed}, through {how}"))
        elif "dictate" in keys:
            self._findings.note(Check("hotkey", "warning", f"{listed}, but no keys to {unbound[0]}.", fix))
        else:
            self._note_failure("The desktop has no keys for Saykey's shortcut.", fix, keys)

    def _note_failure(self, cause: str, fix: str, keys: Mapping[str, Hotkey] | None = None) -> None:
        if self._notifier and self._findings.checks.get("hotkey") != Check("hotkey", "failed", cause, fix):
            self._notifier.notify("Saykey has no hotkey", f"{cause} {fix}")
        self._note_stopped(cause, fix, keys)

    def _note_stopped(self, cause: str, fix: str, keys: Mapping[str, Hotkey] | None = None) -> None:
        """Like `_note_failure`, but with no notice, as the desktop's service may only be restarting."""
        self._findings.note_keys(keys or {})
        # Where a config file binds the keys, `saykey record` works all the same.
        if self._notifier:
            self._findings.note(Check("hotkey", "failed", cause, fix))

    def _has_sent_keys_since(self, when: float) -> bool:
        return self._keyboard is not None and self._keyboard.pressed_at > when

    def _without_own_shift(self, name: str, when: float) -> str:
        """The hotkey that was meant: a desktop takes F9 for Shift+F9 if it is pressed during a paste."""
        bound = self._findings.keys or {}
        if name not in bound or not self._keyboard or when - self._keyboard.shifted_at >= SHIFT_S:
            return name
        meant = Hotkey(bound[name].key, tuple(each for each in bound[name].modifiers if each != "shift"))
        return next((each for each, keys in bound.items() if keys == meant), name)

    def _press(self, name: str, when: float | None = None) -> None:
        if when is None:
            # A press right after a release has waited in a queue. Dated early, it can't be a double tap.
            when = self._opened_at if time.monotonic() - self._released_at < BACKLOG_S else time.monotonic()
        # Desktops activate a shortcut again for each repeat of its key.
        if name and name not in self._held:
            self._held[name] = time.monotonic()
            self._report(KeyEvent(KeyAction.PRESSED, when, name))

    def _release(self, name: str, when: float | None = None, action: KeyAction = KeyAction.RELEASED) -> None:
        self._released_at = time.monotonic()
        if self._held.pop(name, None) is not None:
            keys = (self._findings.keys or {}).get(name)
            if self._keyboard and keys and action is KeyAction.RELEASED:
                self._keyboard.note_release(keys)
            self._report(KeyEvent(action, when or self._released_at, name))

    def _release_all(self) -> None:
        for name in list(self._held):
            self._release(name)


def trigger_of(hotkey: Hotkey) -> str:
    """As the portal writes it."""
    return "+".join((*(MODIFIERS[each] for each in modifiers_of(hotkey)), keysym_name(hotkey.key)))


def _bindable(hotkeys: Mapping[str, Hotkey]) -> dict[str, Hotkey]:
    """Desktops take no mouse button or lone modifier, and know no sides. Function keys stand in."""
    if any(FN in (hotkey.key, *hotkey.modifiers) for hotkey in hotkeys.values()):
        raise DesktopError("Only a Mac shows its Fn key to programs. Choose another hotkey.")
    usual = {"dictate": FALLBACK_HOTKEY, "translate": Hotkey(FALLBACK_HOTKEY.key, ("shift",))}
    wanted = {
        name: Hotkey(hotkey.key, tuple(modifiers_of(hotkey)))
        for name, hotkey in hotkeys.items()
        if not hotkey.is_bare_modifier and hotkey.key not in BUTTONS
    }
    for name in hotkeys:
        choices = chain([usual[name]] if name in usual else [], SPARE_HOTKEYS)
        if name not in wanted and (
            free := next((each for each in choices if each not in wanted.values()), None)
        ):
            wanted[name] = free
    return {name: wanted[name] for name in hotkeys if name in wanted}
