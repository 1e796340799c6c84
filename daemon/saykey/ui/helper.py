"""The process of the overlay or of the sounds. It lasts from the first dictation until the model sleeps."""

import logging
from collections.abc import Callable

from saykey.child import Child
from saykey.events import Background

log = logging.getLogger(__name__)

_PATIENCE_S = 8


class Helper:
    """At most one working child. Nothing here ever waits for it."""

    def __init__(
        self, module: str, background: Background, on_change: Callable[[], None] = lambda: None
    ) -> None:
        self.is_ready = False
        self._module = module
        self._background = background
        self._on_change = on_change
        self._child: Child | None = None

    def start(self) -> None:
        if self._child is None:
            # Its tracebacks could quote dictated text.
            self._child = Child(self._module, patience_s=_PATIENCE_S, logs=False)
            self._background.start(self._attend(self._child))

    def send(self, message: object) -> None:
        if self._child:
            self._child.send(message)

    def stop(self) -> None:
        if self._child:
            self._child.close()
            self._child, self.is_ready = None, False

    async def _attend(self, child: Child) -> None:
        try:
            async for _ in child.messages(bool):
                if self._child is child:
                    self.is_ready = True
                    self._on_change()
            if child.status and self._child is child:
                log.warning("%s ended with status %d", self._module, child.status)
        except OSError as error:
            log.warning("%s could not be started (%s)", self._module, error.strerror)
        finally:
            child.kill()
            await child.wait()
        # One that never got ready has no display or no speakers. That is tried again only after a sleep.
        if self._child is child and self.is_ready:
            self.stop()
            self._on_change()
