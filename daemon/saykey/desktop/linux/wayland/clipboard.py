"""Copying text, and lending the selections to a paste.

The user's content comes back only once the paste has been read. A program that got to the chord later
would paste that instead, and Wayland does not tell who is reading.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial

from saykey.desktop.interfaces import Clipboard, DesktopError, Focus, Pasted, TypingError, Window
from saykey.desktop.linux.processes import is_frozen
from saykey.desktop.linux.selections import FETCH_S, MANAGER_HINT, REREAD_S, STILL_NOT_TAKEN, STUCK_S
from saykey.desktop.linux.wayland.selection import SAVING_S, TEXT, Content, Selection
from saykey.desktop.typist import PASTE_CHORD
from saykey.events import within
from saykey.settings.hotkey import Hotkey

log = logging.getLogger(__name__)

# Clipboard managers read new content within this time, and are not to be taken for the application.
READING_AHEAD_S = 0.02
# Some take the content over, within this time. The same text copied later is the user's, as after a cut.
TAKEOVER_S = 0.5
# The user's content comes back this long after the paste is read.
LENT_S = 1.5
# Or after this long, if the only reader may have been a clipboard manager.
UNSURE_S = 30.0
FROZEN_CHECK_S, TAKEOVER_CHECK_S = 0.5, 0.1
NOT_TAKEN = (
    "The window has not taken the paste. If it is only busy, the text will still come. "
    "It stays on the clipboard until it is pasted."
)


@dataclass
class _Loan:
    lent: Content
    saved: Content
    may_be_taken_over: bool = True


class WaylandClipboard(Clipboard):
    """`selections` are the clipboard and, if there is one, the primary selection."""

    def __init__(self, selections: Sequence[Selection], focus: Focus) -> None:
        self._selections = selections
        self._focus = focus
        self._loop = asyncio.get_running_loop()
        self._borrowed: dict[Selection, _Loan] = {}
        # The windows that have had a chord since.
        self._pasting: set[Window] = set()
        # Clear while a chord may be waiting for its application. `_patience_s` limits that.
        self._is_read = asyncio.Event()
        self._is_read.set()
        self._patience_s: float | None = None
        # When a paste of this dictation was given up on, by window.
        self._overdue_at: dict[Window | None, float] = {}
        self._read_at = self._restore_at = -LENT_S
        self._restoring: asyncio.Task[None] | None = None
        self._lock = asyncio.Lock()
        for selection in selections:
            selection.on_read = partial(self._on_read, selection)

    def prepare(self) -> None:
        self._selections[0].prepare()

    def begin_dictation(self) -> None:
        self._overdue_at.clear()

    async def copy(self, text: str) -> None:
        async with self._lock:
            await self._last_paste_read()
            async with self._selections[0].in_use():
                await self._selections[0].write(_as_content(text))
            self._borrowed.pop(self._selections[0], None)
            if not self._borrowed:
                self._is_read.set()

    @asynccontextmanager
    async def lending(self, text: str, chord: Hotkey) -> AsyncIterator[Pasted]:
        # On Shift+Insert, terminals paste the primary selection and the rest paste the clipboard.
        selections = self._selections if chord == PASTE_CHORD else self._selections[:1]
        lent, window = _as_content(text) | {MANAGER_HINT: b"secret"}, self._focus.current()

        is_pressed = False

        async def pasted() -> None:
            nonlocal is_pressed
            is_pressed, self._patience_s = True, None
            self._pasting.update([window] if window else [])
            if not await within(FETCH_S, self._wait_for_reader(selections)):
                if not was_read_ahead or (window and is_frozen(window.pid)):
                    self._overdue_at[window] = self._loop.time()
                    raise TypingError(NOT_TAKEN)
                self._patience_s = UNSURE_S
            elif self._focus.is_in_doubt and not selections[0].sees_reads:
                self._overdue_at[window] = self._loop.time()

        async with self._lock:
            if await self._has_chord_waiting(window):
                raise TypingError(STILL_NOT_TAKEN)
            self._overdue_at.clear()
            await self._last_paste_read()
            if self._restoring:
                self._restoring.cancel()
            was_read = self._is_read.is_set()
            try:
                async with self._selections[0].in_use():
                    was_read_ahead = await self._offer(lent, selections)
                self._is_read.clear()
                try:
                    yield pasted
                except TypingError:  # A refusal, or else the chord was counted.
                    raise
                except DesktopError:  # The chord may have gone out all the same.
                    is_pressed, self._patience_s = True, UNSURE_S
                    raise
            finally:
                if was_read and not is_pressed:
                    self._is_read.set()
                self._restoring = asyncio.create_task(self._restore_later())

    async def settled(self) -> None:
        async with self._lock:
            await self._last_paste_read()
            if not self._selections[0].sees_reads:
                # wl-copy would take the focus, and with it the keys that are about to be sent.
                self._restore_at = self._loop.time() + LENT_S

    async def close(self) -> None:
        async with self._lock:
            if self._restoring:
                self._restoring.cancel()
            await self._last_paste_read()
            if not any(is_frozen(window.pid) for window in self._pasting):
                await self._restore()
            for selection in self._selections:
                await selection.close()

    async def _has_chord_waiting(self, window: Window | None) -> bool:
        is_overdue = self._loop.time() - self._overdue_at.get(window, -STUCK_S) < STUCK_S
        if is_overdue and (self._focus.is_in_doubt or not self._is_read.is_set()):
            return True
        return window in self._pasting and await within(FETCH_S, self._until_thawed({window})) is None

    async def _offer(self, lent: Content, selections: Sequence[Selection]) -> bool:
        """Saves the selections and lends them. Returns whether a program read the text before any chord."""
        saved = {}
        for selection in selections:
            is_lent = selection in self._borrowed and await self._is_still_lent(selection)
            saved[selection] = self._borrowed[selection].saved if is_lent else await selection.save()
        # The clipboard last, as only its write can tell that GNOME has taken up both.
        for selection in reversed(selections):
            self._borrowed[selection] = loan = _Loan(lent, saved[selection])
            await selection.write(lent)
            self._loop.call_later(TAKEOVER_S, _rule_out_takeover, selection, loan)
        self._is_read.clear()
        await asyncio.sleep(READING_AHEAD_S)
        self._read_at = -REREAD_S
        return self._is_read.is_set()

    async def _wait_for_reader(self, selections: Sequence[Selection]) -> bool:
        while not self._is_read.is_set():
            for each in selections:
                # A clipboard manager that has taken the text over serves it unseen.
                if not each.sees_reads or (each.content() is None and await self._is_still_lent(each)):
                    self._on_read(each, TEXT)
            await within(TAKEOVER_CHECK_S, self._is_read.wait())
        return True

    def _on_read(self, selection: Selection, name: str) -> None:
        if selection in self._borrowed and name != MANAGER_HINT:
            self._read_at = self._loop.time()
            if not self._is_read.is_set():
                self._is_read.set()
                self._restore_at = self._read_at + LENT_S

    async def _last_paste_read(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(FETCH_S):
                while (left_s := self._read_at + REREAD_S - self._loop.time()) > 0:  # noqa: ASYNC110
                    await asyncio.sleep(left_s)

    async def _until_thawed(self, windows: set[Window]) -> bool:
        """Returns whether any was frozen."""
        was_frozen = False
        while any(is_frozen(window.pid) for window in windows):
            was_frozen = await asyncio.sleep(FROZEN_CHECK_S, True)
        return was_frozen

    async def _restore_later(self) -> None:
        await within(self._patience_s, self._is_read.wait())
        for _ in range(round(UNSURE_S / FROZEN_CHECK_S)):
            if self._focus.is_in_doubt:
                self._restore_at = self._loop.time() + FROZEN_CHECK_S + LENT_S
                await asyncio.sleep(FROZEN_CHECK_S)
        while (left_s := self._restore_at - self._loop.time()) > 0 or await self._until_thawed(self._pasting):
            pause_s = left_s if left_s > 0 else LENT_S
            await asyncio.sleep(pause_s)
        async with self._lock, self._selections[0].in_use():
            await self._restore()

    async def _restore(self) -> None:
        for selection, loan in list(self._borrowed.items()):
            try:
                # What the user has copied since is left alone.
                is_lent = await self._is_still_lent(selection)
                del self._borrowed[selection]
                if is_lent:
                    await selection.write(loan.saved)
            except DesktopError as error:
                log.warning("The clipboard was not put back: %s", error)
        self._pasting.clear()
        self._is_read.set()

    async def _is_still_lent(self, selection: Selection) -> bool:
        loan = self._borrowed[selection]
        if selection.content() is loan.lent:
            return True
        if loan.may_be_taken_over:
            with suppress(DesktopError):
                return await within(SAVING_S, selection.read(TEXT)) == loan.lent[TEXT]
        return False


def _rule_out_takeover(selection: Selection, loan: _Loan) -> None:
    if selection.content() is loan.lent:
        loan.may_be_taken_over = False


def _as_content(text: str) -> Content:
    return dict.fromkeys((TEXT, "text/plain", "UTF8_STRING"), text.encode(errors="replace"))
