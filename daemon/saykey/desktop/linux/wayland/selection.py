"""One selection, the clipboard or the primary, however it is reached."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext, suppress

from saykey.desktop.interfaces import CannotLend
from saykey.desktop.linux.selections import MAX_BYTES, NOT_DATA
from saykey.events import within

SAVING_S, CONVERTING_S = 3.0, 0.3
TEXT, PNG = "text/plain;charset=utf-8", "image/png"
# The formats that lose least, best first.
PREFERRED = ("text/uri-list", TEXT, "text/plain", "UTF8_STRING", PNG)
# With Klipper's mark, KWin would refuse to put the content back.
SKIPPED = (*NOT_DATA, "application/x-kde-onlyReplaceEmpty")
TOO_LARGE = f"The clipboard holds over {MAX_BYTES >> 20} MiB, too much to put back. Copy something smaller."
NO_ANSWER = "The clipboard does not answer. Close any open menu or overview, or copy something else."

# By format.
Content = dict[str, bytes]


class Selection:
    # Whether it can tell when its content is read.
    sees_reads = True

    def __init__(self) -> None:
        # Called with the format that somebody has read.
        self.on_read: Callable[[str], None] = lambda name: None

    def prepare(self) -> None:
        """It is likely to be needed soon."""

    def in_use(self) -> AbstractAsyncContextManager[None]:
        """Around a run of reads and writes, of this selection and the other."""
        return nullcontext()

    def content(self) -> Content | None:
        """What was last written, for as long as the selection is ours."""
        raise NotImplementedError

    async def formats(self) -> list[str]:
        raise NotImplementedError

    async def read(self, name: str) -> bytes | None:
        """None if its owner refuses. Past MAX_BYTES it may be cut short."""
        raise NotImplementedError

    async def write(self, content: Content) -> None:
        """Afterwards the desktop offers it to applications. With no content, the selection is emptied."""
        raise NotImplementedError

    async def close(self) -> None:
        return

    async def save(self) -> Content:
        """As many formats as there is room and time for. Raises CannotLend if the best is not among them."""
        if (own := self.content()) is not None:
            return own
        saved: Content = {}
        try:
            async with asyncio.timeout(SAVING_S) as limit:
                names = [name for name in dict.fromkeys(await self.formats()) if name not in SKIPPED]
                if not await self._add(saved, best := best_of(names)):
                    raise CannotLend(TOO_LARGE)
        except TimeoutError:
            raise CannotLend(NO_ANSWER) from None
        # Toolkits offer a picture in dozens of encodings, each made on demand.
        spare = [name for name in names if PNG in names and name != PNG and _is_picture(name)]
        with suppress(TimeoutError, CannotLend):
            async with asyncio.timeout_at(limit.when()):
                await self._add(saved, [name for name in names if name not in (*best, *spare)])
                await within(CONVERTING_S, self._add(saved, spare))
        return {name: saved[name] for name in names if name in saved}

    async def _add(self, saved: Content, names: list[str]) -> bool:
        """False once there is no more room."""
        for name in names:
            if (data := await self.read(name)) is not None:
                # Text comes under many names.
                data = next((each for each in saved.values() if each == data), data)
                if sum(map(len, {data, *saved.values()})) > MAX_BYTES:
                    return False
                saved[name] = data
        return True


def best_of(names: list[str]) -> list[str]:
    """One format, or none if there is none."""
    return [each for each in (*PREFERRED, *names) if each in names][:1]


def _is_picture(name: str) -> bool:
    return (name.startswith("image/") and "svg" not in name) or name == "application/x-qt-image"
