"""Listens for the two hotkeys: one to dictate, one to translate."""

import asyncio
from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from saykey.desktop.interfaces import Desktop, DesktopError, KeyEvent
from saykey.dictation.caret import Caret
from saykey.dictation.controller import DictationController
from saykey.dictation.gestures import Gestures
from saykey.settings.schema import HotkeySettings

_SAME_PRESS_S = 0.05


class Hotkeys:
    def __init__(
        self, desktop: Desktop, controller: DictationController, caret: Caret, available: Callable[[], bool]
    ) -> None:
        loop = asyncio.get_running_loop()
        self._main, self._translating = desktop.hotkeys, desktop.translate_hotkeys
        self._main_gestures = Gestures(controller, loop, HotkeySettings())
        self._translate_gestures = Gestures(controller, loop, HotkeySettings(), translate=True)
        self._caret = caret
        self._available = available
        self._closed = False

    def listen(self, settings: HotkeySettings) -> None:
        """On DesktopError the main hotkey stays as it was."""
        if settings.translate_key == settings.key:
            raise DesktopError("hotkey.translate_key is the same as hotkey.key. Choose another.")
        if second := settings.translate_key:
            self._translating.listen(second, partial(self._on_key, self._translate_gestures))
            self._translate_gestures.settings = replace(settings, key=second)
        else:
            self._translating.close()
        self._main.listen(settings.key, partial(self._on_key, self._main_gestures))
        self._main_gestures.settings = settings
        if self._closed:
            self._closed = False
            self._caret.note_input()  # Whatever there was went unseen.

    def set_recording(self, held: bool) -> None:
        self._main.set_recording(held and not self._translate_gestures.is_pressed)
        self._translating.set_recording(held and self._translate_gestures.is_pressed)

    def close(self) -> None:
        self._main.close()
        self._translating.close()
        self._closed = True

    def _on_key(self, gestures: Gestures, event: KeyEvent) -> None:
        if gestures is self._main_gestures and event in (KeyEvent.OTHER_INPUT, KeyEvent.ESCAPE):
            self._caret.note_input()
        elif gestures is self._translate_gestures and event is KeyEvent.PRESSED:
            # To the main hotkey's listener, this very press was other input.
            self._caret.ignore_input_within(_SAME_PRESS_S)
        if self._available():
            gestures.on_key(event)
