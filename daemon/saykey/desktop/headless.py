"""The desktop of a daemon that has none: it serves streams and the web page, and types nowhere."""

from collections.abc import Callable

from saykey.desktop.hotkeys import NoHotkeys
from saykey.desktop.interfaces import Desktop, DesktopError, Gate, SessionEvent, TrayView, TypingError
from saykey.settings.hotkey import Hotkey

NO_DESKTOP = (
    "This Saykey runs without the desktop, so it has no hotkey, microphone or keyboard. "
    "Run `saykey` on the desktop to dictate into other programs."
)


class _Nowhere:
    types_while_held = False

    def current(self) -> None: ...
    def prepare(self) -> None: ...
    def show(self, view: TrayView) -> None: ...
    def notify(self, summary: str, body: str = "") -> None: ...
    async def watch(self, on_event: Callable[[SessionEvent], None]) -> None: ...
    async def close(self) -> None: ...

    async def type_text(self, text: str, method: str, gate: Gate, paste_chord: Hotkey | None = None) -> None:
        raise TypingError(NO_DESKTOP)

    async def press(self, chord: Hotkey, times: int, gate: Gate) -> None:
        raise TypingError(NO_DESKTOP)

    async def copy(self, text: str) -> None:
        raise DesktopError(NO_DESKTOP)


def no_desktop() -> Desktop:
    nowhere = _Nowhere()
    return Desktop(NoHotkeys(), nowhere, nowhere, nowhere, nowhere, nowhere, nowhere)
