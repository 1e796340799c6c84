"""What Saykey knows of the text before the caret, and whether it can still be sure of it."""

import unicodedata

from saykey.desktop.interfaces import HotkeySource, Window
from saykey.errors import SaykeyError
from saykey.text.prose import Prose


class Caret:
    def __init__(self, hotkeys: HotkeySource) -> None:
        self.prose = Prose()
        self.window: Window | None = None
        self._hotkeys = hotkeys
        self._moved_at: float | None = None
        self._unsure = False

    @property
    def moved(self) -> bool:
        return self._moved_at is not None

    def note_input(self, time: float) -> None:
        if self._moved_at is None:
            self._moved_at = time

    def ignore_input_since(self, time: float) -> None:
        """That input is taken not to have moved the caret: good enough for spacing, but not for erasing."""
        if self._moved_at is not None and self._moved_at > time:
            self._moved_at, self._unsure = None, True

    def arrive(self, window: Window | None) -> None:
        """Text is about to be typed into `window`."""
        if self.moved or window != self.window:
            self.prose = Prose()
        elif self._unsure:
            self.prose.before, self.prose.phrases = self.prose.typed[-200:], [""]
        self.window, self._moved_at, self._unsure = window, None, False

    def end_dictation(self) -> None:
        self.prose.held = None
        if not self._hotkeys.sees_other_input:
            self.prose.before, self.prose.phrases = self.prose.typed[-200:], []

    def erasable(self, focused: Window | None) -> str:
        """The last thing typed, if Backspace would erase exactly that."""
        if focused is None:
            raise SaykeyError("This desktop does not tell which window has focus, so nothing was erased.")
        if not (last := "".join(self.prose.phrases[-1:])):
            unseen = (
                ""
                if self._hotkeys.sees_other_input
                else " Here, only a phrase of the running dictation can be."
            )
            raise SaykeyError(f"There is nothing to erase.{unseen}")
        if focused != self.window:
            raise SaykeyError("The window has changed since the text was typed, so nothing was erased.")
        if self.moved or self._unsure:
            raise SaykeyError("You have typed or clicked since, so nothing was erased.")
        if any(ord(each) > 0xFFFF or unicodedata.category(each) in ("Mn", "Mc", "Me", "Cf") for each in last):
            raise SaykeyError("Applications erase some of its characters differently, so nothing was erased.")
        return last
