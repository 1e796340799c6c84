"""The process that draws the strip. Each line of its input is a View, or null for none."""

import time

import msgspec

from saykey.desktop.system import system
from saykey.ui.feed import Feed
from saykey.ui.overlay.presenter import MONITOR_CHECK_S, Presenter
from saykey.ui.overlay.scene import View

# Just under the 64 ms between two levels, so that the meter keeps their rhythm.
_FRAME_S = 0.06


def main() -> None:
    if not (screen := system.open_screen()):
        return
    presenter, feed = Presenter(screen), Feed()
    decoder = msgspec.json.Decoder[View | None](View | None)
    view, is_first = None, True
    while True:
        if line := feed.newest(MONITOR_CHECK_S if view else None):
            view = decoder.decode(line)
        next_frame = time.monotonic() + _FRAME_S
        presenter.present(view)
        if is_first:
            # Only now: starting at low priority beside a loading model would take seconds.
            system.lower_priority()
            is_first = False
        time.sleep(max(0, next_frame - time.monotonic()))


if __name__ == "__main__":
    main()
