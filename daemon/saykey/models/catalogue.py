"""The models that a client may name, and what it may have downloaded."""

import asyncio
from typing import Any

from saykey.engines.interfaces import ModelError, Part
from saykey.models.downloads import Download, Downloads
from saykey.models.manager import ModelManager
from saykey.models.names import STANDARD_MODELS, USUAL_MODELS, canonical_name
from saykey.models.store import find_model, installed_models

MOST_DOWNLOADS = 2


class Catalogue:
    def __init__(self, models: ModelManager, downloads: Downloads) -> None:
        self._models = models
        self._downloads = downloads

    def allowed(self, name: str) -> str:
        """Its one spelling. Nothing else gets a client's word onto the disk or the network."""
        known = canonical_name(name)
        if known in ("auto", self._models.settings.model, *STANDARD_MODELS, *installed_models()):
            return known
        raise ModelError(
            f"{name[:80]!r} is neither an installed model nor a standard size ({', '.join(USUAL_MODELS)}). "
            "`saykey models download` installs others."
        )

    def listing(self) -> list[dict[str, Any]]:
        sizes, plan = installed_models(), self._models.plan()
        progress = {
            name: {"stage": download.progress.stage, "percent": download.progress.percent}
            for name, download in self._downloads.running.items()
        }
        return [
            {
                "name": name,
                "usual": name in USUAL_MODELS,
                "bytes": sizes.get(name),
                "memory_mb": plan.profile_for(name).memory_mb,
                "download": progress.get(name),
                "error": None if name in sizes else self._downloads.failures.get(name),
            }
            for name in dict.fromkeys((*STANDARD_MODELS, *sizes))
        ]

    def download(self, name: str) -> Download:
        """It goes on if whoever asked hangs up."""
        running = self._downloads.running
        if name not in STANDARD_MODELS:
            raise ModelError(
                f"Only a standard size is fetched on request. Run `saykey models download` for {name[:80]!r}."
            )
        if name not in running and sum(each.is_requested for each in running.values()) >= MOST_DOWNLOADS:
            raise ModelError(f"{MOST_DOWNLOADS} models are being fetched already. Wait for one to end.")
        download = self._downloads.start(name)
        download.is_requested = True
        return download

    async def model(self, name: str) -> Part:
        """`name` is an allowed one. "auto" is whatever the hotkey uses."""
        if name == "auto" or (self._models.current and self._models.current.name == name):
            return await self._models.first_model()
        plan = self._models.plan()
        if not plan.fits(profile := plan.profile_for(name)):
            raise ModelError(
                f'"{name}" needs about {profile.memory_mb} MB, more than this machine or limits.ram_mb '
                "allows. Name a smaller model."
            )
        if not find_model(name):
            await asyncio.shield(self.download(name).task)
        return self._models.installed(profile)
