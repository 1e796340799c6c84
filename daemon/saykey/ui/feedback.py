"""The overlay and the sounds. Each has a process, from the first dictation until the model sleeps."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING

from saykey.dictation.recording import TAIL_S
from saykey.dictation.status import Status
from saykey.transcription.events import Final, Interim, Level
from saykey.ui.cues import Cue
from saykey.ui.overlay.child import Child
from saykey.ui.overlay.scene import Phase, Scene, View

if TYPE_CHECKING:
    from saykey.app.daemon import Daemon, News


class Feedback:
    def __init__(self, daemon: "Daemon") -> None:
        self._parts = (_Overlay(daemon), _Sounds(daemon))
        self._recording = False
        self._unfollow = daemon.follow(self._on_news)

    async def close(self) -> None:
        self._unfollow()
        await asyncio.gather(*(part.close() for part in self._parts))

    def _on_news(self, news: "News") -> None:
        if isinstance(news, Status):
            begins, self._recording = news.recording and not self._recording, news.recording
            for part in self._parts:
                part.on_status(news, begins)


class _Slot:
    """Holds at most one working child."""

    def __init__(self, module: str, on_change: Callable[[], None] = lambda: None) -> None:
        self._module = module
        self._on_change = on_change
        self._child: Child | None = None
        self._alive: set[Child] = set()

    @property
    def is_ready(self) -> bool:
        return bool(self._child and self._child.was_ready and not self._child.has_ended)

    def fill(self) -> None:
        # One that never got ready has no display or no speakers. That is tried again after a sleep.
        if self._child is None or (self._child.has_ended and self._child.was_ready):
            self._child = child = Child(self._module, self._on_change)
            self._alive.add(child)
            child.task.add_done_callback(lambda _: self._alive.discard(child))

    def send(self, message: object) -> None:
        if self._child:
            self._child.send(message)

    def empty(self) -> None:
        if self._child:
            self._child.close()
            self._child = None

    async def close(self) -> None:
        self._child = None
        for child in self._alive:
            child.kill()
        await asyncio.gather(*(child.task for child in self._alive))


class _Overlay:
    def __init__(self, daemon: "Daemon") -> None:
        self._daemon = daemon
        self._slot = _Slot("saykey.ui.overlay", self._show)
        self._scene: Scene | None = None
        self._sent: View | None = None
        self._unfollow_text: Callable[[], None] | None = None

    def on_status(self, status: Status, begins: bool) -> None:
        if begins and self._daemon.config.settings.feedback.overlay:
            self._slot.fill()
            self._scene = self._scene or Scene()
        if status.locked or not (status.recording or status.busy):
            self._scene = None
        if self._scene:
            self._scene.phase = _phase(status)
        elif status.power == "sleep":
            self._slot.empty()
        self._show()

    async def close(self) -> None:
        await self._slot.close()

    def _on_text(self, news: "News") -> None:
        if self._scene and isinstance(news, Interim | Final | Level):
            self._scene.hear(news)
            self._show()

    def _show(self) -> None:
        if not self._daemon.config.settings.feedback.overlay:
            self._scene = None
            self._slot.empty()
        view = self._scene.view() if self._scene and self._slot.is_ready else None
        if view != self._sent:
            self._sent = view
            self._slot.send(view)
        # Following text makes the daemon compute previews, which is wasted unless they are seen.
        if view and not self._unfollow_text:
            self._unfollow_text = self._daemon.follow(self._on_text, text=True)
        elif not view and self._unfollow_text:
            self._unfollow_text()
            self._unfollow_text = None


def _phase(status: Status) -> Phase:
    if status.recording and status.state != "recording":
        return "opening"
    if status.power != "active":
        return "waking"
    return "listening" if status.recording else "finishing"


class _Sounds:
    def __init__(self, daemon: "Daemon") -> None:
        self._daemon = daemon
        self._slot = _Slot("saykey.ui.player")
        self._started = False
        self._stop: asyncio.TimerHandle | None = None

    def on_status(self, status: Status, begins: bool) -> None:
        is_on = self._daemon.config.settings.feedback.sounds
        if begins:
            self._call_off_stop()
            if is_on:
                self._slot.fill()
        if status.state == "recording" and not self._started:
            self._started = True
            self._play("start")
        elif self._started and not status.recording:
            self._started = False
            # Until then the microphone may be open, for the end of the last word.
            self._stop = asyncio.get_running_loop().call_later(TAIL_S, self._play_stop)
        is_idle = not (status.recording or status.busy)
        if is_idle and self._stop:
            self._play_stop()
        if not is_on or (is_idle and status.power == "sleep"):
            self._slot.empty()

    async def close(self) -> None:
        self._call_off_stop()
        await self._slot.close()

    def _play_stop(self) -> None:
        self._call_off_stop()
        self._play("stop")

    def _call_off_stop(self) -> None:
        if self._stop:
            self._stop.cancel()
            self._stop = None

    def _play(self, cue: Cue) -> None:
        if self._daemon.config.settings.feedback.sounds:
            self._slot.send(cue)
