"""The typist for systems whose key events can carry any character: Windows and macOS."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Literal, Protocol

from saykey.desktop.deliverable import MAX_CHARACTERS, require_deliverable
from saykey.desktop.hooked_keys import KeyRouter
from saykey.desktop.interfaces import DesktopError, TypingError
from saykey.settings.hotkey import Hotkey

# `may_continue` and the modifiers are checked between batches.
BATCH = 32
BATCH_PAUSE_S = 0.01
MODIFIER_PATIENCE_S = 30.0


class Sender(Protocol):
    @property
    def paste_chord(self) -> Hotkey: ...

    def obstacle(self) -> str:
        """Why keys would not arrive just now, if they would not."""

    def send_text(self, text: str) -> int:
        """How many characters were sent."""

    def send_chord(self, chord: Hotkey, times: int) -> int:
        """How many presses were sent."""


class Lender(Protocol):
    async def lend(self, text: str) -> bool:
        """Put text on the clipboard. False, with nothing changed, if what is there could not be put back."""

    async def was_read(self) -> bool:
        """Wait for the window to take the text. False if it is known not to have."""

    async def give_back(self) -> None:
        """Restore the clipboard, unless the user has copied something since."""


class UnicodeTypist:
    # A modifier that is down can turn any key event into a shortcut.
    types_while_held = False

    def __init__(self, sender: Sender, lender: Lender, router: KeyRouter) -> None:
        self._sender = sender
        self._lender = lender
        self._router = router
        self._lock = asyncio.Lock()
        self._sent = 0

    def prepare(self) -> None:
        """Nothing here is slow the first time."""

    async def type_text(
        self,
        text: str,
        method: Literal["auto", "type", "paste"],
        may_continue: Callable[[], bool],
        paste_chord: Hotkey | None = None,
    ) -> None:
        require_deliverable(text)
        if not text:
            return
        async with self._turn():
            chord = paste_chord or self._sender.paste_chord
            if method != "paste" or not await self._paste(text, chord, may_continue):
                await self._send(
                    len(text), lambda at, count: self._sender.send_text(text[at : at + count]), may_continue
                )

    async def press(self, chord: Hotkey, times: int = 1) -> None:
        if times > MAX_CHARACTERS:
            raise TypingError(f"A key can be pressed at most {MAX_CHARACTERS} times at once.")
        async with self._turn():
            await self._send(times, lambda _, count: self._sender.send_chord(chord, count), lambda: True)

    async def close(self) -> None:
        async with self._lock:
            await self._lender.give_back()

    @asynccontextmanager
    async def _turn(self) -> AsyncIterator[None]:
        async with self._lock:
            self._sent = 0
            try:
                yield
            except DesktopError as error:
                raise TypingError(str(error), self._sent) from error

    async def _send(
        self, total: int, send: Callable[[int, int], int], may_continue: Callable[[], bool]
    ) -> None:
        while self._sent < total:
            if self._sent:
                await asyncio.sleep(BATCH_PAUSE_S)
            await self._clear_way(may_continue)
            count = min(BATCH, total - self._sent)
            sent = send(self._sent, count)
            self._sent += sent
            if sent < count:
                raise TypingError("The system refused the keys. Another program may be blocking input.")

    async def _paste(self, text: str, chord: Hotkey, may_continue: Callable[[], bool]) -> bool:
        await self._clear_way(may_continue)
        if not await self._lender.lend(text):
            return False
        try:
            await self._clear_way(may_continue)
            if not (self._sender.send_chord(chord, 1) and await self._lender.was_read()):
                raise TypingError(f'The window did not paste on {chord}. Use the typing method "type".')
        finally:
            await self._lender.give_back()
        return True

    async def _clear_way(self, may_continue: Callable[[], bool]) -> None:
        waited = 0.0
        while may_continue():
            if not self._router.keys.held():
                if obstacle := self._sender.obstacle():
                    raise TypingError(obstacle)
                return
            if waited > MODIFIER_PATIENCE_S:
                raise TypingError("A modifier key such as Ctrl stayed down. Press and release it.")
            await asyncio.sleep(BATCH_PAUSE_S)
            # The next dictation may take as long as it likes.
            waited = 0.0 if self._router.is_holding else waited + BATCH_PAUSE_S
        raise TypingError("Typing was stopped.")
