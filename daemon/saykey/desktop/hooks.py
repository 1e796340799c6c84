"""Hotkeys for systems that show every key to a hook, which may swallow it: Windows and macOS."""

import asyncio
import threading
import time
from collections.abc import Callable, Mapping
from typing import Protocol

from saykey.checks import Check
from saykey.desktop.hotkeys import Binding, Codes, Hold, HotkeyTracker, Layout
from saykey.desktop.interfaces import DesktopError, HotkeySource, KeyEvent
from saykey.events import post_to
from saykey.settings.hotkey import BUTTONS, Hotkey
from saykey.settings.schema import DesktopSettings, Settings

# A hook is blind to a password prompt or an elevated window, so during a hold the modifiers are checked.
HOLD_CHECK_S = 0.25
# No keyboard repeats more slowly. After a longer pause it is a new press, and the release went unseen.
SLOWEST_REPEAT_S = 2.5
NO_HOTKEY = "Dictate with `saykey record toggle`: desktop.hotkeys is set to none."


class Keys(Protocol):
    layout: Layout

    def held(self) -> Codes:
        """The modifiers that are down now."""


class Hook(Protocol):
    @property
    def sees_everything(self) -> bool: ...

    def start(self, hotkeys: "HookedHotkeys") -> None: ...
    def stop(self) -> None: ...

    def watch_buttons(self) -> None:
        """From now until it stops, a mouse button may have to be swallowed."""


class HookedHotkeys(HotkeySource):
    """The hook's thread can't wait for the loop, so the tracker runs there, under a lock."""

    def __init__(self, keys: Keys, hook: Hook | None) -> None:
        self.advice = "" if hook else NO_HOTKEY
        self._keys = keys
        self._hook = hook
        self._lock = threading.Lock()
        self._loop = asyncio.get_running_loop()
        self._on_event: Callable[[KeyEvent], None] | None = None
        self._tracker = self._new_tracker()
        self._check: asyncio.TimerHandle | None = None
        self._buttons = frozenset(code for name in BUTTONS for code in keys.layout.codes(name))
        self._last_down: dict[int, float] = {}

    @property
    def sees_other_input(self) -> bool:
        return self._hook is not None and self._hook.sees_everything

    @property
    def is_holding(self) -> bool:
        return bool(self._tracker.holds)

    def listen(self, hotkeys: Mapping[str, Hotkey], on_event: Callable[[KeyEvent], None]) -> None:
        bindings = {name: self._keys.layout.bind(hotkey) for name, hotkey in hotkeys.items()}
        if self._hook and not self._on_event:
            self._hook.start(self)
        self._on_event = on_event
        self._watch_buttons(bindings)
        with self._lock:
            self._tracker.bind(self._keys.layout, bindings)

    def set_recording(self, recording: bool) -> None:
        self._tracker.recording = recording

    def hold_back_enter(self, holding: bool) -> None:
        self._tracker.holds_back_enter = holding

    def close(self) -> None:
        if self._hook and self._on_event:
            self._hook.stop()
        self._on_event, self._tracker = None, self._new_tracker()

    def restart(self) -> None:
        """Installs the hook afresh and forgets the held keys, for when it may have missed some."""
        if self._hook and self._on_event:
            self._hook.stop()
            self.forget()
            self._hook.start(self)
            self._watch_buttons(self._tracker.bindings)

    def forget(self, codes: Codes | None = None) -> None:
        """Takes these keys, or all, as released."""
        with self._lock:
            for code in list(self._tracker.down) if codes is None else codes:
                self._tracker.release(code, time.monotonic())

    def on_key(self, code: int, down: bool, held: Codes, when: float) -> bool:
        """Whether to swallow a key or a button. `held` is the modifiers that were down just before it."""
        with self._lock:
            if not down:
                self._last_down.pop(code, None)
                return self._tracker.release(code, when)
            self._tracker.set_modifiers(held, when)
            is_stale = when - self._last_down.get(code, when) > SLOWEST_REPEAT_S and code not in held
            if is_stale or code in self._buttons:
                self._tracker.release(code, when)
            self._last_down[code] = when
            if code in self._buttons and not self._tracker.match(code):
                self._tracker.other_input(when, is_idle=False)
                return False
            return self._tracker.press(code, when)

    def on_pointer(self, is_wheel: bool, when: float) -> None:
        self._tracker.other_input(when, is_idle=is_wheel)

    def post(self, callback: Callable[[], None]) -> None:
        post_to(self._loop, callback)

    def _watch_buttons(self, bindings: Mapping[str, Binding]) -> None:
        if self._hook and any(each.keys & self._buttons for each in bindings.values()):
            self._hook.watch_buttons()

    def _new_tracker(self) -> HotkeyTracker:
        def deliver(event: KeyEvent) -> None:
            # What was on its way when the source was closed is dropped.
            if tracker is self._tracker and self._on_event:
                self._check_later()
                self._on_event(event)

        tracker = HotkeyTracker(lambda event: self.post(lambda: deliver(event)))
        return tracker

    def _check_later(self) -> None:
        if self._check:
            self._check.cancel()
        if holds := self._tracker.holds.copy():
            self._check = self._loop.call_later(HOLD_CHECK_S, self._check_holds, holds, self.sees_other_input)

    def _check_holds(self, holds: dict[str, Hold], was_seeing: bool) -> None:
        if was_seeing and not self.sees_other_input:
            # The system can't be asked about a key that was swallowed, so its hold might never end.
            self.forget(frozenset(self._tracker.down.copy()) - self._keys.layout.modifiers)
        held = self._keys.held()
        with self._lock:
            # The system may not have noted the key of a newer hold yet.
            if self._tracker.holds == holds:
                self._tracker.set_modifiers(held, time.monotonic())
        self._check_later()


def require_automatic(settings: DesktopSettings) -> None:
    for name, choice in (("hotkeys", settings.hotkeys), ("typist", settings.typist)):
        if choice not in ("auto", "none"):
            raise DesktopError(f'desktop.{name} = "{choice}" is for Linux. Set it to "auto".')


def check_settings(settings: Settings) -> Check | None:
    try:
        require_automatic(settings.desktop)
    except DesktopError as error:
        fix = "Run `saykey config set desktop.hotkeys auto` and `saykey config set desktop.typist auto`."
        return Check("desktop", "failed", str(error), fix)
    return None


def check_hotkey(settings: Settings, keys: Keys, hook: Hook | None, how: str) -> Check:
    """`hook`, if given, is tried with no hotkey on it."""
    if settings.desktop.hotkeys == "none":
        return Check("hotkey", "ok", NO_HOTKEY)
    for hotkey in settings.hotkey.named_keys.values():
        try:
            keys.layout.bind(hotkey)
        except DesktopError as error:
            is_main = hotkey == settings.hotkey.key
            fix = (
                "Run `saykey config set hotkey.key f9`."
                if is_main
                else "Change it under [hotkey] in the config."
            )
            return Check("hotkey", "failed", str(error), fix)
    try:
        if hook:
            hook.start(HookedHotkeys(keys, hook))
            hook.stop()
    except DesktopError as error:
        return Check("hotkey", "failed", str(error), "Add Saykey's pythonw.exe to its exceptions.")
    return Check("hotkey", "ok", f"{settings.hotkey.key}, through {how}")
