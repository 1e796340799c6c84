"""The desktop of a daemon that has none: it serves streams and the web page, and types nowhere."""

from collections.abc import Callable
from typing import Literal

from saykey.desktop.interfaces import Desktop, DesktopError, KeyEvent, SessionEvent, TrayView, TypingError
from saykey.settings.hotkey import Hotkey

NO_DESKTOP = (
    "This Saykey runs without the desktop, so it has no hotkey, microphone or keyboard. "
    "Run `saykey` on the desktop to dictate into other programs."
)


class _NoHotkeys:
    sees_other_input = False

    def listen(self, hotkey: Hotkey, on_event: Callable[[KeyEvent], None]) -> None: ...
    def set_recording(self, recording: bool) -> None: ...
    def close(self) -> None: ...


class _Nowhere:
    types_while_held = False

    def current(self) -> None: ...
    def prepare(self) -> None: ...
    def show(self, view: TrayView) -> None: ...
    def notify(self, summary: str, body: str = "") -> None: ...
    async def watch(self, on_event: Callable[[SessionEvent], None]) -> None: ...
    async def close(self) -> None: ...

    async def type_text(
        self,
        text: str,
        method: Literal["auto", "type", "paste"],
        may_continue: Callable[[], bool],
        paste_chord: Hotkey | None = None,
    ) -> None:
        raise TypingError(NO_DESKTOP)

    async def press(self, chord: Hotkey, times: int = 1) -> None:
        raise TypingError(NO_DESKTOP)

    async def copy(self, text: str) -> None:
        raise DesktopError(NO_DESKTOP)


def no_desktop() -> Desktop:
    nowhere = _Nowhere()
    return Desktop(_NoHotkeys(), _NoHotkeys(), nowhere, nowhere, nowhere, nowhere, nowhere, nowhere)
