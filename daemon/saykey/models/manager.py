"""Keeps the daemon supplied with a model: chosen, downloaded, verified and, for "auto", measured."""

import asyncio
import logging
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from saykey.engines.interfaces import ModelError, Part, Profile
from saykey.engines.registry import VOICE_DETECTOR
from saykey.errors import SaykeyError
from saykey.events import Events, explained
from saykey.models.add_ons import AddOns
from saykey.models.choice import ModelPlan
from saykey.models.downloads import Downloads, Installed, ModelsChanged, Progress
from saykey.models.measuring import measure
from saykey.models.store import find_model, installed_models
from saykey.resources.hardware import detect_hardware
from saykey.resources.scheduler import GpuFailed, Resources
from saykey.settings.schema import Settings

log = logging.getLogger(__name__)

_FETCHING = "Fetching the speech model"


@dataclass(frozen=True)
class Prepared:
    """The model that the settings ask for works."""


class ModelManager:
    def __init__(
        self, settings: Settings, resources: Resources, downloads: Downloads, events: Events
    ) -> None:
        self.settings = settings
        self.resources = resources
        self.add_ons = AddOns(settings, resources, downloads, events)
        self.problem: str | None = None
        self._downloads = downloads
        self._events = events
        self._task: asyncio.Task[None] | None = None
        # The download that the daemon is waiting for.
        self._progress: Progress | None = None
        self._stay_awake = self._needs_new_worker = False
        # The last value of `model` that needed no download, to go back to if one is cancelled.
        self.earlier_choice = "auto"
        # Chosen before anything is awaited, so that the very first key press has a model.
        plan = self.plan()
        self.profile, self.reason = plan.choice()
        if plan.part(self.profile) is None and (stand_in := plan.stand_in()):
            self.reason = plan.explained(f'"{self.profile.model}" is not installed yet')
            self.profile = stand_in
        self.current = plan.part(self.profile)
        # For the languages and tasks that `current` lacks.
        self.helpers = plan.helpers()
        events.subscribe(Progress, self._on_progress)
        events.subscribe(Installed, self._on_installed)
        events.subscribe(GpuFailed, lambda _: self._on_gpu_failed())

    @property
    def preparing(self) -> bool:
        return self._task is not None and not self._task.done()

    @property
    def download(self) -> str | None:
        return str(self._progress) if self.preparing and self._progress else None

    def plan(self) -> ModelPlan:
        return ModelPlan(self.settings, self.resources.hardware, self.resources.gpu_failure)

    def configure(self, settings: Settings) -> None:
        before, could_take = self.settings, self.plan().fitting
        if before.model != settings.model:
            self.problem = None
            if before.model == "auto" or find_model(before.model):
                self.earlier_choice = before.model
        self.settings = self.add_ons.settings = settings
        self.resources.configure(settings)
        if settings != before:
            self.add_ons.fetch_wanted()
        is_same = all(getattr(settings, key) == getattr(before, key) for key in ("model", "engine", "limits"))
        # The language and the task decide which models suit.
        if not is_same or (settings.model == "auto" and self.plan().fitting != could_take):
            self._needs_new_worker |= settings.limits != before.limits
            self.keep_awake()
            self._restart()

    def refresh(self) -> None:
        """Look again at what is installed, and check the model. Asleep, it goes back to sleep afterwards."""
        if not self.preparing:
            self._stay_awake = self.resources.power != "sleep"
        self.add_ons.fetch_wanted()
        self._restart()

    def retry(self) -> None:
        """Have another go at a model that could not be had."""
        if self.problem and not self.preparing:
            self.keep_awake()
            self._restart()

    def model(self) -> Part:
        if self.current is None:
            problem = self.download or self.problem or "The model is being fetched"
            raise SaykeyError(f"{problem.rstrip('.')}. Nothing is recorded until the model is ready.")
        return self.current

    async def first_model(self) -> Part:
        """Like `model`, but it waits for one that is on its way."""
        if self.current is None and self._task is None:
            self.refresh()
        while self.current is None and self._task and self.preparing:
            await asyncio.wait([self._task])
        return self.model()

    def installed(self, profile: Profile) -> Part:
        if model := self.plan().part(profile):
            return model
        raise ModelError(f'"{profile.model}" is gone again. Run `saykey models download {profile.model}`.')

    async def wake(self) -> None:
        self.retry()
        self.keep_awake()
        await self.resources.wake([VOICE_DETECTOR, self.model()])

    async def measure_current(self) -> None:
        """Unless it has been. Other models' speeds are estimated from it."""
        if self.current and (plan := self.plan()).speeds.of(self.profile) is None:
            await self._measure(plan, self.profile)
            self._announce()

    def keep_awake(self) -> None:
        """The model is wanted, so the check at start must not end by putting it to sleep."""
        self._stay_awake = True

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """For a dictation: meanwhile the model is not changed, none is measured, and uploads wait."""
        self.keep_awake()
        with self.resources.urgent():
            yield

    async def stop(self) -> None:
        """Stop preparing, and end the workers whatever they are doing."""
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])
        await self.resources.sleep_now()

    def _restart(self) -> None:
        if self._task:
            self._task.cancel()
        self._task = asyncio.create_task(self._prepare())
        self._task.add_done_callback(lambda _: self._announce())
        self._announce()

    def _announce(self) -> None:
        self._events.publish(ModelsChanged())
        self._events.changed()

    async def _prepare(self) -> None:
        try:
            if self._needs_new_worker:
                await self.resources.sleep(math.inf)
                self._needs_new_worker = False
            if self.resources.hardware.has_untried_gpu and self.settings.engine.device != "cpu":
                self.resources.hardware = await asyncio.to_thread(detect_hardware)
            await self._adopt(*self.plan().choice())
            plan = self.plan()
            while profile := plan.next_to_measure():
                await self._measure(plan, profile)
            if (choice := plan.choice()) != (self.profile, self.reason):
                await self._adopt(*choice)
            tried = {*self._downloads.running, *self._downloads.failures}
            if (lighter := plan.cpu_fallback()) and lighter.model not in tried:
                # For second opinions only, so nothing waits for it.
                self._events.notify(_FETCHING, f'"{lighter.model}" is downloaded once, to run on the CPU.')
                self._downloads.start(lighter.model)
            self._events.publish(Prepared())
        except Exception as error:
            self.problem = str(explained(error))
            self._events.notify("The model could not be loaded", self.problem + self._meanwhile)
        if not self._stay_awake:
            await self.resources.sleep()

    async def _adopt(self, profile: Profile, reason: str) -> None:
        if self._progress and self._progress.model != profile.model:
            self._downloads.abandon(self._progress.model)
            self._progress = None
        if self.plan().part(profile) is None:
            await self._fetch(profile.model)
            # Only its files tell how large it is.
            profile, reason = self.plan().choice()
        self._progress, model = None, self.installed(profile)
        if not self.plan().fits(profile):
            self._events.notify(
                "The model may not fit",
                f'"{profile.model}" needs about {profile.memory_mb} MB, more than this machine or '
                "limits.ram_mb allows. Choose a smaller one if it fails.",
            )
        if model != self.current:
            await self.resources.until_calm()
        self.helpers = self.plan().helpers()
        previous = (self.current, self.profile, self.reason)
        self.current, self.profile, self.reason, self.problem = model, profile, reason, None
        self._events.changed()
        try:
            await self.resources.wake([VOICE_DETECTOR, model])
        except SaykeyError:
            if previous[0]:
                self.current, self.profile, self.reason = previous
            raise
        log.info("model: %s (%s), since %s", model.name, profile.name, reason)

    async def _fetch(self, name: str) -> None:
        download = self._downloads.start(name)
        if self._progress is None:
            self._events.notify(_FETCHING, f'"{name}" is downloaded once.{self._meanwhile}')
        self._progress = download.progress
        self._events.changed()
        try:
            # Shielded, so that it goes on while the settings change.
            await asyncio.shield(download.task)
        except ModelError:
            self._progress = None
            raise
        self._events.notify(_FETCHING, f'"{name}" is ready.')

    @property
    def _meanwhile(self) -> str:
        is_standing_in = self.current and self.current.name != self.plan().choice()[0].model
        return f' "{self.profile.model}" is used meanwhile.' if is_standing_in else ""

    async def _measure(self, plan: ModelPlan, profile: Profile) -> None:
        await self.resources.until_calm()
        try:
            log.info(
                "%s takes %.2f s for a 5 s phrase", profile.name, await measure(self.resources, plan, profile)
            )
        except SaykeyError as error:
            log.warning("%s", error)
            plan.speeds.record(profile, math.inf)

    def _on_gpu_failed(self) -> None:
        # Until another is adopted, the same model runs on the CPU.
        plan = self.plan()
        self.profile = plan.profile_for(self.profile.model)
        self.reason = plan.explained("it was in use when the GPU failed")
        self._restart()

    def _on_progress(self, progress: Progress) -> None:
        if (before := self._progress) and before.model == progress.model:
            self._progress = progress
            if (before.stage, before.percent // 10) != (progress.stage, progress.percent // 10):
                log.info("%s", self.download)
            if progress.percent // 25 > before.percent // 25 and self.download:
                self._events.notify(_FETCHING, self.download)
            self._events.changed()

    def _on_installed(self, installed: Installed) -> None:
        self.helpers = self.plan().helpers()
        # Either the chosen model has come by another way, or "auto" has a new candidate.
        is_wanted = self.settings.model in ("auto", installed.model) and installed.model in installed_models()
        if is_wanted and not self.preparing:
            self.refresh()
