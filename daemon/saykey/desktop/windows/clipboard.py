"""Copies text, and borrows the clipboard for a paste. Every format that was on it comes back."""

import asyncio
import ctypes
import threading
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from ctypes.wintypes import HANDLE, HWND
from dataclasses import dataclass, field

from saykey.desktop.interfaces import CannotLend, Clipboard, DesktopError, Pasted, TypingError
from saykey.desktop.windows.api import kernel32, user32
from saykey.desktop.windows.focus import focused_control, process_of
from saykey.desktop.windows.hidden_window import HiddenWindow
from saykey.settings.hotkey import Hotkey

MAX_BYTES = 64 << 20
PASTE_PATIENCE_S = 5.0
# The old content comes back once the window has kept answering for this long. An answer alone proves little,
# as a browser answers for a page that is frozen. Only the first read can be seen, and it may be a manager's.
AFTER_ITS_READ_S, AFTER_ANOTHERS_READ_S, UNREAD_S = 0.5, 3.0, 30.0
_STEP_S = 0.1
_OPEN_PATIENCE_S = _RETURN_PATIENCE_S = 2.0

_WM_NULL, _ABORT_IF_HUNG, _ANSWER_MS = 0x0, 0x2, 250
_WM_RENDERFORMAT = 0x305
_MOVEABLE = 0x2
_UNICODE_TEXT = 13
# Windows makes a bitmap and a palette again from the DIB.
_DERIVED = (2, 9)
# Metafiles, owner-drawn and private formats are not plain memory.
_UNCOPYABLE = frozenset({3, 14, *range(0x80, 0x8F), *range(0x200, 0x400)})
# Keeps dictated text out of the clipboard's history and its cloud copy.
_PRIVATE = "ExcludeClipboardContentFromMonitorProcessing"


@dataclass
class _Loan:
    text: str
    saved: dict[int, bytes]
    # The control that gets the chord, and the process that read first, or 0 if that is not known.
    target: int
    reader: int = 0
    read: threading.Event = field(default_factory=threading.Event)
    is_wanted_back: bool = False

    @property
    def lasts_s(self) -> float:
        if self.is_wanted_back or (self.reader and self.reader == process_of(self.target)):
            return AFTER_ITS_READ_S
        return AFTER_ANOTHERS_READ_S if self.read.is_set() else UNREAD_S


class WindowsClipboard(Clipboard):
    """Calls block while the clipboard's owner renders, so they are made off the loop."""

    def __init__(self, window: HiddenWindow) -> None:
        self._window = window
        self._loan: _Loan | None = None
        self._returning: asyncio.Task[None] | None = None
        self._lock = threading.Lock()
        window.handlers[_WM_RENDERFORMAT] = self._render

    async def copy(self, text: str) -> None:
        await asyncio.to_thread(self._copy, text)

    @asynccontextmanager
    async def lending(self, text: str, chord: Hotkey) -> AsyncIterator[Pasted]:
        was_pressed = False

        async def pasted() -> None:
            nonlocal was_pressed
            was_pressed, loan.target = True, focused_control()
            if not await asyncio.to_thread(loan.read.wait, PASTE_PATIENCE_S):
                raise TypingError(
                    f'The window has not pasted on {chord}. Unless it is just busy, use the method "type".'
                )

        if self._loan and self._loan.read.is_set():
            await self._hurry()
        loan = await asyncio.to_thread(self._lend, text)
        try:
            yield pasted
        finally:
            if not was_pressed:
                await asyncio.to_thread(self._give_back, loan)
            self._returning = asyncio.create_task(self._give_back_when_safe(loan))

    async def close(self) -> None:
        """If the window is still frozen, the old content is lost, as it would be pasted there."""
        await self._hurry()
        if self._returning:
            self._returning.cancel()

    async def _hurry(self) -> None:
        if loan := self._loan:
            loan.is_wanted_back = True
            if not self._returning or self._returning.done():
                self._returning = asyncio.create_task(self._give_back_when_safe(loan))
            await asyncio.wait([self._returning], timeout=_RETURN_PATIENCE_S)

    async def _give_back_when_safe(self, loan: _Loan) -> None:
        calm_s, was_read = 0.0, False
        while self._loan is loan:
            await asyncio.sleep(_STEP_S)
            is_calm = await asyncio.to_thread(_answers, loan.target) and was_read == loan.read.is_set()
            calm_s, was_read = calm_s + _STEP_S if is_calm else 0.0, loan.read.is_set()
            if calm_s >= loan.lasts_s or not (self._is_lent() and user32.IsWindow(HWND(loan.target))):
                await asyncio.to_thread(self._give_back, loan)

    def _copy(self, text: str) -> None:
        with self._opened() as is_open:
            if not is_open:
                raise DesktopError("Another program is holding the clipboard. Try again.")
            self._loan = None
            user32.EmptyClipboard()
            _put_text(text)

    def _lend(self, text: str) -> _Loan:
        with self._opened() as is_open:
            if self._is_lent():
                raise CannotLend("A window has yet to take the last paste.")
            if not is_open or (saved := _read_all()) is None:
                raise CannotLend("The clipboard could not be saved.")
            user32.EmptyClipboard()
            self._loan = loan = _Loan(text, saved, focused_control())
            _put(user32.RegisterClipboardFormatW(_PRIVATE), bytes(4))
            # With no data yet, Windows asks for it when somebody pastes.
            user32.SetClipboardData(_UNICODE_TEXT, None)
            return loan

    def _render(self, _format: int, _: int) -> None:
        if loan := self._loan:
            _put_text(loan.text)
            loan.reader = process_of(user32.GetOpenClipboardWindow() or 0)
            loan.read.set()

    def _give_back(self, loan: _Loan) -> None:
        """Does nothing while another program holds the clipboard. What was copied meanwhile stays."""
        with self._opened() as is_open:
            if is_open and self._loan is loan:
                if self._is_lent():
                    user32.EmptyClipboard()
                    for kind, data in loan.saved.items():
                        _put(kind, data)
                self._loan = None

    def _is_lent(self) -> bool:
        return self._loan is not None and user32.GetClipboardOwner() == self._window.handle.value

    @contextmanager
    def _opened(self) -> Iterator[bool]:
        with self._lock:
            deadline = time.monotonic() + _OPEN_PATIENCE_S
            while not (is_open := user32.OpenClipboard(self._window.handle)) and time.monotonic() < deadline:
                time.sleep(0.01)
            try:
                yield bool(is_open)
            finally:
                if is_open:
                    user32.CloseClipboard()


def _answers(window: int) -> bool:
    return bool(
        user32.SendMessageTimeoutW(HWND(window), _WM_NULL, None, None, _ABORT_IF_HUNG, _ANSWER_MS, None)
    )


def _read_all() -> dict[int, bytes] | None:
    saved: dict[int, bytes] = {}
    kind, room = 0, MAX_BYTES
    while kind := user32.EnumClipboardFormats(kind):
        if kind in _UNCOPYABLE:
            return None
        if kind in _DERIVED or not (memory := HANDLE(user32.GetClipboardData(kind))):
            continue
        if (room := room - (size := kernel32.GlobalSize(memory))) < 0:
            return None
        if address := kernel32.GlobalLock(memory):
            saved[kind] = ctypes.string_at(address, size)
            kernel32.GlobalUnlock(memory)
    return saved


def _put_text(text: str) -> None:
    _put(_UNICODE_TEXT, f"{text}\0".encode("utf-16-le", "replace"))


def _put(kind: int, data: bytes) -> None:
    memory = HANDLE(kernel32.GlobalAlloc(_MOVEABLE, ctypes.c_size_t(len(data))))
    if address := kernel32.GlobalLock(memory):
        ctypes.memmove(address, data, len(data))
        kernel32.GlobalUnlock(memory)
    if not user32.SetClipboardData(kind, memory):
        kernel32.GlobalFree(memory)
