"""One selection, the clipboard or the primary, through wl-copy and wl-paste."""

import os
import select
from pathlib import Path
from typing import Any, NamedTuple

from saykey.child import OutputTooLong, Result, run_async
from saykey.desktop.interfaces import CannotLend

TIMEOUT_S = 3.0
MAX_BYTES = 16 * 1024 * 1024
TEXT = "text/plain;charset=utf-8"
# wl-copy offers one format. These are the ones that lose least, best first.
PREFERRED = ("text/uri-list", TEXT, "text/plain", "UTF8_STRING", "image/png")
SECRET = "x-kde-passwordManagerHint"
INSTALL = "Install the package wl-clipboard."


class Content(NamedTuple):
    format: str
    data: bytes


class Selection:
    def __init__(self, display: Path, primary: bool) -> None:
        self._display = display
        self._flags = ("--primary",) if primary else ()
        # A pipe that the wl-copy serving our content holds open until something else is copied.
        self._lifeline: int | None = None
        self._written: Content | None = None

    async def is_ours(self) -> bool:
        """Whether it still holds what was last written."""
        if self._lifeline is None:
            return False
        if not select.select([self._lifeline], [], [], 0)[0]:
            return True
        # Some clipboard managers take over whatever is copied.
        return self._written is not None and await self.read() == self._written

    async def read(self) -> Content | None:
        """None for an empty selection, and for a password, which would come back without its mark."""
        formats = (await self._paste("--list-types") or b"").decode(errors="replace").splitlines()
        if not formats or SECRET in formats:
            return None
        best = next(each for each in (*PREFERRED, formats[0]) if each in formats)
        if (data := await self._paste("--no-newline", "--type", best)) is None:
            raise CannotLend("What is on the clipboard can't be read, to be put back. Copy something else.")
        return Content(best, data)

    async def write(self, content: Content | None) -> None:
        self.forget()
        self._lifeline, held = os.pipe()
        self._written = content if content and content.format == TEXT else None
        options = ("--type", content.format) if content else ("--clear",)
        try:
            # It leaves a child to serve the content, and ends once the selection is set.
            copied = await self._run(
                "wl-copy", *options, feed=content.data if content else b"", pass_fds=[held]
            )
        finally:
            os.close(held)
        if copied.status:
            raise CannotLend("wl-copy could not set the clipboard. Run `wl-copy test` to see why.")

    def forget(self) -> None:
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
                program, *self._flags, *arguments, timeout_s=TIMEOUT_S, most_bytes=MAX_BYTES, **options
            )
        except OutputTooLong:
            raise CannotLend(
                f"The clipboard holds over {MAX_BYTES >> 20} MiB, too much to put back. "
                "Copy something smaller."
            ) from None
        except TimeoutError:
            raise CannotLend(
                "The clipboard does not answer. Close any open menu or overview, or copy something else."
            ) from None
        except OSError:
            raise CannotLend(f"{program} can't be run. {INSTALL}") from None
