"""Listens for the two hotkeys: one to dictate, one to translate."""

import asyncio
from collections.abc import Callable

from msgspec.structs import replace

from saykey.desktop.interfaces import Desktop, DesktopError, KeyAction, KeyEvent
from saykey.dictation.caret import Caret
from saykey.dictation.controller import DictationController
from saykey.dictation.gestures import Gestures
from saykey.settings.schema import HotkeySettings


class Hotkeys:
    def __init__(
        self, desktop: Desktop, controller: DictationController, caret: Caret, available: Callable[[], bool]
    ) -> None:
        loop = asyncio.get_running_loop()
        self._source = desktop.hotkeys
        self._gestures = {
            name: Gestures(controller, loop, HotkeySettings(), translate=name == "translate")
            for name in ("dictate", "translate")
        }
        self._caret = caret
        self._available = available
        self._closed = False

    def listen(self, settings: HotkeySettings) -> None:
        """On DesktopError the hotkeys stay as they were."""
        if settings.translate_key == settings.key:
            raise DesktopError("hotkey.translate_key is the same as hotkey.key. Choose another.")
        keys = {"dictate": settings.key}
        if settings.translate_key:
            keys["translate"] = settings.translate_key
        self._source.listen(keys, self._on_key)
        for name, key in keys.items():
            self._gestures[name].settings = replace(settings, key=key)
        if self._closed:
            self._closed = False
            self._caret.note_input()  # Whatever there was went unseen.

    def set_recording(self, held: bool) -> None:
        self._source.set_recording(held)

    def close(self) -> None:
        self._source.close()
        self._closed = True

    def _on_key(self, event: KeyEvent) -> None:
        if event.action in (KeyAction.OTHER_INPUT, KeyAction.ESCAPE):
            self._caret.note_input()
        if not self._available():
            return
        for name, gestures in self._gestures.items():
            if not event.hotkey:
                gestures.on_key(event)
            elif name != event.hotkey and event.action is KeyAction.PRESSED:
                # Right Ctrl may have been only the start of the other hotkey.
                gestures.on_key(KeyEvent(KeyAction.IDLE_INPUT, event.time))
        if event.hotkey:
            self._gestures[event.hotkey].on_key(event)
