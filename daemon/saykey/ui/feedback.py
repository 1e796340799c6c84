"""The overlay and the sounds. Each has a process, from the first dictation until the model sleeps."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from saykey.audio.listener import TAIL_S
from saykey.child import Child
from saykey.desktop.interfaces import Desktop
from saykey.dictation.status import Status
from saykey.events import Background, Events
from saykey.settings.live import LiveConfig
from saykey.transcription.events import Final, Interim, Level
from saykey.ui.advice import how_to_finish
from saykey.ui.cues import Cue
from saykey.ui.overlay.scene import Phase, Scene, View

log = logging.getLogger(__name__)

_PATIENCE_S = 8


class _Helper:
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


class Overlay:
    def __init__(self, config: LiveConfig, desktop: Desktop, events: Events, background: Background) -> None:
        self._config = config
        self._desktop = desktop
        self._events = events
        self._drawer = _Helper("saykey.ui.overlay", background, self._show)
        self._scene: Scene | None = None
        self._sent: View | None = None
        self._was_recording = False
        self._subscriptions = ExitStack()

    def on_status(self, status: Status) -> None:
        begins, self._was_recording = status.recording and not self._was_recording, status.recording
        if begins and self._config.settings.feedback.overlay:
            self._drawer.start()
            self._scene = self._scene or Scene()
        if status.locked or not status.busy:
            self._scene = None
        if self._scene:
            self._scene.phase = _phase(status)
            advice = how_to_finish(self._config.settings.hotkey, self._desktop)
            self._scene.how_to_finish = advice if status.hands_free else ""
        elif status.power == "sleep":
            self._drawer.stop()
        self._show()

    def _on_text(self, event: Any) -> None:
        if self._scene:
            self._scene.hear(event)
            self._show()

    def _show(self) -> None:
        if not self._config.settings.feedback.overlay:
            self._scene = None
            self._drawer.stop()
        view = self._scene.view() if self._scene and self._drawer.is_ready else None
        # Subscribing makes the daemon compute previews, which is wasted unless they are seen.
        if view and not self._sent:
            for kind in (Interim, Final, Level):
                self._subscriptions.callback(self._events.subscribe(kind, self._on_text))
        elif not view:
            self._subscriptions.close()
        if view != self._sent:
            self._sent = view
            self._drawer.send(view)


def _phase(status: Status) -> Phase:
    if status.recording and status.state != "recording":
        return "opening"
    if status.power != "active":
        return "waking"
    return "listening" if status.recording else "finishing"


class Sounds:
    def __init__(self, config: LiveConfig, background: Background) -> None:
        self._config = config
        self._player = _Helper("saykey.ui.player", background)
        self._was_recording = self._started = False
        self._stop: asyncio.TimerHandle | None = None

    def on_status(self, status: Status) -> None:
        is_on = self._config.settings.feedback.sounds
        begins, self._was_recording = status.recording and not self._was_recording, status.recording
        if begins:
            self._call_off_stop()
            if is_on:
                self._player.start()
        if status.state == "recording" and not self._started:
            self._started = True
            self._play("start")
        elif self._started and not status.recording:
            self._started = False
            # Until then the microphone may be open, for the end of the last word.
            self._stop = asyncio.get_running_loop().call_later(TAIL_S, self._play_stop)
        if self._stop and not status.busy:
            self._play_stop()
        if not is_on or (status.power == "sleep" and not status.busy):
            self._player.stop()

    def _play_stop(self) -> None:
        self._call_off_stop()
        self._play("stop")

    def _call_off_stop(self) -> None:
        if self._stop:
            self._stop.cancel()
            self._stop = None

    def _play(self, cue: Cue) -> None:
        if self._config.settings.feedback.sounds:
            self._player.send(cue)
