"""The one owner of the daemon's state."""

import asyncio
import logging
import os
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from typing import Any

from saykey.app.config import LiveConfig
from saykey.app.models import Models
from saykey.app.status import Status
from saykey.audio.input_device import InputDevice
from saykey.audio.microphone import Microphone
from saykey.desktop.interfaces import Desktop, KeyEvent, Notifier, SessionEvent, TrayState
from saykey.dictation.delivery import Delivery
from saykey.dictation.dictator import Dictator
from saykey.dictation.events import Final, Interim
from saykey.dictation.gestures import Gestures
from saykey.dictation.recording import Surroundings
from saykey.dictation.stream import StreamOptions, retrying
from saykey.errors import SaykeyError
from saykey.resources.hardware import Hardware
from saykey.resources.scheduler import Power, Turn
from saykey.resources.timing import TimingMonitor
from saykey.settings.languages import candidate_languages
from saykey.settings.schema import Settings

log = logging.getLogger(__name__)

WORK_IN_FLIGHT_S = 30
QUIT_WAIT_S = 10

News = Status | Power | Interim | Final
Follower = Callable[[News], None]


class _LoggingNotifier:
    def __init__(self, notifier: Notifier) -> None:
        self._notifier = notifier

    def notify(self, summary: str, body: str = "") -> None:
        log.warning("%s: %s", summary, body)
        self._notifier.notify(summary, body)


class Daemon:
    def __init__(self, config: LiveConfig, desktop: Desktop, device: InputDevice, hardware: Hardware) -> None:
        settings = config.settings
        self.config = config
        self.desktop = desktop
        self.notifier = _LoggingNotifier(desktop.notifier)
        self.quitting = asyncio.Event()
        self._loop = asyncio.get_running_loop()
        self._paused = False
        self._followers: dict[Follower, bool] = {}
        self._published: Status | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        self._monitor = TimingMonitor()
        self._microphone = Microphone(device, settings.audio)
        self._delivery = Delivery(desktop.typist, desktop.focus, self.notifier)
        self.models = Models(settings, hardware, self.notifier, self._on_power, self._changed, self._settled)
        self._resources = self.models.resources
        around = Surroundings(
            self._microphone,
            self._resources,
            self._monitor,
            desktop.focus,
            self.notifier,
            self._tell,
            self._changed,
        )
        self.dictator = Dictator(
            around, self._delivery, desktop.typist, self._stream_options, settings.hotkey
        )
        self._gestures = Gestures(self.dictator, self._loop, settings.hotkey)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        self._apply(self.config.settings)
        self.models.start()
        stop_watching = self.config.watch(self._apply, self._on_config_edit)
        self.spawn(self._delivery.run())
        self.spawn(self.desktop.session.watch(self._on_session))
        self.spawn(self._check_microphone())
        if self.dictator.adopt_leftovers():
            self.notifier.notify(
                "A dictation was cut short", "`saykey last` prints the words that were not typed."
            )
        try:
            yield
        finally:
            stop_watching()
            self._paused = True
            self._stop_listening()
            # What takes longer stays in the spool for the next daemon.
            with suppress(TimeoutError):
                async with asyncio.timeout(QUIT_WAIT_S):
                    await self.dictator.settled()
            for task in self._tasks:
                task.cancel()
            await self.dictator.abort()
            await self.models.close()

    def status(self) -> Status:
        models, settings = self.models, self.config.settings
        return Status(
            state=self._state(),
            power=self._resources.power,
            recording=self.dictator.recording,
            busy=self.dictator.busy,
            preparing=models.preparing,
            paused=self._paused,
            locked=self._delivery.screen_locked,
            model=models.profile.model if models.profile else None,
            profile=models.profile.name if models.profile else None,
            profile_reason=models.reason,
            language=settings.language,
            hotkey=str(settings.hotkey.key),
            download=models.download,
            error=self.config.problem or models.problem,
            slow_phrases=self._monitor.slow_count,
            slow_cause=self._monitor.last_cause,
            pid=os.getpid(),
            worker_pid=self._resources.worker_pid,
        )

    def follow(self, follower: Follower, text: bool = False) -> Callable[[], None]:
        """With `text` it gets interims and finals too, and previews are computed. Returns its undoing."""

        def unfollow() -> None:
            del self._followers[follower]
            self.dictator.want_previews(any(self._followers.values()))

        self._followers[follower] = text
        self.dictator.want_previews(any(self._followers.values()))
        follower(self.status())
        return unfollow

    def record(self, action: str) -> None:
        if action not in ("start", "stop", "toggle", "cancel"):
            raise SaykeyError('"action" must be start, stop, toggle or cancel.')
        self._delivery.excuse_recent_input()
        if action == "cancel":
            self.dictator.cancel()
        elif action == "stop" or (action == "toggle" and self.dictator.recording):
            self.dictator.finish()
        elif not self.dictator.recording:
            self._require_available()
            self.models.for_dictation()
            if self.dictator.state == "idle":
                self.dictator.begin()
            self.dictator.confirm(hands_free=True)

    async def sleep(self) -> None:
        if self.dictator.recording or not await self._resources.sleep(WORK_IN_FLIGHT_S):
            raise SaykeyError(
                "A dictation is under way, so the model stays awake. Try again when it has ended."
            )

    async def wake(self) -> None:
        self._require_available()
        model = self.models.for_dictation()
        self.models.keep_awake()
        await retrying(lambda: self._resources.wake([model]))

    async def pause(self) -> None:
        self._paused = True
        self._stop_listening()
        self._changed()
        if not await self._resources.sleep(WORK_IN_FLIGHT_S) and self._paused:
            await self.dictator.abort()
            await self.models.close()

    def resume(self) -> None:
        self.desktop.hotkeys.listen(self.config.settings.hotkey.key, self._on_key)
        self._paused = False
        self._microphone.configure(self.config.settings.audio, self._available)
        self._changed()

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        """Run `work` in the background. A SaykeyError becomes a notification."""

        async def reporting() -> None:
            try:
                await work
            except SaykeyError as error:
                self.notifier.notify("Saykey", str(error))

        task = asyncio.create_task(reporting())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    @property
    def _available(self) -> bool:
        return not (self._paused or self._delivery.screen_locked)

    def _require_available(self) -> None:
        if not self._available:
            raise SaykeyError(
                "Saykey is paused. Run `saykey resume`." if self._paused else "The screen is locked."
            )

    def _stop_listening(self) -> None:
        self.desktop.hotkeys.close()
        self._delivery.note_user_input()  # From here on it would go unseen.
        self.dictator.finish()
        self._microphone.configure(self.config.settings.audio, available=False)

    def _stream_options(self) -> StreamOptions:
        settings = self.config.settings
        languages = candidate_languages(settings.language)
        return StreamOptions(
            self.models.for_dictation(), languages, settings.commit, live=True, turn=Turn.NEXT
        )

    def _apply(self, settings: Settings) -> None:
        if not self._paused:
            self.desktop.hotkeys.listen(settings.hotkey.key, self._on_key)
        self._gestures.settings = self.dictator.limits = settings.hotkey
        self._delivery.method = settings.typing.method
        self._microphone.configure(settings.audio, self._available)
        self.models.configure(settings)
        self._changed()

    def _on_config_edit(self) -> None:
        if self.config.problem:
            self.notifier.notify("The settings were not changed", self.config.problem)
        self._changed()

    def _on_key(self, event: KeyEvent) -> None:
        if event is KeyEvent.OTHER_INPUT:
            self._delivery.note_user_input()
        if self._available:
            self._gestures.on_key(event)

    def _on_session(self, event: SessionEvent) -> None:
        log.info("session: %s", event.name.lower())
        if event in (SessionEvent.LOCKED, SessionEvent.UNLOCKED):
            self._delivery.screen_locked = event is SessionEvent.LOCKED
        if event in (SessionEvent.LOCKED, SessionEvent.SUSPENDING) and self.dictator.busy:
            self.dictator.cancel_all()
            self.notifier.notify("Dictation stopped", "What was not typed is kept: run `saykey last`.")
        available = self._available and event is not SessionEvent.SUSPENDING
        self._microphone.configure(self.config.settings.audio, available)
        self._changed()

    async def _check_microphone(self) -> None:
        if problem := await self._microphone.check():
            self.notifier.notify("Microphone", problem)

    async def _settled(self) -> None:
        await self.dictator.settled()

    def _state(self) -> TrayState:
        if self.dictator.recording:
            # The cue to speak: a Bluetooth headset takes seconds to deliver.
            return "recording" if self.dictator.audio_flows else "loading"
        if self._paused:
            return "paused"
        if self.models.download:
            return "loading"
        return "error" if self.config.problem or self.models.problem else self._resources.power

    def _on_power(self, power: Power) -> None:
        self._tell(power)
        self._publish()

    def _changed(self) -> None:
        if self.dictator.busy:
            self.models.keep_awake()
        # Later, so that followers never see a change half made.
        self._loop.call_soon(self._publish)

    def _publish(self) -> None:
        self.desktop.hotkeys.set_recording(self.dictator.state == "held")
        if (status := self.status()) != self._published:
            self._published = status
            self._tell(status)

    def _tell(self, news: News) -> None:
        for follower, wants_text in list(self._followers.items()):
            if wants_text or not isinstance(news, Interim | Final):
                follower(news)
