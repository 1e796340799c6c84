"""Types phrases into the window that they were spoken for, through one gate."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, replace

from saykey.desktop.interfaces import Desktop, DesktopError, Gate, TypingError, Window
from saykey.dictation.caret import Caret
from saykey.errors import SaykeyError
from saykey.events import Events, first_of, log_bug
from saykey.settings.hotkey import Hotkey
from saykey.settings.schema import AppRule, Settings
from saykey.text.apps import rule_for
from saykey.text.interpreting import Utterance
from saykey.text.prose import Prose

KEPT = (
    "is kept: run `saykey last`, or choose Copy last in the tray. "
    "`saykey history` and the tray's Recent have earlier ones."
)


@dataclass
class Phrase:
    utterance: Utterance
    # The one that had the focus when the phrase began.
    window: Window | None
    # No more follows, so its closing mark need not be held back.
    is_last: bool = False
    # Where its audio ends, in samples.
    end: int = 0
    typed: bool = False


def rule_of(window: Window | None, settings: Settings) -> AppRule:
    return rule_for(window.app, window.program, settings.apps) if window else rule_for("", "", ())


class Delivery:
    def __init__(self, desktop: Desktop, events: Events) -> None:
        self.locked = False
        self.focus = desktop.focus
        self.caret = Caret(desktop.hotkeys)
        # A dictation holds this from its first phrase to its last, which keeps dictations in order.
        self.turn = asyncio.Lock()
        self._typist = desktop.typist
        self._events = events
        self._keys_released = asyncio.Event()
        self._keys_released.set()
        self._keyboard = asyncio.Lock()

    def prepare(self) -> None:
        self._typist.prepare()

    def set_keys_down(self, are_down: bool) -> None:
        if are_down and not self._typist.types_while_held:
            self._keys_released.clear()
        else:
            self._keys_released.set()

    async def type(self, phrase: Phrase, settings: Settings, cancelled: asyncio.Event) -> bool:
        """Whether all of it arrived. If not, the user has been told, unless they cancelled it."""
        with suppress(SaykeyError):
            await self._type(phrase, settings, cancelled)
            return True
        return False

    async def end_sentence(self, settings: Settings, cancelled: asyncio.Event) -> None:
        """Type the closing mark that was held back, if the caret is still right behind its sentence."""
        caret = self.caret
        async with self._keyboard:
            if caret.prose.held:
                prose = caret.prose.copy()
                gate = self._gate(caret.window, cancelled, needs_caret=True)
                with suppress(DesktopError):
                    await self._send(prose.close(), rule_of(caret.window, settings), settings, gate)
                    caret.prose = prose
                caret.prose.held = None

    async def type_again(self, text: str, settings: Settings, cancelled: asyncio.Event) -> None:
        phrase = Phrase(Utterance(text, ""), self.focus.current(), is_last=True)
        try:
            async with self.turn:
                self._events.changed()
                await self._type(phrase, settings, cancelled)
                self.caret.end_dictation()
        except SaykeyError as error:
            raise SaykeyError(f"{error} `saykey last` prints the text.") from None
        finally:
            self._events.changed()

    async def undo(self, cancelled: asyncio.Event) -> None:
        async with self._keyboard:
            await self._erase(self.focus.current(), cancelled)

    def _gate(self, window: Window | None, cancelled: asyncio.Event, needs_caret: bool = False) -> Gate:
        """What every batch of keys must pass. It waits while a key is down, and raises to stop."""

        async def gate() -> None:
            while not (self._keys_released.is_set() or cancelled.is_set()):
                await first_of(self._keys_released.wait(), cancelled.wait())
            if self.locked:
                raise TypingError("The screen was locked.")
            if cancelled.is_set():
                raise TypingError("It was cancelled.")
            if self.focus.current() != window:
                raise TypingError("The focus moved to another window.")
            if needs_caret and self.caret.moved:
                raise TypingError("You have typed or clicked since.")

        return gate

    async def _type(self, phrase: Phrase, settings: Settings, cancelled: asyncio.Event) -> None:
        async with self._keyboard:
            try:
                for _ in range(phrase.utterance.scratches):
                    await self._erase(phrase.window, cancelled)
            except SaykeyError as refusal:
                if not cancelled.is_set():
                    self._events.notify("Nothing was erased", str(refusal))
            try:
                if phrase.utterance.text:
                    await self._write(phrase, settings, self._gate(phrase.window, cancelled))
            except Exception as error:
                if not isinstance(error, SaykeyError):
                    log_bug(error)
                    error = SaykeyError("Saykey's log says what failed.")
                if not cancelled.is_set():
                    # What is in the window is no longer the last phrase, to carry on from or to erase.
                    self.caret.prose = Prose(before=self.caret.prose.typed)
                    some = isinstance(error, TypingError) and error.sent
                    self._events.notify(
                        f"{'Some' if some else 'The'} text was not typed", f"{error} It {KEPT}"
                    )
                raise error from None

    async def _write(self, phrase: Phrase, settings: Settings, gate: Gate) -> None:
        rule, utterance = rule_of(phrase.window, settings), phrase.utterance
        if not isinstance(rule.line_break, Hotkey):
            utterance = replace(utterance, text=" ".join(filter(None, utterance.text.split("\n"))))
        # First, as the user may move the caret during the wait.
        await gate()
        self.caret.arrive(phrase.window)
        prose = self.caret.prose.copy()
        prose.plain = rule.style == "plain"
        text = prose.write(utterance) + (prose.close() if phrase.is_last else "")
        try:
            await self._send(text, rule, settings, gate)
        except TypingError as error:
            self.caret.prose = Prose(before=self.caret.prose.typed + text[: error.sent])
            raise
        self.caret.prose = prose

    async def _send(self, text: str, rule: AppRule, settings: Settings, gate: Gate) -> None:
        method, sent = rule.method or settings.typing.method, 0
        try:
            for number, line in enumerate(text.split("\n")):
                if number and isinstance(rule.line_break, Hotkey):
                    await self._typist.press(rule.line_break, 1, gate)
                    sent += 1
                if line:
                    await self._typist.type_text(line, method, gate, rule.paste_chord or None)
                    sent += len(line)
        except TypingError as error:
            raise TypingError(str(error), sent + error.sent) from error

    async def _erase(self, window: Window | None, cancelled: asyncio.Event) -> None:
        await self._gate(window, cancelled)()
        last, gate = self.caret.erasable(window), self._gate(window, cancelled, needs_caret=True)
        try:
            await self._typist.press(Hotkey("backspace"), len(last), gate)
        except DesktopError:
            self.caret.prose = Prose()
            raise
        self.caret.prose.erase()
