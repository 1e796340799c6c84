"""What the daemon needs from a desktop. Methods are called, and callbacks run, on the event loop."""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING, Literal, Protocol

from saykey.desktop.findings import Findings
from saykey.errors import SaykeyError
from saykey.settings.hotkey import Hotkey

if TYPE_CHECKING:
    from saykey.desktop.typist import Typist


class DesktopError(SaykeyError):
    """The desktop can't do what was asked."""


class TypingError(DesktopError):
    """Typing stopped after `sent` characters. The message never quotes the text."""

    def __init__(self, message: str, sent: int = 0) -> None:
        super().__init__(message)
        self.sent = sent


class CannotLend(DesktopError):
    """The clipboard could not be saved or set, and no key was sent."""


class KeyAction(Enum):
    """Something the user did. Autorepeat and Saykey's own typing are never reported."""

    PRESSED = auto()
    RELEASED = auto()
    # The hotkey may still be down, but its release may never be reported.
    LOST_SIGHT = auto()
    ESCAPE = auto()
    ENTER = auto()  # only one that was held back: Saykey must press it
    OTHER_INPUT = auto()  # any other key, or a click
    # Other input that is known to leave text and caret alone: the wheel, a modifier, a desktop shortcut.
    IDLE_INPUT = auto()


@dataclass(frozen=True)
class KeyEvent:
    action: KeyAction
    # When the user did it, on the clock of time.monotonic(). After a stall that is long ago.
    time: float
    # The hotkey's name, for PRESSED, RELEASED and LOST_SIGHT.
    hotkey: str = ""
    # What it typed, for the guess where a field can't be read: "a" for any letter, a space, "." or ",".
    # Empty for other input, and None for input that changes nothing.
    typed: str | None = field(default="", repr=False, compare=False)
    # For ENTER, with its modifiers.
    chord: Hotkey | None = None


class HotkeySource:
    """Each input is reported once, and every PRESSED gets a RELEASED, except after `close` or LOST_SIGHT.

    This one sees no keys, for desktops where only `saykey record` starts a dictation.
    """

    @property
    def sees_other_input(self) -> bool:
        """Whether OTHER_INPUT is reported, so that its absence means the user has not typed or clicked."""
        return False

    def listen(self, hotkeys: Mapping[str, Hotkey], on_event: Callable[[KeyEvent], None]) -> None:
        """Start listening, or change the hotkeys. On DesktopError all the previous ones stay."""

    def set_recording(self, recording: bool) -> None:
        """While a hold is being recorded, Escape is kept from applications, where the system allows."""

    def hold_back_enter(self, holding: bool) -> None:
        """While text is on its way, Enter is kept from applications, where the system allows."""

    def passing_enter(self) -> AbstractAsyncContextManager[None]:
        """Inside, an Enter of Saykey's own is not held back."""
        return nullcontext()

    def close(self) -> None:
        """Free the hotkeys. `listen` may be called again."""


@dataclass(frozen=True)
class Window:
    id: int
    # Its class, or its application id.
    app: str
    # The name of its executable, where that can be known.
    program: str = ""
    # Its process, where that is needed to find its fields.
    pid: int = field(default=0, compare=False)


class Focus:
    def current(self) -> Window | None:
        """The window that keys go to, or None where that can't be known."""
        return None

    async def confirm(self) -> None:
        """Awaited before keys are sent, for a back end whose `current` may be out of date."""

    @property
    def is_in_doubt(self) -> bool:
        """Whether the last focused window has stopped answering, and so may still have the focus."""
        return False

    def lent(self) -> AbstractAsyncContextManager[None]:
        """Inside, a helper or a dialog of Saykey's takes the focus, which does not count as a move."""
        return nullcontext()


# How many characters are read on each side of the caret.
FIELD_CONTEXT = 400
FIELD_TIMEOUT_S = 0.9


@dataclass(frozen=True, repr=False)
class Field:
    """What has the keyboard focus. Its text is never stored, logged or passed on."""

    kind: Literal["text", "password", "terminal"] = "text"
    # On either side of the caret, or of the selection. None where the text can't or mustn't be read.
    before: str | None = None
    after: str = ""
    has_selection: bool = False


class Fields:
    """Asks applications through the system's accessibility interface. This one has none."""

    def set_enabled(self, enabled: bool) -> None:
        """While it is off, no application is asked anything."""

    async def read(self, window: Window | None) -> Field | None:
        """None if that can't be known. It never raises or blocks the loop, and gives up within a second."""
        return None


TypingMethod = Literal["auto", "type", "paste"]
# Awaited before every batch of keys and before a paste's chord, perhaps more than once. It may wait for
# as long as it likes, or raise TypingError to stop the typing.
Gate = Callable[[], Awaitable[None]]
# Awaited once the chord is pressed. It raises TypingError if the window is known not to have pasted.
Pasted = Callable[[], Awaitable[None]]


class Clipboard:
    def prepare(self) -> None:
        """A paste is likely soon: do now whatever would delay it."""

    def begin_dictation(self) -> None:
        """Allows pasting again after an unread paste, which may only have missed a text field."""

    async def copy(self, text: str) -> None:
        raise NotImplementedError

    def lending(self, text: str, chord: Hotkey) -> AbstractAsyncContextManager[Pasted]:
        """Inside, `chord` pastes `text`. Afterwards the user's content comes back. Raises CannotLend."""
        raise NotImplementedError

    async def settled(self) -> None:
        """Waits until keys can't overtake a paste that the application is still reading."""

    async def close(self) -> None:
        """Puts back whatever is still borrowed."""


class Notifier(Protocol):
    def notify(self, summary: str, body: str = "") -> None:
        """Show plain text. It never blocks or raises."""


class Players:
    """The programs that play music or video. This one knows of none. Neither method raises."""

    async def pause(self) -> None:
        """Pause those that are playing."""

    async def resume(self) -> None:
        """Resume those that `pause` paused, unless the user has used them since."""


class SessionEvent(Enum):
    LOCKED = auto()
    UNLOCKED = auto()
    SUSPENDING = auto()
    RESUMED = auto()


class Session(Protocol):
    async def watch(self, on_event: Callable[[SessionEvent], None]) -> None:
        """Start reporting changes, with LOCKED at once if the screen is already locked."""


TrayState = Literal["sleep", "loading", "active", "recording", "paused", "error"]


@dataclass(frozen=True)
class MenuItem:
    """An empty label makes a separator. With `checked` set, the item is one of a set of radio items."""

    label: str = ""
    action: Callable[[], None] | None = None
    checked: bool | None = None
    enabled: bool = True
    children: tuple["MenuItem", ...] = ()


@dataclass(frozen=True)
class TrayView:
    state: TrayState
    tooltip: str
    # A tray may skip a tuple that it has already shown.
    menu: tuple[MenuItem, ...]
    # For trays that can't show a menu.
    on_click: Callable[[], None]
    # The menu is about to show. Not every tray tells.
    on_open: Callable[[], None] = lambda: None
    # It has opened, or closed. Only from trays that tell of both.
    on_visible: Callable[[bool], None] = lambda _: None


class Tray(Protocol):
    def show(self, view: TrayView) -> None:
        """Show or update the icon, now or whenever a tray host appears. It never blocks or raises."""

    async def has_menu(self) -> bool:
        """Whether the desktop has a tray just now, and one that can show the menu."""

    async def close(self) -> None: ...


@dataclass(frozen=True)
class Desktop:
    hotkeys: HotkeySource
    focus: Focus
    typist: "Typist"
    clipboard: Clipboard
    tray: Tray
    notifier: Notifier
    session: Session
    # How to start dictating, where that is not by the hotkey of the settings.
    hotkey_advice: str = ""
    fields: Fields = field(default_factory=Fields)
    players: Players = field(default_factory=Players)
    findings: Findings = field(default_factory=Findings)
