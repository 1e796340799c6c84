"""At login or from the menu there is no terminal, so a failed start would go unseen."""

import asyncio
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from saykey.errors import SaykeyError
from saykey.service.login import has_desktop

_SUMMARY = "Saykey is not running"
_ERROR_ICON = 0x10


@contextmanager
def errors_shown_on_the_desktop() -> Iterator[None]:
    try:
        yield
    except SaykeyError as error:
        if not (sys.stderr and sys.stderr.isatty()) and has_desktop():
            _notify(str(error))
        raise


def _notify(message: str) -> None:
    if sys.platform == "win32":
        # With no tray icon there is nothing to show a notification from.
        if sys.executable.endswith("pythonw.exe"):
            import ctypes

            ctypes.windll.user32.MessageBoxW(None, message, _SUMMARY, _ERROR_ICON)
    elif sys.platform == "darwin":
        from saykey.desktop.macos.notifier import show

        asyncio.run(show(_SUMMARY, message))
    else:
        from saykey.desktop.linux.freedesktop.backends import open_freedesktop

        async def send() -> None:
            bus = open_freedesktop()
            bus.notifier.notify(_SUMMARY, message)
            await bus.close()

        asyncio.run(send())
