"""Keeps the daemon supplied with a model: chosen, downloaded, verified and, for "auto", measured."""

import asyncio
import logging
import math
from collections.abc import Awaitable, Callable

from saykey.desktop.interfaces import Notifier
from saykey.engines.interfaces import ModelError, Part, Profile
from saykey.errors import SaykeyError
from saykey.models.choice import ModelPlan
from saykey.models.download_process import fetch_in_child
from saykey.resources.client import Workers
from saykey.resources.hardware import Hardware
from saykey.resources.limits import apply_limits
from saykey.resources.scheduler import Power, Resources
from saykey.settings.schema import Settings
from saykey.transcription.stream import retrying

log = logging.getLogger(__name__)

# Of the machine's RAM, for models that are loaded but not in use.
_CACHE_SHARE = 0.25


class Models:
    def __init__(
        self,
        settings: Settings,
        hardware: Hardware,
        notifier: Notifier,
        on_power: Callable[[Power], None],
        on_change: Callable[[], None],
        between_dictations: Callable[[], Awaitable[None]],
    ) -> None:
        self.current: Part | None = None
        self.profile: Profile | None = None
        self.reason = ""
        self.download: str | None = None
        self.problem: str | None = None
        self._settings = settings
        self._hardware = hardware
        self._notifier = notifier
        self._on_change = on_change
        self._between_dictations = between_dictations
        self._workers = Workers(self._on_notice, self._limit)
        self.resources = Resources(self._workers.start, settings.sleep, on_power)
        self.resources.unified_memory = hardware.unified_memory
        self._stay_awake = False
        self._task: asyncio.Task[None] | None = None

    @property
    def preparing(self) -> bool:
        return self._task is not None and not self._task.done()

    def start(self) -> None:
        # Chosen before anything is awaited, so that the very first key press has a model.
        plan = self._plan()
        self.profile, self.reason = plan.choice()
        self.current = plan.part(self.profile)
        self.configure(self._settings)
        self.refresh(stay_awake=False)

    def configure(self, settings: Settings) -> None:
        before, self._settings = self._settings, settings
        self.resources.set_timing(settings.sleep)
        self.resources.memory_budget_mb = settings.limits.ram_mb or self._hardware.ram_mb * _CACHE_SHARE
        if pid := self.resources.worker_pid:
            self._limit(pid)
        if (settings.model, settings.engine, settings.limits) != (before.model, before.engine, before.limits):
            self.refresh(stay_awake=True, new_worker=settings.limits != before.limits)

    def refresh(self, stay_awake: bool, new_worker: bool = False) -> None:
        if self._task:
            self._task.cancel()
        self._stay_awake = stay_awake
        self._task = asyncio.create_task(self._provide(new_worker))
        self._task.add_done_callback(lambda _: self._on_change())

    def retry(self) -> None:
        """Have another go at a model that could not be had."""
        if self.problem and not self.preparing:
            self.refresh(stay_awake=True)

    def for_dictation(self) -> Part:
        if self.current is None:
            problem = self.download or self.problem or "The model is being fetched"
            raise SaykeyError(f"{problem.rstrip('.')}. Nothing is recorded until the model is ready.")
        return self.current

    def keep_awake(self) -> None:
        """The model is wanted, so the check at start must not end by putting it to sleep."""
        self._stay_awake = True

    async def close(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])
        await self.resources.shut_down()

    def _plan(self) -> ModelPlan:
        return ModelPlan(self._settings, self._hardware, self._workers.gpu_failed)

    async def _provide(self, new_worker: bool) -> None:
        try:
            if new_worker:
                await self.resources.sleep(math.inf)
            await self._adopt(*self._plan().choice())
            plan = self._plan()
            while profile := plan.next_to_measure():
                await self._measure(plan, profile)
            if (choice := plan.choice()) != (self.profile, self.reason):
                await self._adopt(*choice)
        except SaykeyError as error:
            self.problem = str(error)
            self._notifier.notify("The model could not be loaded", self.problem)
        if not self._stay_awake:
            await self.resources.sleep()

    async def _measure(self, plan: ModelPlan, profile: Profile) -> None:
        await self._between_dictations()
        try:
            log.info(
                "%s takes %.2f s for a 5 s phrase", profile.name, await plan.measure(profile, self.resources)
            )
        except SaykeyError as error:
            log.warning("%s", error)
            plan.speeds.record(profile, math.inf)

    async def _adopt(self, profile: Profile, reason: str) -> None:
        if not self._plan().fits(profile):
            self._notifier.notify(
                "The model may not fit",
                f'"{profile.model}" needs about {profile.memory_mb} MB, more than this machine or '
                "limits.ram_mb allows. Choose a smaller one if it fails.",
            )
        model = self._plan().part(profile) or await self._fetch(profile)
        if model != self.current:
            await self._between_dictations()
        previous = (self.current, self.profile, self.reason)
        self.current, self.profile, self.reason, self.problem = model, profile, reason, None
        self._on_change()
        try:
            await retrying(lambda: self.resources.wake([model]))
        except SaykeyError:
            if previous[0]:
                self.current, self.profile, self.reason = previous
            raise
        log.info("model: %s (%s), since %s", model.name, profile.name, reason)

    async def _fetch(self, profile: Profile) -> Part:
        def show(stage: str, percent: int) -> None:
            self.download = f'{stage.capitalize()} "{profile.model}": {percent} %'
            if percent % 10 == 0:
                log.info("%s", self.download)
            if percent and percent % 25 == 0:
                self._notifier.notify("Fetching the speech model", self.download)
            self._on_change()

        self._notifier.notify("Fetching the speech model", f'"{profile.model}" is downloaded once.')
        try:
            show("downloading", 0)
            await fetch_in_child(profile.model, show)
        finally:
            self.download = None
        if (model := self._plan().part(profile)) is None:
            raise ModelError(
                f'"{profile.model}" is gone again. Run `saykey models download {profile.model}`.'
            )
        self._notifier.notify("Fetching the speech model", f'"{profile.model}" is ready.')
        return model

    def _limit(self, pid: int) -> None:
        apply_limits(pid, self._settings.limits, self._hardware)

    def _on_notice(self, message: str) -> None:
        self._notifier.notify("Speech engine", message)
        if self._workers.gpu_failed and self.current and self.current.on_gpu:
            self.refresh(self._stay_awake)
