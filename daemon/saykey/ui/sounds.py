"""When the start and stop sounds play."""

import asyncio

from saykey.audio.listener import TAIL_S
from saykey.dictation.status import Status
from saykey.events import Background
from saykey.settings.live import LiveConfig
from saykey.ui.cues import Cue
from saykey.ui.helper import Helper


class Sounds:
    def __init__(self, config: LiveConfig, background: Background) -> None:
        self._config = config
        self._player = Helper("saykey.ui.player", background)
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
