"""At login or from the menu there is no terminal, so a failed start would go unseen."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from saykey.errors import SaykeyError
from saykey.service.login import has_desktop


@contextmanager
def errors_shown_on_the_desktop() -> Iterator[None]:
    try:
        yield
    except SaykeyError as error:
        if not (sys.stderr and sys.stderr.isatty()) and has_desktop():
            _notify(str(error))
        raise


def _notify(message: str) -> None:
    if sys.platform == "linux":
        import asyncio

        from saykey.desktop.freedesktop.backends import open_freedesktop

        async def send() -> None:
            bus = open_freedesktop()
            bus.notifier.notify("Saykey is not running", message)
            await bus.close()

        asyncio.run(send())
