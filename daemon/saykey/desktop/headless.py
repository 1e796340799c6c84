"""The desktop of a daemon that has none: it serves streams and the web page, and types nowhere."""

from collections.abc import Callable

from saykey.desktop.interfaces import (
    Clipboard,
    Desktop,
    DesktopError,
    Focus,
    HotkeySource,
    SessionEvent,
    TrayView,
)
from saykey.desktop.typist import Keyboard, Typist

NO_DESKTOP = (
    "This Saykey runs without the desktop, so it has no hotkey, microphone or keyboard. "
    "Run `saykey` on the desktop to dictate into other programs."
)


class _Nowhere(Keyboard, Clipboard):
    def show(self, view: TrayView) -> None: ...
    def notify(self, summary: str, body: str = "") -> None: ...
    async def watch(self, on_event: Callable[[SessionEvent], None]) -> None: ...

    async def has_menu(self) -> bool:
        return False

    async def ready(self, characters: str) -> None:
        raise DesktopError(NO_DESKTOP)

    async def copy(self, text: str) -> None:
        raise DesktopError(NO_DESKTOP)


def no_desktop() -> Desktop:
    nowhere = _Nowhere()
    return Desktop(HotkeySource(), Focus(), Typist(nowhere, nowhere), nowhere, nowhere, nowhere, nowhere)
