"""What the overlay needs from a platform."""

from typing import TYPE_CHECKING, NamedTuple, Protocol

if TYPE_CHECKING:
    from PIL.Image import Image

# Left, top, right, bottom.
Box = tuple[int, int, int, int]


class FontFile(NamedTuple):
    path: str
    # Which face of a collection.
    face: int = 0


class Monitor(NamedTuple):
    """The part of a monitor that panels leave free, in its own pixels."""

    left: int
    top: int
    width: int
    height: int
    scale: float
    # Whether windows can be partly transparent.
    is_translucent: bool = True


class Screen(Protocol):
    """Shows one RGBA picture above all windows. It never takes the focus, and clicks go through it."""

    def active_monitor(self) -> Monitor:
        """Called before `show`, and twice a second while a picture is shown."""

    def show(self, picture: "Image", left: int, top: int) -> None:
        """In place of the picture before, if any."""

    def update(self, picture: "Image", changed: Box) -> None: ...
    def hide(self) -> None: ...
