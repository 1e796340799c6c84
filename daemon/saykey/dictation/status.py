"""What the daemon tells the tray and its clients about itself."""

import asyncio
import os
from collections.abc import Callable
from dataclasses import dataclass

from msgspec import Struct

from saykey.checks import Check
from saykey.desktop.findings import Findings
from saykey.desktop.interfaces import TrayState
from saykey.dictation.controller import DictationController
from saykey.dictation.history import HistoryChanged
from saykey.engines.cuda import GpuProblem
from saykey.engines.registry import VOICE_DETECTOR
from saykey.events import Changed, Events
from saykey.models.choice import why_no_gpu
from saykey.models.manager import ModelManager
from saykey.models.offer import Offer
from saykey.resources.scheduler import Power, PowerChanged
from saykey.settings.languages import without_regions
from saykey.settings.live import LiveConfig
from saykey.transcription.timing import TimingMonitor


class Status(Struct, frozen=True):
    """Its fields are public: add to them, never rename."""

    # What the tray icon shows.
    state: TrayState
    power: Power
    recording: bool
    # A dictation is being recorded, decoded or typed.
    busy: bool
    # The model is being fetched, checked or measured.
    preparing: bool
    paused: bool
    locked: bool
    model: str | None
    profile: str | None
    profile_reason: str
    language: str | tuple[str, ...]
    task: str
    hotkey: str
    download: str | None
    error: str | None
    slow_phrases: int
    slow_cause: str | None
    pid: int
    worker_pid: int | None
    # False under `saykey run --no-desktop`, and while it waits for a display.
    desktop: bool = True
    # A better model, which "auto" takes once it is there. While `download` is set, it is on its way.
    offer: str | None = None
    # What only the running daemon can know of the desktop, as lines of `saykey doctor`.
    checks: tuple[Check, ...] = ()
    gpu_problem: GpuProblem | None = None
    translate_to: str | None = None
    # A text is being read aloud.
    reading: bool = False
    # It records with no key held, until the user ends it.
    hands_free: bool = False


@dataclass
class StatusBoard:
    """Publishes the Status whenever it has changed. It only reads, so nothing depends on when it runs."""

    config: LiveConfig
    controller: DictationController
    models: ModelManager
    offer: Offer
    monitor: TimingMonitor
    events: Events
    findings: Findings
    has_desktop: bool
    # Shown unless something else is wrong.
    problem: str | None = None
    _published: Status | None = None

    def __post_init__(self) -> None:
        loop = asyncio.get_running_loop()
        self.findings.on_change = self.events.changed
        # Later, so that subscribers never see a change half made.
        self.events.subscribe(Changed, lambda _: loop.call_soon(self._publish))
        # At once, so that they miss none.
        self.events.subscribe(PowerChanged, lambda _: self._publish())
        self.events.subscribe(HistoryChanged, lambda _: self.events.publish(self.status()))

    def follow(self, subscriber: Callable[[Status], object]) -> Callable[[], None]:
        """It gets the status now, and at each change. Returns a function that unsubscribes."""
        subscriber(self.status())
        return self.events.subscribe(Status, subscriber)

    def status(self) -> Status:
        controller, models, settings = self.controller, self.models, self.config.settings
        error = self.config.problem or models.problem or self.findings.problem or self.problem
        keys, offered = self.findings.keys, self.offer.progress
        state: TrayState = "error" if error else models.resources.power
        if controller.recording:
            # The cue to speak: a Bluetooth headset takes seconds to deliver.
            state = "recording" if controller.recording.has_audio else "loading"
        elif controller.paused:
            state = "paused"
        elif models.download:
            state = "loading"
        return Status(
            state=state,
            power=models.resources.power,
            recording=controller.recording is not None,
            busy=controller.busy,
            preparing=models.preparing,
            paused=controller.paused,
            locked=controller.locked,
            model=models.profile.model,
            profile=models.profile.name,
            profile_reason=models.reason,
            language=without_regions(settings.language),
            task=settings.task,
            hotkey=str(settings.hotkey.key if keys is None else keys.get("dictate", "")),
            download=models.download or (str(offered) if offered else models.add_ons.download),
            error=error,
            slow_phrases=self.monitor.slow_count,
            slow_cause=self.monitor.last_cause,
            pid=os.getpid(),
            worker_pid=models.resources.pid_of(VOICE_DETECTOR.host),
            desktop=self.has_desktop,
            offer=self.offer.profile.model if self.offer.profile else None,
            checks=tuple(self.findings.checks.values()),
            gpu_problem=why_no_gpu(settings, models.resources.hardware, models.resources.gpu_failure),
            translate_to=None if settings.translation.to == "none" else settings.translation.to,
            reading=controller.read_aloud.is_reading,
            hands_free=controller.is_hands_free,
        )

    def _publish(self) -> None:
        if (status := self.status()) != self._published:
            self._published = status
            self.events.publish(status)
