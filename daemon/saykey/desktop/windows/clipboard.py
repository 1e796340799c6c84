"""Copies text, and borrows the clipboard for a paste. Every format that was on it comes back."""

import asyncio
import ctypes
import logging
import threading
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from ctypes.wintypes import HANDLE

from saykey.desktop.interfaces import CannotLend, Clipboard, DesktopError, Pasted, TypingError
from saykey.desktop.windows.api import kernel32, user32
from saykey.desktop.windows.hidden_window import HiddenWindow
from saykey.settings.hotkey import Hotkey

log = logging.getLogger(__name__)

MOST_BYTES = 64 << 20
PASTE_PATIENCE_S = 5.0
# The first to read may be a clipboard manager, and not the window.
READING_TIME_S = 0.5
_OPEN_PATIENCE_S = 2.0

_WM_RENDERFORMAT = 0x305
_MOVEABLE = 0x2
_UNICODE_TEXT = 13
# Windows makes a bitmap and a palette again from the DIB.
_DERIVED = (2, 9)
# Metafiles, owner-drawn and private formats are not plain memory.
_UNCOPYABLE = frozenset({3, 14, *range(0x80, 0x8F), *range(0x200, 0x400)})
# Keeps dictated text out of the clipboard's history and its cloud copy.
_PRIVATE = "ExcludeClipboardContentFromMonitorProcessing"


class WindowsClipboard(Clipboard):
    """Calls block while the clipboard's owner renders, so they are made off the loop."""

    def __init__(self, window: HiddenWindow) -> None:
        self._window = window
        self._text = ""
        self._saved: dict[int, bytes] | None = None
        self._read = threading.Event()
        self._lock = threading.Lock()
        window.handlers[_WM_RENDERFORMAT] = self._render

    async def copy(self, text: str) -> None:
        await asyncio.to_thread(self._copy, text)

    @asynccontextmanager
    async def lending(self, text: str, chord: Hotkey) -> AsyncIterator[Pasted]:
        async def pasted() -> None:
            if not await asyncio.to_thread(self._read.wait, PASTE_PATIENCE_S):
                raise TypingError(f'The window did not paste on {chord}. Use the typing method "type".')
            await asyncio.sleep(READING_TIME_S)

        await asyncio.to_thread(self._lend, text)
        try:
            yield pasted
        finally:
            await self.close()

    async def close(self) -> None:
        if self._saved is not None:
            await asyncio.to_thread(self._give_back)

    def _copy(self, text: str) -> None:
        with self._opened() as is_open:
            if not is_open:
                raise DesktopError("Another program is holding the clipboard. Try again.")
            self._saved = None
            user32.EmptyClipboard()
            _put_text(text)

    def _lend(self, text: str) -> None:
        with self._opened() as is_open:
            if not is_open or (saved := self._saved if self._is_lent() else _read_all()) is None:
                raise CannotLend("The clipboard could not be saved.")
            self._saved, self._text = saved, text
            self._read.clear()
            user32.EmptyClipboard()
            _put(user32.RegisterClipboardFormatW(_PRIVATE), bytes(4))
            # With no data yet, Windows asks for it when somebody pastes.
            user32.SetClipboardData(_UNICODE_TEXT, None)

    def _render(self, _format: int) -> None:
        _put_text(self._text)
        self._read.set()

    def _give_back(self) -> None:
        with self._opened() as is_open:
            if not is_open:
                log.warning("The clipboard could not be put back, as another program is holding it")
                return
            if self._is_lent():
                user32.EmptyClipboard()
                for kind, data in (self._saved or {}).items():
                    _put(kind, data)
            self._saved, self._text = None, ""

    def _is_lent(self) -> bool:
        return self._saved is not None and user32.GetClipboardOwner() == self._window.handle.value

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


def _read_all() -> dict[int, bytes] | None:
    saved: dict[int, bytes] = {}
    kind, room = 0, MOST_BYTES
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
