"""Holds Enter back on Sway, by a binding that lasts while text is on its way."""

import asyncio
import json
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractAsyncContextManager, suppress
from pathlib import Path

from saykey.desktop.interfaces import DesktopError, HotkeySource, KeyAction, KeyEvent
from saykey.desktop.linux.crash_restore import CrashRestore, noted_changes
from saykey.desktop.linux.enter_grab import EnterGrab
from saykey.desktop.linux.wayland.focus import SWAY_HEADER, TIMEOUT_S, ask_sway, sway_message
from saykey.settings.hotkey import Hotkey

RUN_COMMAND, SUBSCRIBE, BINDING_EVENT = 0, 2, 0x80000005
# Only the bare keys: users bind the chords themselves, and Sway can't be asked which.
KEYS = ("Return", "KP_Enter")
COMMAND = "nop saykey"
BIND = [f"mode default bindsym --no-repeat {key} {COMMAND}" for key in KEYS]
UNBIND = [f"mode default unbindsym --no-repeat {key}" for key in KEYS]


class SwayEnter(HotkeySource):
    def __init__(self, path: Path) -> None:
        self._path = path
        self._report: Callable[[KeyEvent], None] = lambda event: None
        self._grab = EnterGrab(self._set_bound)
        self._crash_restore = CrashRestore(__name__)
        self._connection: tuple[asyncio.StreamWriter, asyncio.Task[None]] | None = None
        self._replies: asyncio.Queue[None] = asyncio.Queue()
        self._unanswered = 0

    def listen(self, hotkeys: Mapping[str, Hotkey], on_event: Callable[[KeyEvent], None]) -> None:
        self._report = on_event

    def hold_back_enter(self, holding: bool) -> None:
        self._grab.want(holding)

    def passing_enter(self) -> AbstractAsyncContextManager[None]:
        return self._grab.passing()

    async def end(self) -> None:
        await self._grab.close()
        self._hang_up()
        self._crash_restore.dismiss()

    async def _set_bound(self, bound: bool) -> None:
        try:
            async with asyncio.timeout(TIMEOUT_S):
                await (self._bind() if bound else self._unbind())
        except OSError as error:
            raise DesktopError("Sway does not answer.") from error

    async def _bind(self) -> None:
        writer = await self._connect()
        await self._ask(writer, SUBSCRIBE, '["binding"]')
        self._crash_restore.note(path=str(self._path))
        for command in BIND:
            await self._ask(writer, RUN_COMMAND, command)

    async def _unbind(self) -> None:
        writer = await self._connect()
        for command in UNBIND:
            await self._ask(writer, RUN_COMMAND, command)
        self._crash_restore.note(path="")
        self._hang_up()

    async def _connect(self) -> asyncio.StreamWriter:
        """The same connection while it lasts, which keeps commands in order."""
        if not self._connection or self._connection[1].done():
            self._hang_up()
            reader, writer = await asyncio.open_unix_connection(self._path)
            self._replies, self._unanswered = asyncio.Queue(), 0
            self._connection = writer, asyncio.create_task(self._read(reader))
        return self._connection[0]

    def _hang_up(self) -> None:
        if self._connection:
            (writer, reading), self._connection = self._connection, None
            reading.cancel()
            writer.close()

    async def _ask(self, writer: asyncio.StreamWriter, kind: int, text: str) -> None:
        """Also waits for earlier answers, which are still to come if Sway stalled."""
        writer.write(sway_message(kind, text))
        self._unanswered += 1
        while self._unanswered:
            await self._replies.get()
            self._unanswered -= 1

    async def _read(self, reader: asyncio.StreamReader) -> None:
        with suppress(OSError, EOFError):
            while True:
                _, length, kind = SWAY_HEADER.unpack(await reader.readexactly(SWAY_HEADER.size))
                body = await reader.readexactly(length)
                if kind != BINDING_EVENT:
                    self._replies.put_nowait(None)
                elif json.loads(body.decode(errors="replace"))["binding"]["command"] == COMMAND:
                    self._report(KeyEvent(KeyAction.ENTER, time.monotonic(), chord=Hotkey("enter")))


if __name__ == "__main__":
    # The daemon has been killed.
    for command in UNBIND:
        with suppress(OSError):
            ask_sway(Path(noted_changes()["path"]), RUN_COMMAND, command)
