"""The one ordered queue through which finals reach windows."""

import asyncio
import logging
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from saykey.desktop.interfaces import Desktop, DesktopError, Notifier, TypingError, Window
from saykey.dictation.caret import Caret
from saykey.dictation.dictation import Dictation, Entry
from saykey.dictation.hook import run_hook
from saykey.errors import SaykeyError
from saykey.settings.hotkey import Hotkey
from saykey.settings.schema import AppRule, Settings
from saykey.text.apps import rule_for
from saykey.text.prose import Prose
from saykey.transcription.events import Lull

log = logging.getLogger(__name__)

KEPT = "It is kept: run `saykey last`, or choose Copy last in the tray."


def rule_of(window: Window | None, settings: Settings) -> AppRule:
    return rule_for(window.app, window.program, settings.apps) if window else rule_for("", "", ())


class Delivery:
    def __init__(
        self, desktop: Desktop, notifier: Notifier, on_delivered: Callable[[Dictation], None]
    ) -> None:
        self.screen_locked = False
        self.caret = Caret(lambda: desktop.hotkeys.sees_other_input)
        # Cleared while the user may be holding a key.
        self.keys_released = asyncio.Event()
        self.pending = 0
        self._typist = desktop.typist
        self._focus = desktop.focus
        self._notifier = notifier
        self._on_delivered = on_delivered
        self._dictations: asyncio.Queue[Dictation] = asyncio.Queue()
        self._keys = asyncio.Lock()

    def enqueue(self, dictation: Dictation) -> None:
        """Its finals are typed as they come, after those of every earlier dictation."""
        self.pending += 1
        self._dictations.put_nowait(dictation)

    async def drained(self) -> None:
        await self._dictations.join()

    async def run(self) -> None:
        while True:
            dictation = await self._dictations.get()
            while step := await dictation.undelivered.get():
                await self._take(dictation, step)
            await self._take(dictation, Lull())
            self.caret.end_dictation()
            self.pending -= 1
            self._on_delivered(dictation)
            self._dictations.task_done()

    async def undo(self) -> None:
        async with self._keys:
            await self._erase()

    async def _take(self, dictation: Dictation, step: Entry | Lull) -> None:
        try:
            await (self._deliver(dictation, step) if isinstance(step, Entry) else self._close(dictation))
        except Exception as error:
            # The queue must outlive any bug. The error's message is left out, as it may quote the text.
            log.error("%s in\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
            self.caret.prose = Prose(before=self.caret.prose.typed)
            self._notifier.notify("The text was not typed", f"Saykey's log says what failed. {KEPT}")
        if isinstance(step, Entry):
            dictation.mark_delivered(step)

    async def _deliver(self, dictation: Dictation, entry: Entry) -> None:
        if not dictation.cancelled:
            await self._apply_hook(dictation, entry)
        await self._until_safe()
        if dictation.cancelled:
            return
        async with self._keys:
            try:
                for _ in range(entry.utterance.scratches):
                    self._require_reachable(entry.window)
                    await self._erase()
            except SaykeyError as refusal:
                self._notifier.notify("Nothing was erased", str(refusal))
            if entry.utterance.text:
                await self._write(entry, dictation.settings)

    async def _write(self, entry: Entry, settings: Settings) -> None:
        rule, utterance = rule_of(entry.window, settings), entry.utterance
        if not isinstance(rule.line_break, Hotkey):
            utterance = replace(utterance, text=" ".join(filter(None, utterance.text.split("\n"))))
        try:
            self._require_reachable(entry.window)
            self.caret.arrive(entry.window)
            prose = self.caret.prose.copy()
            prose.plain = rule.style == "plain"
            text = prose.write(utterance) + (prose.close() if entry.is_last else "")
            try:
                await self._send(text, entry.window, rule, settings)
            except TypingError as error:
                entry.sent = text[: error.sent]
                self.caret.prose = Prose(before=self.caret.prose.typed + entry.sent)
                raise
            entry.sent, self.caret.prose = text, prose
        except DesktopError as error:
            # What is in the window is no longer the last phrase: it is neither carried on from nor erased.
            self.caret.prose = Prose(before=self.caret.prose.typed)
            entry.problem = self._obstacle(entry.window) or str(error)
            summary = "Some text was not typed" if entry.sent else "The text was not typed"
            self._notifier.notify(summary, f"{entry.problem} {KEPT}")

    async def _close(self, dictation: Dictation) -> None:
        """Type the closing mark that was held back, if the caret is still right behind its sentence."""
        caret, settings = self.caret, dictation.settings
        if not caret.prose.held:
            return
        await self._until_safe()
        async with self._keys:
            if not (dictation.cancelled or caret.moved):
                prose = caret.prose.copy()
                with suppress(DesktopError):
                    await self._send(prose.close(), caret.window, rule_of(caret.window, settings), settings)
                    caret.prose = prose
            caret.prose.held = None

    async def _send(self, text: str, window: Window | None, rule: AppRule, settings: Settings) -> None:
        method, chord, sent = rule.method or settings.typing.method, rule.paste_chord or None, 0
        try:
            for number, line in enumerate(text.split("\n")):
                self._require_reachable(window)
                if number and isinstance(rule.line_break, Hotkey):
                    await self._typist.press(rule.line_break, 1, partial(self._gate, window))
                    sent += 1
                if line:
                    await self._typist.type_text(line, method, partial(self._gate, window), chord)
                    sent += len(line)
        except TypingError as error:
            raise TypingError(str(error), sent + error.sent) from error

    async def _erase(self) -> None:
        focused = self._focus.current()
        self._require_reachable(focused)
        last = self.caret.erasable(focused)
        try:
            await self._typist.press(Hotkey("backspace"), len(last), partial(self._gate, focused))
        except DesktopError:
            self.caret.prose = Prose()
            raise
        self.caret.prose.erase()

    async def _apply_hook(self, dictation: Dictation, entry: Entry) -> None:
        options, text = dictation.settings.text, entry.utterance.text
        if options.hook and text.strip() and not dictation.is_repeat:
            try:
                rewritten = await run_hook(options.hook, text.strip("\n"), options.hook_timeout_s)
            except SaykeyError as error:
                self._notifier.notify("The hook failed", f"{error} The original text is used.")
            else:
                entry.utterance = replace(entry.utterance, text=text.replace(text.strip("\n"), rewritten, 1))

    async def _until_safe(self) -> None:
        if not self._typist.types_while_held:
            await self.keys_released.wait()

    async def _gate(self, window: Window | None) -> None:
        self._require_reachable(window)

    def _require_reachable(self, window: Window | None) -> None:
        if obstacle := self._obstacle(window):
            raise TypingError(obstacle)

    def _obstacle(self, window: Window | None) -> str:
        if self.screen_locked:
            return "The screen was locked."
        return "The focus moved to another window." if self._focus.current() != window else ""
