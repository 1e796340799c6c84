"""The one owner of the daemon's state."""

import asyncio
import logging
import os
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from typing import Any

from msgspec import structs

from saykey.app.hotkeys import Hotkeys
from saykey.audio.device import InputDevice
from saykey.audio.microphone import Microphone
from saykey.desktop.headless import NO_DESKTOP
from saykey.desktop.interfaces import Desktop, Notifier, SessionEvent, TrayState
from saykey.dictation.controller import DictationController
from saykey.dictation.delivery import Delivery, rule_of
from saykey.dictation.dictation import Dictation
from saykey.dictation.history import History
from saykey.dictation.recording import Surroundings
from saykey.dictation.status import Status
from saykey.errors import SaykeyError
from saykey.models.manager import Models
from saykey.resources.hardware import Hardware
from saykey.resources.scheduler import Power, Turn
from saykey.settings.live import LiveConfig
from saykey.settings.paths import data_dir
from saykey.settings.schema import Settings
from saykey.transcription.events import Event, Final, Level
from saykey.transcription.offline import transcribe_pcm
from saykey.transcription.options import stream_options
from saykey.transcription.stream import StreamOptions, retrying
from saykey.transcription.timing import TimingMonitor
from saykey.ui.feedback import Feedback

log = logging.getLogger(__name__)

WORK_IN_FLIGHT_S = 30
QUIT_WAIT_S = 10
# The keys of a binding that runs `saykey record` reach us as ordinary input, just before the command.
_BINDING_KEYS_S = 1.0

News = Status | Power | Event | Level
Follower = Callable[[News], None]


class _LoggingNotifier:
    def __init__(self, notifier: Notifier) -> None:
        self._notifier = notifier

    def notify(self, summary: str, body: str = "") -> None:
        log.warning("%s: %s", summary, body)
        self._notifier.notify(summary, body)


class Daemon:
    def __init__(
        self,
        config: LiveConfig,
        desktop: Desktop,
        device: InputDevice,
        hardware: Hardware,
        on_desktop: bool = True,
    ) -> None:
        settings = config.settings
        self.hardware = hardware
        self.on_desktop = on_desktop
        self.config = config
        self.desktop = desktop
        self.notifier = _LoggingNotifier(desktop.notifier)
        self.quitting = asyncio.Event()
        self._loop = asyncio.get_running_loop()
        self._paused = False
        self._followers: dict[Follower, bool] = {}
        self._published: Status | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        self.monitor = TimingMonitor()
        self._microphone = Microphone(device, settings.audio)
        self.watch_level = self._microphone.watch
        self._delivery = Delivery(desktop, self.notifier, self._on_delivered)
        self._key_may_be_down = False
        self.memory = History(self._decode)
        self.models = Models(settings, hardware, self.notifier, self._on_power, self._changed, self._settled)
        self._resources = self.models.resources
        around = Surroundings(
            self._microphone,
            self._resources,
            self.monitor,
            desktop.focus,
            self.notifier,
            self._tell,
            self._changed,
        )
        self.controller = DictationController(
            around, self._delivery, self.memory, desktop.typist, self._plan_dictation, self._on_refusal
        )
        self._hotkeys = Hotkeys(desktop, self.controller, self._delivery.caret, lambda: self._available)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        self._apply(self.config.settings)
        self.models.start()
        stop_watching = self.config.watch(self._apply, self._on_config_edit)
        self.spawn(self._delivery.run())
        self.spawn(self.desktop.session.watch(self._on_session))
        feedback = Feedback(self)
        if self.on_desktop:
            self.spawn(self._check_microphone())
            self._greet()
        if self.memory.adopt_leftovers(self.config.settings):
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
                    await self.controller.settled()
            for task in self._tasks:
                task.cancel()
            await feedback.close()
            await self.controller.abort()
            await self.models.close()

    def status(self) -> Status:
        models, settings = self.models, self.config.settings
        return Status(
            state=self._state(),
            power=self._resources.power,
            recording=self.controller.recording,
            busy=self.controller.busy,
            preparing=models.preparing,
            paused=self._paused,
            locked=self._delivery.screen_locked,
            model=models.profile.model if models.profile else None,
            profile=models.profile.name if models.profile else None,
            profile_reason=models.reason,
            language=settings.language,
            task=settings.task,
            hotkey=str(settings.hotkey.key),
            download=models.download,
            error=self.config.problem or models.problem,
            slow_phrases=self.monitor.slow_count,
            slow_cause=self.monitor.last_cause,
            pid=os.getpid(),
            worker_pid=self._resources.worker_pid,
            desktop=self.on_desktop,
        )

    def follow(self, follower: Follower, text: bool = False) -> Callable[[], None]:
        """With `text` it gets interims and finals too, and previews are computed. Returns its undoing."""

        def unfollow() -> None:
            del self._followers[follower]
            self.controller.want_previews(any(self._followers.values()))

        self._followers[follower] = text
        self.controller.want_previews(any(self._followers.values()))
        follower(self.status())
        return unfollow

    def record(self, action: str) -> None:
        if action not in ("start", "stop", "toggle", "cancel"):
            raise SaykeyError('"action" must be start, stop, toggle or cancel.')
        if not self.on_desktop:
            raise SaykeyError(NO_DESKTOP)
        self._delivery.caret.ignore_input_within(_BINDING_KEYS_S)
        if action == "cancel":
            self.controller.cancel()
        elif action == "stop" or (action == "toggle" and self.controller.recording):
            self.controller.finish()
        elif not self.controller.recording:
            self._require_available()
            self.models.retry()
            self._plan_dictation(False)
            self._key_may_be_down = action == "start"
            if self.controller.state == "idle":
                self.controller.begin()
            self.controller.confirm(hands_free=True)

    async def sleep(self) -> None:
        if self.controller.recording or not await self._resources.sleep(WORK_IN_FLIGHT_S):
            raise SaykeyError(
                "A dictation is under way, so the model stays awake. Try again when it has ended."
            )

    async def wake(self) -> None:
        self._require_available()
        self.models.retry()
        model = self.models.for_dictation()
        self.models.keep_awake()
        await retrying(lambda: self._resources.wake([model]))

    async def pause(self) -> None:
        self._paused = True
        self._stop_listening()
        self._changed()
        if not await self._resources.sleep(WORK_IN_FLIGHT_S) and self._paused:
            await self.controller.abort()
            await self.models.close()

    def resume(self) -> None:
        self._hotkeys.listen(self.config.settings.hotkey)
        self._paused = False
        self._microphone.configure(self.config.settings.audio, self._available)
        self._changed()

    async def choose(self, key: str, value: object) -> None:
        """Change a setting, and remember it. Choosing the same model again is a way to try it again."""
        await self.config.off_loop(lambda: self.config.set(key, value))
        if key == "model":
            self.models.retry()

    async def undo(self) -> None:
        self._require_available()
        await self.controller.undo()

    async def clear_history(self) -> None:
        await self.memory.clear()
        self._tell(self.status())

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
        self._hotkeys.close()
        self.controller.finish()
        self._microphone.configure(self.config.settings.audio, available=False)

    def _plan_dictation(self, translate: bool) -> tuple[StreamOptions, Settings]:
        settings = self.config.settings
        language = rule_of(self.desktop.focus.current(), settings).language or settings.language
        settings = structs.replace(
            settings, language=language, task="translate" if translate else settings.task
        )
        options = stream_options(self.models.for_dictation(), settings)
        return replace(options, live=True, turn=Turn.NEXT), settings

    def _on_refusal(self, refusal: SaykeyError) -> None:
        self.notifier.notify("Nothing is being recorded", str(refusal))
        self.models.retry()

    async def _decode(self, pcm: bytes) -> list[Final]:
        options = stream_options(self.models.for_dictation(), self.config.settings)
        return await transcribe_pcm(pcm, self._resources, options)

    def _on_delivered(self, dictation: Dictation) -> None:
        if item := self.memory.settle(dictation):
            self.spawn(self.memory.save(item))
        self._changed()

    def _apply(self, settings: Settings) -> None:
        if not self._paused:
            self._hotkeys.listen(settings.hotkey)
        self.memory.settings = settings.history
        self._microphone.configure(settings.audio, self._available)
        self.models.configure(settings)
        self._changed()

    def _on_config_edit(self) -> None:
        if self.config.problem:
            self.notifier.notify("The settings were not changed", self.config.problem)
        self._changed()

    def _on_session(self, event: SessionEvent) -> None:
        log.info("session: %s", event.name.lower())
        if event in (SessionEvent.LOCKED, SessionEvent.UNLOCKED):
            self._delivery.screen_locked = event is SessionEvent.LOCKED
        if event in (SessionEvent.LOCKED, SessionEvent.SUSPENDING):
            if self.controller.busy:
                self.notifier.notify("Dictation stopped", "What was not typed is kept: run `saykey last`.")
            self.controller.cancel_all()
        available = self._available and event is not SessionEvent.SUSPENDING
        self._microphone.configure(self.config.settings.audio, available)
        self._changed()

    @property
    def how_to_dictate(self) -> str:
        hotkey = self.config.settings.hotkey
        verb = "Hold" if hotkey.mode == "hold" else "Press"
        return self.desktop.hotkey_advice or f"{verb} {hotkey.key.label} to dictate"

    def _greet(self) -> None:
        """Once ever."""
        greeted = data_dir() / "greeted"
        with suppress(OSError):
            greeted.parent.mkdir(parents=True, exist_ok=True)
            greeted.touch(exist_ok=False)
            self.notifier.notify("Saykey is running", self.how_to_dictate)

    async def _check_microphone(self) -> None:
        if problem := await self._microphone.check():
            self.notifier.notify("Microphone", problem)

    async def _settled(self) -> None:
        await self.controller.settled()

    def _state(self) -> TrayState:
        if self.controller.recording:
            # The cue to speak: a Bluetooth headset takes seconds to deliver.
            return "recording" if self.controller.audio_flows else "loading"
        if self._paused:
            return "paused"
        if self.models.download:
            return "loading"
        return "error" if self.config.problem or self.models.problem else self._resources.power

    def _on_power(self, power: Power) -> None:
        self._tell(power)
        self._publish()

    def _changed(self) -> None:
        if self.controller.busy:
            self.models.keep_awake()
        # Later, so that followers never see a change half made.
        self._loop.call_soon(self._publish)

    def _publish(self) -> None:
        state = self.controller.state
        self._hotkeys.set_recording(state == "held")
        self._key_may_be_down &= state != "idle"
        if state in ("tentative", "held") or self._key_may_be_down:
            self._delivery.keys_released.clear()
        else:
            self._delivery.keys_released.set()
        if (status := self.status()) != self._published:
            self._published = status
            self._tell(status)

    def _tell(self, news: News) -> None:
        for follower, wants_text in list(self._followers.items()):
            if wants_text or isinstance(news, Status | str):
                follower(news)
