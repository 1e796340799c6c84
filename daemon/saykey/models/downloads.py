"""The models that a client may name, and their downloads."""

import asyncio
from typing import Any

from msgspec.structs import replace

from saykey.app.daemon import Daemon
from saykey.engines.interfaces import ModelError, Part, Profile
from saykey.errors import SaykeyError
from saykey.models.choice import ModelPlan
from saykey.models.download_process import fetch_in_child
from saykey.models.names import STANDARD_MODELS, canonical_name
from saykey.models.store import find_model, installed_models

MOST_DOWNLOADS = 2


class Catalogue:
    def __init__(self, daemon: Daemon) -> None:
        self._daemon = daemon
        self._downloads: dict[str, asyncio.Future[None]] = {}
        self._progress: dict[str, dict[str, object]] = {}
        self._failures: dict[str, str] = {}

    def allowed(self, name: str) -> str:
        """Its one spelling. Nothing else gets a client's word onto the disk or the network."""
        installed = [model.name for model in installed_models()]
        known = canonical_name(name)
        if known in ("auto", self._daemon.config.settings.model, *STANDARD_MODELS, *installed):
            return known
        raise ModelError(
            f"{name[:80]!r} is neither an installed model nor a standard size (tiny, base, small, medium, "
            "large-v3, large-v3-turbo). `saykey models download` installs others."
        )

    def listing(self) -> list[dict[str, Any]]:
        sizes = {model.name: model.bytes for model in installed_models()}
        return [
            {
                "name": name,
                "bytes": sizes.get(name),
                "memory_mb": self._plan(name)[1].memory_mb,
                "download": self._progress.get(name),
                "error": None if name in sizes else self._failures.get(name),
            }
            for name in dict.fromkeys((*STANDARD_MODELS, *sizes))
        ]

    def download(self, name: str) -> asyncio.Future[None]:
        """Done when the download has ended, well or not. It goes on if whoever asked hangs up."""
        if name not in STANDARD_MODELS:
            raise ModelError(
                f"Only a standard size is fetched on request. Run `saykey models download` for {name[:80]!r}."
            )
        if name not in self._downloads:
            if len(self._downloads) >= MOST_DOWNLOADS:
                raise ModelError(f"{MOST_DOWNLOADS} models are being fetched already. Wait for one to end.")
            self._failures.pop(name, None)
            self._progress[name] = {"stage": "downloading", "percent": 0}
            self._downloads[name] = asyncio.get_running_loop().create_future()
            self._daemon.spawn(self._fetch(name))
        return self._downloads[name]

    async def model(self, name: str) -> Part:
        """`name` is an allowed one. "auto" is whatever the hotkey uses."""
        daemon = self._daemon
        if name == "auto" or (daemon.models.current and daemon.models.current.name == name):
            return await self._daemons_own()
        plan, profile = self._plan(name)
        if not plan.fits(profile):
            raise ModelError(
                f'"{name}" needs about {profile.memory_mb} MB, more than this machine or limits.ram_mb '
                "allows. Name a smaller model."
            )
        if not find_model(name):
            await asyncio.shield(self.download(name))
        if model := plan.part(profile):
            return model
        raise ModelError(self._failures.get(name, f'"{name}" is gone. Run `saykey models download {name}`.'))

    def _plan(self, name: str) -> tuple[ModelPlan, Profile]:
        plan = ModelPlan(replace(self._daemon.config.settings, model=name), self._daemon.hardware)
        return plan, plan.choice()[0]

    async def _daemons_own(self) -> Part:
        models, changed = self._daemon.models, asyncio.Event()
        unfollow = self._daemon.follow(lambda _: changed.set())
        try:
            while models.current is None and models.preparing:
                changed.clear()
                await changed.wait()
        finally:
            unfollow()
        return models.for_dictation()

    async def _fetch(self, name: str) -> None:
        def show(stage: str, percent: int) -> None:
            self._progress[name] = {"stage": stage, "percent": percent}

        try:
            await fetch_in_child(name, show)
        except SaykeyError as error:
            self._failures[name] = str(error)
        else:
            models = self._daemon.models
            # "auto" has a new candidate.
            if self._daemon.config.settings.model == "auto" and not models.preparing:
                models.refresh(stay_awake=models.resources.power != "sleep")
        finally:
            del self._progress[name]
            self._downloads.pop(name).set_result(None)
