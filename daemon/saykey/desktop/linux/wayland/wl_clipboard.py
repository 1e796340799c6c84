"""A selection through wl-copy and wl-paste, the last resort. They take the focus, and offer one format."""

import asyncio
import os
import select
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from saykey.child import OutputTooLong, Result, run_async
from saykey.desktop.interfaces import CannotLend, Focus
from saykey.desktop.linux.selections import MANAGER_HINT, MAX_BYTES
from saykey.desktop.linux.wayland.selection import NO_ANSWER, TOO_LARGE, Content, Selection, best_of

TIMEOUT_S = 3.0
# The application hears of new content as it gets the focus back.
REFOCUS_S = 0.1
INSTALL = "Install the package wl-clipboard."


class WlClipboardSelection(Selection):
    sees_reads = False

    def __init__(self, display: Path, focus: Focus, primary: bool) -> None:
        super().__init__()
        self._display = display
        self._focus = focus
        self._flags = ("--primary",) if primary else ()
        # A pipe that the wl-copy serving our content holds open until something else is copied.
        self._lifeline: int | None = None
        self._written: Content = {}

    @asynccontextmanager
    async def in_use(self) -> AsyncIterator[None]:
        async with self._focus.lent():
            yield
            await asyncio.sleep(REFOCUS_S)

    def content(self) -> Content | None:
        is_served = self._lifeline is not None and not select.select([self._lifeline], [], [], 0)[0]
        return self._written if is_served else None

    async def formats(self) -> list[str]:
        """Only the best one, or none for a password, which would come back without its mark as a secret."""
        names = (await self._paste("--list-types") or b"").decode(errors="replace").splitlines()
        return [] if MANAGER_HINT in names else best_of(names)

    async def read(self, name: str) -> bytes | None:
        if (data := await self._paste("--no-newline", "--type", name)) is None:
            raise CannotLend(NO_ANSWER)
        return data

    async def write(self, content: Content) -> None:
        await self.close()
        self._lifeline, held = os.pipe()
        self._written, name = content, next(iter(content), "")
        try:
            # It leaves a child to serve the content, and ends once the selection is set.
            options = ("--type", name) if name else ("--clear",)
            copied = await self._run("wl-copy", *options, feed=content.get(name, b""), pass_fds=[held])
        finally:
            os.close(held)
        if copied.status:
            raise CannotLend("wl-copy could not set the clipboard. Run `wl-copy test` to see why.")
        if name:
            # wl-copy's window would get the keys. The child closes it before serving a read.
            await self.read(name)

    async def close(self) -> None:
        if self._lifeline is not None:
            os.close(self._lifeline)
            self._lifeline = None

    async def _paste(self, *options: str) -> bytes | None:
        pasted = await self._run("wl-paste", *options)
        return None if pasted.status else pasted.output

    async def _run(self, program: str, *arguments: str, **options: Any) -> Result:
        options["env"] = os.environ | {"WAYLAND_DISPLAY": str(self._display)}
        try:
            return await run_async(
                program, *self._flags, *arguments, timeout_s=TIMEOUT_S, max_bytes=MAX_BYTES, **options
            )
        except OutputTooLong:
            raise CannotLend(TOO_LARGE) from None
        except TimeoutError:
            raise CannotLend(NO_ANSWER) from None
        except OSError:
            raise CannotLend(f"{program} can't be run. {INSTALL}") from None
