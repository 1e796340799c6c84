"""pynput's low-level hooks for the keyboard and the mouse."""

import time
from typing import Any

from pynput import keyboard, mouse
from pynput._util.win32 import SystemHook

from saykey.desktop.hooks import HookedHotkeys
from saykey.desktop.hotkeys import EventClock
from saykey.desktop.interfaces import DesktopError
from saykey.desktop.windows import keys as vk
from saykey.desktop.windows.api import kernel32
from saykey.desktop.windows.keyboard import MARK, mask_menu

_INSTALL_S = 10
_KEY_UP = 0x80
# Set in the scan code of the Ctrl that Windows adds to AltGr, and of the Shift it adds to the number pad.
_MADE_UP = 0x200
_MENU_KEYS = frozenset({vk.ALT_L, vk.ALT_R, vk.SUPER_L, vk.SUPER_R})
# The left, right, middle and extra buttons going down.
_CLICKS = (0x201, 0x204, 0x207, 0x20B)
_WHEELS = (0x20A, 0x20E)


class WindowsHook:
    sees_everything = True

    def __init__(self, keys: vk.WindowsKeys) -> None:
        self._keys = keys
        self._clock = EventClock(kernel32.GetTickCount)
        self._listeners: tuple[Any, ...] = ()

    def start(self, hotkeys: HookedHotkeys) -> None:
        # A filter that returns False spares pynput translating the event, and lets it go on its way.
        def on_key(_message: int, event: Any) -> bool:
            if event.dwExtraInfo != MARK and self._swallows(hotkeys, event):
                key_listener.suppress_event()
            return False

        def on_mouse(message: int, event: Any) -> bool:
            if message in _CLICKS or message in _WHEELS:
                hotkeys.on_pointer(message in _WHEELS, self._clock.time_of(event.time))
            return False

        key_listener = keyboard.Listener(win32_event_filter=on_key)
        self._listeners = (key_listener, mouse.Listener(win32_event_filter=on_mouse))
        if not all([_install(listener) for listener in self._listeners]):  # noqa: C419
            self.stop()
            raise DesktopError("Windows refused the keyboard hook. Allow Saykey in your security software.")

    def stop(self) -> None:
        listeners, self._listeners = self._listeners, ()
        for listener in listeners:
            listener.stop()
            listener.join(1)

    def _swallows(self, hotkeys: HookedHotkeys, event: Any) -> bool:
        code, down, made_up = event.vkCode, not event.flags & _KEY_UP, bool(event.scanCode & _MADE_UP)
        if code == vk.CTRL_L and down:
            self._keys.right_alt_is_alt_gr = made_up
        if made_up and code in vk.MODIFIERS:
            return False
        # A hook is called before the system notes the key.
        held = self._keys.held()
        if code == vk.ALT_R and self._keys.right_alt_is_alt_gr:
            code, self._keys.right_alt_is_alt_gr = vk.ALT_GR, down
        swallow = hotkeys.on_key(code, down, held, self._clock.time_of(event.time))
        if down and hotkeys.is_holding and (held | {code}) & _MENU_KEYS:
            hotkeys.post(mask_menu)
        return swallow


def _install(listener: Any) -> bool:
    """pynput says it is ready before it sets the hook, and never says whether that worked."""
    listener.start()
    deadline = time.monotonic() + _INSTALL_S
    while (handle := getattr(SystemHook._HOOKS.get(listener.ident), "_hook", None)) is None:
        if not listener.is_alive() or time.monotonic() > deadline:
            return False
        time.sleep(0.001)
    return bool(handle)
