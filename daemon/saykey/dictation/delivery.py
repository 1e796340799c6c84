"""Types phrases into the window that they were spoken for, through one gate."""

import asyncio
import math
import os
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, replace

from msgspec import structs

from saykey.desktop.interfaces import Desktop, DesktopError, Gate, TypingError, Window
from saykey.dictation.caret import INPUT_SINCE, Caret
from saykey.dictation.field import FieldWatcher
from saykey.errors import SaykeyError
from saykey.events import Events, WordTaught, explained, first_of
from saykey.settings.hotkey import Hotkey
from saykey.settings.schema import AppRule, Settings
from saykey.text.apps import place_under, rule_for
from saykey.text.draft import Draft, Outcome
from saykey.text.utterance import Text, Utterance

KEPT = (
    "is kept: run `saykey last`, or choose Copy last in the tray. "
    "`saykey history` and the tray's Recent have earlier ones."
)
_INPUTS = 8
_REPEATS_ENTER = "Enter would be pressed over again, which here could send a message twice."


@dataclass
class DictatedPhrase:
    utterance: Utterance
    # The one that had the focus when the phrase began.
    window: Window | None
    # A silence or the end follows, so its closing mark need not be held back.
    is_last: bool = False
    # Where its audio ends, in samples.
    end: int = 0
    # In the recogniser's own words.
    said: str = ""
    # It is for a password field, and is kept nowhere.
    is_private: bool = False
    typed: bool = False
    # The whole of an earlier dictation, if this phrase mended that.
    mended: str = ""
    # A command in it was refused or not understood, or it could not be translated.
    is_in_doubt: bool = False
    # Since when it has been waiting for the end of its sentence, if that took a while.
    held_since: float | None = None


class Delivery:
    def __init__(self, desktop: Desktop, events: Events) -> None:
        self.locked = False
        self.focus = desktop.focus
        self.caret = Caret(desktop.hotkeys)
        self.field = FieldWatcher(desktop.fields)
        # A dictation holds this from its first phrase to its last, which keeps dictations in order.
        self.turn = asyncio.Lock()
        # When the user last gave input, and whether it was text. When text last failed, and where.
        self._inputs: deque[tuple[float, bool]] = deque(maxlen=_INPUTS)
        self._failed_at = -math.inf
        self._failed_in: Window | None = None
        self._clipboard = desktop.clipboard
        self._hotkeys = desktop.hotkeys
        self._typist = desktop.typist
        self._events = events
        self._keys_released = asyncio.Event()
        self._keys_released.set()
        self._keyboard = asyncio.Lock()

    def prepare(self) -> None:
        self._typist.prepare()

    def begin_dictation(self, began_at: float) -> None:
        """Once it has its turn. Only a user who has been told of a paste that was not taken risks another."""
        if self._failed_at <= began_at:
            self._clipboard.begin_dictation()

    @property
    def is_typing(self) -> bool:
        return self._keyboard.locked()

    def rule_of(self, window: Window | None, settings: Settings) -> AppRule:
        app, program, rules = (window.app, window.program, settings.apps) if window else ("", "", ())
        return rule_for(app, program, rules, self.field.latest(window).kind == "terminal")

    def note_input(self, time: float, is_text: bool = False) -> None:
        self._inputs.append((time, is_text))
        self.caret.note_input(time)
        self.field.note_input(time)

    def ignore_input_since(self, time: float) -> None:
        self.caret.ignore_input_since(time)
        self._inputs = deque(
            ((at, is_text) for at, is_text in self._inputs if is_text or at <= time), _INPUTS
        )

    def set_keys_down(self, are_down: bool) -> None:
        if are_down and not self._typist.types_while_held:
            self._keys_released.clear()
        else:
            self._keys_released.set()

    async def wait_for_keys(self, cancelled: asyncio.Event) -> bool:
        """Until text is safe from the keys that are down. Returns whether it had to wait."""
        has_waited = False
        while not (self._keys_released.is_set() or cancelled.is_set()):
            await first_of(self._keys_released.wait(), cancelled.wait())
            has_waited = True
        return has_waited

    async def type(self, phrases: list[DictatedPhrase], settings: Settings, cancelled: asyncio.Event) -> bool:
        """Type phrases that are for one field, as one text.

        Returns whether all of it arrived. If not, the user has been told, unless they cancelled it.
        """
        with suppress(SaykeyError):
            await self._type(phrases, settings, cancelled)
            return True
        return False

    async def end_sentence(self, settings: Settings, cancelled: asyncio.Event) -> None:
        """Type the closing mark that was held back, if the caret is still right behind its sentence."""
        caret = self.caret
        async with self._keyboard:
            draft = replace(caret.draft)
            draft.close()
            gate = self._gate(caret.window, cancelled, needs_caret=True)
            try:
                await self._type_difference(draft, caret.window, settings, gate, gate)
            except DesktopError:
                caret.draft.prose = replace(caret.draft.prose, held=None)

    async def end_dictation(
        self, settings: Settings, cancelled: asyncio.Event, is_flawless: bool, has_real_enter: bool
    ) -> None:
        """A spoken Enter is pressed only if the dictation `is_flawless`, as it may send a message."""
        await self.end_sentence(settings, cancelled)
        async with self._keyboard:
            try:
                if self.caret.draft.enter and not (cancelled.is_set() or has_real_enter):
                    await self._press_enter(settings, cancelled, is_flawless)
            except SaykeyError as refusal:
                self._events.notify("Enter was not pressed", str(refusal))
            self.caret.end_dictation()

    async def type_again(self, text: str, settings: Settings, cancelled: asyncio.Event) -> None:
        phrase = DictatedPhrase(Utterance((Text(text),)), self.focus.current(), is_last=True)
        try:
            async with self.turn:
                self._events.changed()
                self.prepare()
                self._clipboard.begin_dictation()
                await self._read_afresh(phrase.window)
                phrase.is_private = self.field.is_password(phrase.window)
                await self._type([phrase], settings, cancelled)
                self.caret.end_dictation()
        except SaykeyError as error:
            raise SaykeyError(f"{error} `saykey last` prints the text.") from None
        finally:
            self._events.changed()

    async def undo(self, settings: Settings, cancelled: asyncio.Event) -> None:
        caret, window = self.caret, self.focus.current()
        async with self._keyboard:
            self.prepare()
            await self._gate(window, cancelled)()
            await self._read_afresh(window)
            caret.arrive(window, self.field.latest(window))
            draft = replace(caret.draft)
            draft.erase_phrase()
            if draft.outcome.refused:
                raise SaykeyError(caret.refusal)
            gate = self._gate(window, cancelled, needs_caret=True)
            try:
                await self._type_difference(draft, window, settings, gate, gate)
            finally:
                caret.doubt_unseen_input()

    async def press_for_user(
        self, chord: Hotkey, time: float, window: Window | None, cancelled: asyncio.Event
    ) -> None:
        """A key that the user pressed at `time`, and that was held back."""
        in_window = self._gate(window, cancelled)

        async def gate() -> None:
            await in_window()
            if any(at > time for at, _ in self._inputs):
                raise TypingError(f"{INPUT_SINCE}.")
            if self._failed_at > time and self._failed_in == window:
                raise TypingError("Some of the dictation was not typed.")

        async with self._keyboard:
            await self._press(chord, gate)
            self.caret.note_input(now := asyncio.get_running_loop().time())
            self.field.note_input(now)

    async def _press(self, chord: Hotkey, gate: Gate) -> None:
        async with self._hotkeys.passing_enter():
            await self._typist.press(chord, 1, gate)

    async def _read_afresh(self, window: Window | None) -> None:
        self.field.note_change(may_have_moved=True)
        await self.field.catch_up(window)

    def _gate(self, window: Window | None, cancelled: asyncio.Event, needs_caret: bool = False) -> Gate:
        """What every batch of keys must pass. It waits while a key is down, and raises to stop."""

        async def gate() -> None:
            await self.wait_for_keys(cancelled)
            if self.locked:
                raise TypingError("The screen was locked.")
            if cancelled.is_set():
                raise TypingError("It was cancelled.")
            if self.focus.current() != window:
                raise TypingError("The focus moved to another window.")
            if needs_caret and self.caret.moved:
                raise TypingError(f"{INPUT_SINCE}.")

        return gate

    async def _type(
        self, phrases: list[DictatedPhrase], settings: Settings, cancelled: asyncio.Event
    ) -> None:
        async with self._keyboard:
            try:
                if any(phrase.utterance.steps for phrase in phrases):
                    await self._write(phrases, settings, cancelled)
            except Exception as error:
                self._failed_at, self._failed_in = asyncio.get_running_loop().time(), phrases[0].window
                error = explained(error)
                if not cancelled.is_set():
                    # What is in the window is no longer the last phrase, to carry on from or to erase.
                    self.caret.start_afresh(before=self.caret.draft.text)
                    self._report(phrases, error)
                raise error from None

    def _report(self, phrases: list[DictatedPhrase], error: Exception) -> None:
        if not any(phrase.utterance.has_text or phrase.mended for phrase in phrases):
            self._events.notify("The command was not carried out", str(error))
            return
        some = isinstance(error, TypingError) and error.sent
        way_out = "Say the password again." if phrases[0].is_private else f"It {KEPT}"
        self._events.notify(f"{'Some' if some else 'The'} text was not typed", f"{error} {way_out}")

    async def _write(
        self, phrases: list[DictatedPhrase], settings: Settings, cancelled: asyncio.Event
    ) -> None:
        window, is_private = phrases[0].window, phrases[0].is_private
        # First, as the user may move the caret during these waits.
        await first_of(self._typist.wait_out_menu(), cancelled.wait())
        await (gate := self._gate(window, cancelled))()
        await self._require_same_field(phrases)
        self.caret.arrive(window, self.field.latest(window), is_private)
        draft, outcomes = self._drafted(phrases, self.rule_of(window, settings))
        at_caret = self._gate(window, cancelled, needs_caret=True)
        await self._type_difference(draft, window, settings, at_caret if is_private else gate, at_caret)
        for outcome in outcomes:
            if outcome.refused:
                refusal = _REPEATS_ENTER if outcome.repeats_enter else self.caret.refusal
                self._events.notify("Nothing was erased", refusal)
            if outcome.taught:
                self._events.publish(WordTaught(outcome.taught))

    async def _require_same_field(self, phrases: list[DictatedPhrase]) -> None:
        """As the one that they were spoken for."""
        window, is_private = phrases[0].window, phrases[0].is_private
        held_since = min((each.held_since for each in phrases if each.held_since), default=math.inf)
        if any(at > held_since for at, _ in self._inputs):
            raise TypingError(f"{INPUT_SINCE} you said it.")
        if held_since < math.inf:
            await self._read_afresh(window)
        elif is_private:
            await self.field.catch_up(window)
        if is_private != self.field.is_password(window):
            raise TypingError(f"The focus moved {'out of' if is_private else 'into'} a password field.")

    def _drafted(self, phrases: list[DictatedPhrase], rule: AppRule) -> tuple[Draft, list[Outcome]]:
        """What the text at the caret is to become. Each phrase is marked with what came of it."""
        draft, outcomes = replace(self.caret.draft), []
        draft.place = place_under(rule, draft.place.after, phrases[0].is_private)
        for phrase in phrases:
            if phrase.utterance.steps:
                draft.write(phrase.utterance)
                outcomes.append(outcome := draft.outcome)
                phrase.mended = draft.mended_dictation
                phrase.is_in_doubt |= outcome.refused or outcome.unclear
            if phrase.is_last:
                draft.close()
        return draft, outcomes

    async def _type_difference(
        self, draft: Draft, window: Window | None, settings: Settings, gate: Gate, erasing_gate: Gate
    ) -> None:
        """Press the keys that turn the text at the caret into the draft's."""
        old = self.caret.draft.text
        kept = old if draft.text.startswith(old) else os.path.commonprefix([old, draft.text])
        new = draft.text[len(kept) :]
        if kept != old:
            await self._erase(len(old) - len(kept), erasing_gate)
        rule = self.rule_of(window, settings)
        if self.field.latest(window).has_selection and not rule.paste_chord:
            rule = structs.replace(rule, paste_chord=self._typist.chord_over_selection)
        try:
            await self._send(new, rule, settings, gate)
        except TypingError as error:
            if error.sent or kept != old:
                self.caret.start_afresh(before=kept + new[: error.sent])
            raise
        finally:
            if new:
                self.field.note_change()
        self.caret.draft = draft

    async def _send(self, text: str, rule: AppRule, settings: Settings, gate: Gate) -> None:
        method, sent = rule.method or settings.typing.method, 0
        try:
            for number, line in enumerate(text.split("\n")):
                if number and isinstance(rule.line_break, Hotkey):
                    await self._press(rule.line_break, gate)
                    sent += 1
                if line:
                    await self._typist.type_text(line, method, gate, rule.paste_chord or None)
                    sent += len(line)
        except TypingError as error:
            raise TypingError(str(error), sent + error.sent) from error

    async def _erase(self, count: int, gate: Gate) -> None:
        try:
            await self._typist.press(Hotkey("backspace"), count, gate)
        except DesktopError:
            self.caret.start_afresh()
            raise
        finally:
            self.field.note_change()

    async def _press_enter(self, settings: Settings, cancelled: asyncio.Event, is_flawless: bool) -> None:
        window = self.caret.window
        rule = self.rule_of(window, settings)
        if not is_flawless:
            raise SaykeyError(
                "Some of the dictation was not typed as you asked, or a command was not carried out."
            )
        if window is None:
            raise SaykeyError("This desktop does not tell which window has focus.")
        if not rule.press_enter:
            raise SaykeyError(
                "It could run a command here. To allow it, set press_enter = true under [[apps]]."
            )
        await self._press(Hotkey("enter"), self._gate(window, cancelled, needs_caret=True))
        # It may have sent the text, or run it.
        self.caret.start_afresh()
        self.field.note_change(may_have_moved=True)
