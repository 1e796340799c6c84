"""Keys that are kept from applications."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from Xlib import X
from Xlib.error import BadAccess, CatchError

from saykey.desktop.linux.x11.connection import Connection


class Grab(NamedTuple):
    keycode: int
    modifiers: int
    # The keyboard waits at each press for us to take it or pass it on.
    freezes: bool = False


class Grabs:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._active: set[Grab] = set()

    def replace(self, wanted: set[Grab]) -> set[Grab]:
        """Hold just these grabs. Returns those that another client has."""
        # The server keeps one grab for a key and modifiers, and one that freezes serves both.
        wanted = wanted - {grab._replace(freezes=False) for grab in wanted if grab.freezes}
        if wanted == self._active:
            return set()
        for grab in self._active - wanted:
            self._connection.root.ungrab_key(grab.keycode, grab.modifiers)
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
            self._connection.root.ungrab_key(keycode, X.AnyModifier)
        try:
            yield
        finally:
            for grab in lifted:
                self._grab(grab)

    def _grab(self, grab: Grab) -> CatchError:
        caught = CatchError(BadAccess)
        mode = X.GrabModeSync if grab.freezes else X.GrabModeAsync
        self._connection.root.grab_key(grab.keycode, grab.modifiers, False, X.GrabModeAsync, mode, caught)
        return caught


def subsets(mask: int) -> list[int]:
    return [bits for bits in range(mask + 1) if bits & mask == bits]
