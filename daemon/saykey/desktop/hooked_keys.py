"""Hotkeys for systems that show every key to a hook, which may swallow it: Windows and macOS."""

import asyncio
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol

from saykey.desktop.interfaces import DesktopError, KeyEvent
from saykey.settings.hotkey import Hotkey
from saykey.settings.schema import DesktopSettings

# A hook is blind to a password prompt or an elevated window, so during a hold the modifiers are checked.
HOLD_CHECK_S = 0.25
NO_HOTKEY = "Dictate with `saykey record toggle`: desktop.hotkeys is set to none."

Codes = frozenset[int]


class Keys(Protocol):
    @property
    def modifiers(self) -> Codes: ...

    def codes(self, name: str) -> Codes:
        """The keys with this name. Empty if the keyboard has none."""

    def held(self) -> Codes:
        """The modifiers that are down now."""


class Hook(Protocol):
    @property
    def sees_everything(self) -> bool: ...

    def start(self, router: "KeyRouter") -> None: ...
    def stop(self) -> None: ...


def require_automatic(settings: DesktopSettings) -> None:
    for name, choice in (("hotkeys", settings.hotkeys), ("typist", settings.typist)):
        if choice not in ("auto", "none"):
            raise DesktopError(f'desktop.{name} = "{choice}" is for Linux. Set it to "auto".')


@dataclass(frozen=True)
class Binding:
    hotkey: Hotkey
    keys: Codes
    modifiers: tuple[Codes, ...]

    @classmethod
    def of(cls, hotkey: Hotkey, keys: Keys) -> "Binding":
        key, *modifiers = (keys.codes(name) for name in (hotkey.key, *hotkey.modifiers))
        if not key or not all(modifiers):
            raise DesktopError(f"The keyboard has no keys for the hotkey {hotkey}. Choose another.")
        return cls(hotkey, key, tuple(modifiers))

    @property
    def own(self) -> Codes:
        return self.keys.union(*self.modifiers)

    def is_complete(self, down: Codes) -> bool:
        return all(down & part for part in (self.keys, *self.modifiers))


class KeyRouter:
    """Shares one hook among hotkeys. The hook's thread can't wait for the loop, so it decides here."""

    def __init__(self, keys: Keys, hook: Hook | None) -> None:
        self.keys = keys
        self.hook = hook
        self.advice = "" if hook else NO_HOTKEY
        self.lock = threading.Lock()
        self.loop = asyncio.get_running_loop()
        self._escape = keys.codes("escape")
        self._sources: tuple[HookedHotkeys, ...] = ()
        # Each ordinary key that is down, and whether its press was swallowed.
        self._down: dict[int, bool] = {}

    @property
    def is_holding(self) -> bool:
        return any(source.hold for source in self._sources)

    def add(self, source: "HookedHotkeys") -> None:
        if self.hook and not self._sources:
            self.hook.start(self)
        if source not in self._sources:
            self._sources += (source,)

    def remove(self, source: "HookedHotkeys") -> None:
        if self.hook and self._sources == (source,):
            self.hook.stop()
            self._down = {}
        self._sources = tuple(each for each in self._sources if each is not source)

    def close(self) -> None:
        for source in self._sources:
            source.close()

    def restart(self) -> None:
        """For when keys may have gone unseen."""
        if self.hook and self._sources:
            self.hook.stop()
            self.forget()
            self.hook.start(self)

    def forget(self) -> None:
        with self.lock:
            self._down = {}
            for source in self._sources:
                source.end_hold()

    def on_key(self, code: int, down: bool, held: Codes) -> bool:
        """Whether to swallow the event. `held` is the modifiers that were down just before it."""
        with self.lock:
            if not down:
                for source in self._sources:
                    if code in source.hold:
                        source.end_hold()
                return self._down.pop(code, False)
            if code in held or code in self._down:
                return self._down.get(code, False)
            answers = [source.on_press(code, held, code in self._escape) for source in self._sources]
            if code not in self.keys.modifiers:
                self._down[code] = any(answers)
            return any(answers)

    def on_pointer(self) -> None:
        with self.lock:
            for source in self._sources:
                source.tell(KeyEvent.OTHER_INPUT)

    def post(self, callback: Callable[[], None]) -> None:
        with suppress(RuntimeError):  # the loop has closed
            self.loop.call_soon_threadsafe(callback)


class HookedHotkeys:
    def __init__(self, router: KeyRouter) -> None:
        # The keys whose release ends the hold; empty between holds.
        self.hold: Codes = frozenset()
        self._router = router
        self._binding: Binding | None = None
        self._on_event: Callable[[KeyEvent], None] | None = None
        self._recording = False
        self._check: asyncio.TimerHandle | None = None

    @property
    def sees_other_input(self) -> bool:
        return self._router.hook is not None and self._router.hook.sees_everything

    def listen(self, hotkey: Hotkey, on_event: Callable[[KeyEvent], None]) -> None:
        binding = Binding.of(hotkey, self._router.keys)
        self._router.add(self)
        self._binding, self._on_event = binding, on_event

    def set_recording(self, recording: bool) -> None:
        self._recording = recording

    def close(self) -> None:
        self._router.remove(self)
        with self._router.lock:
            self._binding, self._on_event, self.hold, self._recording = None, None, frozenset(), False

    def on_press(self, code: int, held: Codes, is_escape: bool) -> bool:
        if not (binding := self._binding):
            return False
        self._end_lapsed_hold(held)
        down, bare = held | {code}, binding.hotkey.is_bare_modifier
        if is_escape:
            self.tell(KeyEvent.ESCAPE)
            return self._recording
        if code not in binding.own:
            self.tell(KeyEvent.OTHER_INPUT)
        elif bare:
            if binding.is_complete(down) and not self.hold:
                self._begin_hold(down & binding.own)
        elif code in binding.keys:
            # With a further modifier it is some application's shortcut.
            if binding.is_complete(down) and down <= binding.own and not self.hold:
                self._begin_hold(frozenset({code}))
                return True
            self.tell(KeyEvent.OTHER_INPUT)
        return False

    def end_hold(self) -> None:
        if self.hold:
            self.hold = frozenset()
            self.tell(KeyEvent.RELEASED)

    def tell(self, event: KeyEvent) -> None:
        self._router.post(lambda: self._on_event(event) if self._on_event else None)

    def _begin_hold(self, keys: Codes) -> None:
        self.hold = keys
        self.tell(KeyEvent.PRESSED)
        self._router.post(self._check_later)

    def _end_lapsed_hold(self, held: Codes) -> None:
        if (self.hold & self._router.keys.modifiers) - held:
            self.end_hold()

    def _check_later(self) -> None:
        if self._check:
            self._check.cancel()
        if self.hold & self._router.keys.modifiers:
            self._check = self._router.loop.call_later(HOLD_CHECK_S, self._check_hold, self.hold)

    def _check_hold(self, hold: Codes) -> None:
        held = self._router.keys.held()
        with self._router.lock:
            if self.hold is hold:
                self._end_lapsed_hold(held)
        self._check_later()
