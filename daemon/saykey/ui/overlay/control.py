"""The daemon's half of the overlay, which tells the drawing process what to show."""

from contextlib import ExitStack
from typing import Any

from saykey.desktop.interfaces import Desktop
from saykey.dictation.status import Status
from saykey.events import Background, Events
from saykey.settings.live import LiveConfig
from saykey.transcription.events import Final, Interim, Level
from saykey.ui.advice import how_to_finish
from saykey.ui.helper import Helper
from saykey.ui.overlay.scene import Phase, Scene, View


class Overlay:
    def __init__(self, config: LiveConfig, desktop: Desktop, events: Events, background: Background) -> None:
        self._config = config
        self._desktop = desktop
        self._events = events
        self._drawer = Helper("saykey.ui.overlay", background, self._show)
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
