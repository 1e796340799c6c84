"""Keys and buttons that are kept from applications."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from Xlib import X
from Xlib.error import BadAccess, CatchError

from saykey.desktop.linux.x11.connection import Connection
from saykey.desktop.linux.x11.keymap import BUTTON_BASE


class Grab(NamedTuple):
    keycode: int
    modifiers: int


class Grabs:
    """All are asynchronous. A synchronous grab would freeze the keyboard whenever Saykey is held up."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._active: set[Grab] = set()

    def replace(self, wanted: set[Grab]) -> set[Grab]:
        """Hold just these grabs. Returns those that another client has."""
        if wanted == self._active:
            return set()
        for grab in self._active - wanted:
            self._ungrab(grab)
        attempts = {grab: self._grab(grab) for grab in wanted - self._active}
        self._connection.display.sync()
        refused = {grab for grab, caught in attempts.items() if caught.get_error()}
        self._active = wanted - refused
        return refused

    @contextmanager
    def letting_through(self, keycodes: set[int]) -> Iterator[None]:
        """Our own grabs would swallow our own typing: a space, say, while Ctrl+Alt+Space is held."""
        lifted = [grab for grab in self._active if grab.keycode in keycodes]
        for keycode in {grab.keycode for grab in lifted}:
            self._ungrab(Grab(keycode, X.AnyModifier))
        try:
            yield
        finally:
            for grab in lifted:
                self._grab(grab)

    def _grab(self, grab: Grab) -> CatchError:
        caught, root, modes = CatchError(BadAccess), self._connection.root, (X.GrabModeAsync, X.GrabModeAsync)
        if (button := grab.keycode - BUTTON_BASE) > 0:
            root.grab_button(button, grab.modifiers, False, X.ButtonPressMask, *modes, X.NONE, X.NONE, caught)
        else:
            root.grab_key(grab.keycode, grab.modifiers, False, *modes, caught)
        return caught

    def _ungrab(self, grab: Grab) -> None:
        if (button := grab.keycode - BUTTON_BASE) > 0:
            self._connection.root.ungrab_button(button, grab.modifiers)
        else:
            self._connection.root.ungrab_key(grab.keycode, grab.modifiers)


def subsets(mask: int) -> list[int]:
    return [bits for bits in range(mask + 1) if bits & mask == bits]
