"""pynput's low-level hooks.

The pointer waits for a mouse hook at every move, so there is one only if a button is a hotkey.
Clicks come from raw input.
"""

import asyncio
import logging
import time
from typing import Any

from pynput import keyboard, mouse
from pynput._util.win32 import SystemHook

from saykey.desktop.hooks import HookedHotkeys
from saykey.desktop.hotkeys import Codes, EventClock
from saykey.desktop.interfaces import DesktopError
from saykey.desktop.windows import keys as vk
from saykey.desktop.windows.api import kernel32
from saykey.desktop.windows.focus import is_out_of_reach
from saykey.desktop.windows.keyboard import MARK, mask_menu
from saykey.desktop.windows.raw_input import CLICK, KEYBOARD, MOUSE, OTHER_CLICK, WHEEL, RawInput

log = logging.getLogger(__name__)

# A hook and raw input hear of one event at most this far apart.
LAG_S = 0.3
_INSTALL_S = 10
_KEY_UP = 0x80
# Set in the scan code of the Ctrl that Windows adds to AltGr, and of the Shift it adds to the number pad.
_MADE_UP = 0x200
_MENU_KEYS = frozenset({vk.ALT_L, vk.ALT_R, vk.SUPER_L, vk.SUPER_R})
_MIDDLE_DOWN, _MIDDLE_UP, _SIDE_DOWN, _SIDE_UP = 0x207, 0x208, 0x20B, 0x20C
_SIDE_BUTTONS = {1: vk.MOUSE_BACK, 2: vk.MOUSE_FORWARD}


class WindowsHook:
    """Windows silently removes a hook that was once slow to answer. Raw input shows when one has gone."""

    _hotkeys: HookedHotkeys

    def __init__(self, keys: vk.WindowsKeys, raw_input: RawInput | None = None) -> None:
        self._keys = keys
        self._raw_input = raw_input
        self._clock = EventClock(kernel32.GetTickCount)
        # By kind of device.
        self._listeners: dict[int, Any] = {}
        self._called_at: dict[int, float] = {}
        self._doubted: set[int] = set()
        # The Alt and Windows keys that were down during a hold, and still are.
        self._menu_keys: set[int] = set()

    @property
    def sees_everything(self) -> bool:
        return not is_out_of_reach()

    def start(self, hotkeys: HookedHotkeys) -> None:
        self._hotkeys = hotkeys
        if not self._install(KEYBOARD):
            self.stop()
            raise DesktopError("Windows refused the keyboard hook. Allow Saykey in your security software.")
        if self._raw_input:
            self._raw_input.start(self._on_raw_input)

    def watch_buttons(self) -> None:
        if MOUSE not in self._listeners and not self._install(MOUSE):
            self._remove(MOUSE)
            raise DesktopError("Windows refused the mouse hook. Allow Saykey in your security software.")

    def stop(self) -> None:
        if self._raw_input:
            self._raw_input.stop()
        for kind in list(self._listeners):
            self._remove(kind)

    def _install(self, kind: int) -> bool:
        # A filter that returns False spares pynput translating the event, and lets it go on its way.
        def on_event(message: int, event: Any) -> bool:
            self._called_at[kind] = time.monotonic()
            if self._on_key(event) if kind == KEYBOARD else self._on_mouse(message, event):
                listener.suppress_event()
            return False

        listener = (keyboard if kind == KEYBOARD else mouse).Listener(win32_event_filter=on_event)
        self._listeners[kind], self._called_at[kind] = listener, time.monotonic()
        listener.start()
        # pynput says it is ready before it sets the hook, and never says whether that worked.
        deadline = time.monotonic() + _INSTALL_S
        while (handle := getattr(SystemHook._HOOKS.get(listener.ident), "_hook", None)) is None:
            if not listener.is_alive() or time.monotonic() > deadline:
                return False
            time.sleep(0.001)
        return bool(handle)

    def _remove(self, kind: int) -> None:
        listener = self._listeners.pop(kind)
        listener.stop()
        listener.join(1)

    def _on_raw_input(self, kind: int, flags: int, stamp: int) -> None:
        has_hook = kind in self._listeners
        is_click = bool(flags & (CLICK if has_hook else CLICK | OTHER_CLICK))
        if is_click or flags & WHEEL:
            self._hotkeys.on_pointer(not is_click, self._clock.time_of(stamp))
        if has_hook:
            self._expect_call(kind, self._clock.time_of(stamp) - LAG_S)

    def _expect_call(self, kind: int, since: float) -> None:
        def check() -> None:
            self._doubted.discard(kind)
            if kind in self._listeners and self._called_at[kind] < since:
                self._replace(kind)

        def check_later() -> None:
            asyncio.get_running_loop().call_later(LAG_S, check)

        if self._called_at.get(kind, since) < since and kind not in self._doubted and self.sees_everything:
            self._doubted.add(kind)
            self._hotkeys.post(check_later)

    def _replace(self, kind: int) -> None:
        self._remove(kind)
        self._hotkeys.forget(vk.BUTTONS if kind == MOUSE else None)
        if not self._install(kind):
            log.warning("Windows removed a hook, and refuses a new one")

    def _on_mouse(self, message: int, event: Any) -> bool:
        if message in (_MIDDLE_DOWN, _MIDDLE_UP):
            return self._swallows(vk.MOUSE_MIDDLE, message == _MIDDLE_DOWN, self._keys.held(), event)
        if message in (_SIDE_DOWN, _SIDE_UP) and (code := _SIDE_BUTTONS.get(event.mouseData >> 16)):
            return self._swallows(code, message == _SIDE_DOWN, self._keys.held(), event)
        return False

    def _on_key(self, event: Any) -> bool:
        code, down, made_up = event.vkCode, not event.flags & _KEY_UP, bool(event.scanCode & _MADE_UP)
        if event.dwExtraInfo == MARK:
            return code in vk.MODIFIERS and self._on_own_modifier(code, down)
        if code == vk.CTRL_L and down:
            self._keys.right_alt_is_alt_gr = made_up
        if made_up and code in vk.MODIFIERS:
            return False
        # A hook is called before the system notes the key.
        held = self._keys.held()
        if code in self._keys.own:
            self._keys.own[code] = down
        if code == vk.ALT_R and self._keys.right_alt_is_alt_gr:
            code, self._keys.right_alt_is_alt_gr = vk.ALT_GR, down
        return self._swallows(code, down, held, event)

    def _on_own_modifier(self, code: int, down: bool) -> bool:
        """Saykey's release of a key that the user is holding too would end the hold, so it is swallowed."""
        if down:
            self._keys.own[code] = code in self._keys.held()
        return not down and self._keys.own.pop(code, False)

    def _swallows(self, code: int, down: bool, held: Codes, event: Any) -> bool:
        swallow = self._hotkeys.on_key(code, down, held, self._clock.time_of(event.time))
        if down and self._hotkeys.is_holding:
            self._menu_keys |= (held | {code}) & _MENU_KEYS
        elif not down and code in self._menu_keys:
            self._menu_keys.remove(code)
            # From here it goes ahead of the release, and no repeat of the key can follow it.
            mask_menu()
        return swallow
