"""The one typist. It sends text through a back end's keyboard, in batches, or through its clipboard."""

import asyncio
import time
import unicodedata
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

from saykey.desktop.interfaces import (
    CannotLend,
    Clipboard,
    DesktopError,
    Focus,
    Gate,
    TypingError,
    TypingMethod,
)
from saykey.settings.hotkey import Hotkey

MAX_CHARACTERS = 50_000
# Control characters, halves of surrogate pairs, and line and paragraph separators.
UNPRINTABLE = ("Cc", "Cs", "Zl", "Zp")
# Terminals take it too, unlike Ctrl+V.
PASTE_CHORD = Hotkey("insert", ("shift",))
# The same keys, but only the clipboard is lent. Taking the primary selection would deselect text in GTK.
CLIPBOARD_CHORD = Hotkey("insert", ("shift_l",))
PAUSE_S = 0.01
MODIFIER_PATIENCE_S = 30.0
MENU_PATIENCE_S, MENU_CHECK_S = 30.0, 0.1
# After a longer wait at the gate, the user may have copied something or opened a dialog.
STALE_S = 0.1
NO_FOCUS = "No window has the keyboard focus. Click where the text should go."


class Keyboard:
    """A back end's keys. It overrides `type`, `press` and whatever else differs."""

    # Whether text is safe from keys that the user is holding. If not, it waits for the release.
    types_while_held = False
    # If not, all text is pasted.
    types_characters = True
    batch_size = 32
    paste_chord = PASTE_CHORD

    def prepare(self) -> None:
        """Text is likely soon: do now whatever would delay it."""

    def is_better_pasted(self, text: str) -> bool:
        return False

    def break_lone_tap(self) -> None:
        """Alt or Super, pressed and released with nothing between, opens a menu. A blank key prevents it."""

    async def ready(self, characters: str) -> None:
        """Does all the waiting that a batch needs. `characters` are the next to need keys."""

    def is_free(self) -> bool:
        """False while the user holds a modifier that would spoil the keys."""
        return True

    def is_taken_by_menu(self) -> bool:
        """Whether a menu such as the tray's is open, and would get the keys."""
        return False

    async def type(self, text: str) -> int:
        """Types as much as there are keys for, and says how much. Nothing is awaited before the first key."""
        raise NotImplementedError

    async def press(self, chord: Hotkey, times: int) -> None:
        """Nothing is awaited before the first key."""
        raise NotImplementedError

    async def pause(self) -> None:
        """Between batches, so that the application keeps up."""
        await asyncio.sleep(PAUSE_S)

    async def close(self) -> None:
        """Puts back whatever is borrowed."""


class Typist:
    """`is_composing` tells whether an input method would change typed letters, or None if unsure."""

    def __init__(
        self,
        keyboard: Keyboard,
        clipboard: Clipboard,
        focus: Focus | None = None,
        is_composing: Callable[[], Awaitable[bool | None]] | None = None,
    ) -> None:
        self.types_while_held = keyboard.types_while_held
        is_shared = keyboard.paste_chord == PASTE_CHORD
        self.chord_over_selection = CLIPBOARD_CHORD if is_shared else keyboard.paste_chord
        self._is_composing = is_composing
        self._keyboard = keyboard
        self._clipboard = clipboard
        self._focus = focus or Focus()
        self._lock = asyncio.Lock()
        self._sent = 0
        self._tray_menu_opened_at: float | None = None

    def note_tray_menu(self, is_open: bool) -> None:
        self._tray_menu_opened_at = time.monotonic() if is_open else None

    def prepare(self) -> None:
        # A tray that never told of the closing must not hold up every later text.
        if self._tray_menu_opened_at and time.monotonic() - self._tray_menu_opened_at > MENU_PATIENCE_S:
            self._tray_menu_opened_at = None
        self._keyboard.prepare()
        self._clipboard.prepare()

    def break_lone_tap(self) -> None:
        self._keyboard.break_lone_tap()

    async def type_text(
        self, text: str, method: TypingMethod, gate: Gate, paste_chord: Hotkey | None = None
    ) -> None:
        """Deliver printable text exactly, or raise TypingError."""
        _require_deliverable(text)
        if not text:
            return
        keyboard = self._keyboard
        async with self._turn():
            chord = paste_chord or keyboard.paste_chord
            if not keyboard.types_characters:
                await self._paste(text, chord, gate)
            elif await self._would_be_composed(method):
                try:
                    await self._paste(text, chord, gate)
                except CannotLend as error:
                    raise CannotLend(f"{error} Switch your input method off, and text is typed.") from None
            elif method == "paste" or (method == "auto" and keyboard.is_better_pasted(text)):
                with suppress(CannotLend):
                    await self._paste(text, chord, gate)
            while self._sent < len(text):
                await self._wait_for_gate(text[self._sent :], gate)
                self._sent += await keyboard.type(text[self._sent : self._sent + keyboard.batch_size])
                if self._sent < len(text):
                    await keyboard.pause()

    async def press(self, chord: Hotkey, times: int, gate: Gate) -> None:
        """Press a key such as Backspace or Shift+Enter. The `sent` of a TypingError counts presses."""
        if times > MAX_CHARACTERS:
            raise TypingError(f"A key can be pressed at most {MAX_CHARACTERS} times at once.")
        async with self._turn():
            while (count := min(self._keyboard.batch_size, times - self._sent)) > 0:
                await self._wait_for_gate(_character_of(chord), gate)
                await self._keyboard.press(chord, count)
                self._sent += count
                if self._sent < times:
                    await self._keyboard.pause()

    async def wait_out_menu(self) -> None:
        """Until no menu that is not the window's own would get the keys."""
        if not self._is_menu_open():
            return
        for _ in range(round(MENU_PATIENCE_S / MENU_CHECK_S)):
            is_open = self._is_menu_open()
            # Once more after it has closed, so that the gate knows of what was chosen in it.
            await asyncio.sleep(MENU_CHECK_S)
            if not is_open:
                return
        raise TypingError("A menu stayed open, and would have got the keys.")

    async def close(self) -> None:
        """Waits for text being typed, and puts back the keys, keymap and clipboard."""
        async with self._lock:
            await self._clipboard.close()
            await self._keyboard.close()

    @asynccontextmanager
    async def _turn(self) -> AsyncIterator[None]:
        async with self._lock:
            self._sent = 0
            try:
                yield
            except TypingError as error:
                error.sent += self._sent
                raise
            except DesktopError as error:
                raise TypingError(str(error), self._sent) from error

    def _is_menu_open(self) -> bool:
        return self._tray_menu_opened_at is not None or self._keyboard.is_taken_by_menu()

    async def _would_be_composed(self, method: TypingMethod) -> bool:
        is_composing = await self._is_composing() if self._is_composing else False
        return method != "type" if is_composing is None else is_composing

    async def _paste(self, text: str, chord: Hotkey, gate: Gate) -> None:
        while not self._sent:
            # A long wait should come before the user's clipboard is taken.
            await self._wait_for_gate(_character_of(chord), gate)
            async with self._clipboard.lending(text, chord) as pasted:
                if await self._may_send(_character_of(chord), gate):
                    await self._keyboard.press(chord, 1)
                    await pasted()
                    self._sent = len(text)

    async def _wait_for_gate(self, characters: str, gate: Gate) -> None:
        for _ in range(round(MODIFIER_PATIENCE_S / PAUSE_S)):
            await self.wait_out_menu()
            await self._clipboard.settled()
            if await self._may_send(characters, gate):
                return
            await asyncio.sleep(PAUSE_S)
        raise TypingError("A modifier key such as Ctrl stayed down. Press and release it.")

    async def _may_send(self, characters: str, gate: Gate) -> bool:
        """Whether keys may be sent now. The answer holds only until the next `await`."""
        await self._keyboard.ready(characters)
        await self._focus.confirm()
        # Unlike sleep(0), any timer lets the loop first handle the input that is waiting.
        await asyncio.sleep(1e-9)
        asked_at, gate_waited = time.monotonic(), asyncio.Event()
        asyncio.get_running_loop().call_soon(gate_waited.set)
        await gate()
        is_stale = gate_waited.is_set() and time.monotonic() - asked_at > STALE_S
        return not is_stale and self._keyboard.is_free()


def _require_deliverable(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise TypingError(
            f"The text is longer than the {MAX_CHARACTERS} characters that can be typed at once."
        )
    if not text.isprintable() and any(unicodedata.category(character) in UNPRINTABLE for character in text):
        raise TypingError("The text holds a control character, so none of it was typed.")


def _character_of(chord: Hotkey) -> str:
    return chord.key if len(chord.key) == 1 else ""
