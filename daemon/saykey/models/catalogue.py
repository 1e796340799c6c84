"""The models that a client may name, and what it may have downloaded."""

import asyncio
from typing import Any

from saykey.engines.interfaces import ModelError, Part
from saykey.models.add_ons import add_ons_of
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
        return [
            {
                "name": name,
                "usual": name in USUAL_MODELS,
                "bytes": sizes.get(name),
                "memory_mb": plan.profile_for(name).memory_mb,
                **self._fetching(name, name in sizes),
            }
            for name in dict.fromkeys((*STANDARD_MODELS, *sizes))
        ]

    def add_ons(self) -> list[dict[str, Any]]:
        return [
            {
                "kind": each.kind,
                "name": each.model,
                "purpose": each.purpose,
                "installed": each.is_installed,
                **self._fetching(each.model, each.is_installed, each.problem),
            }
            for each in add_ons_of(self._models.settings)
        ]

    def _fetching(self, name: str, is_installed: bool, problem: str = "") -> dict[str, Any]:
        running = self._downloads.running.get(name)
        return {
            "download": running and {"stage": running.progress.stage, "percent": running.progress.percent},
            "error": problem or (None if is_installed else self._downloads.failures.get(name)),
        }

    def request(self, name: str) -> None:
        """Of a standard model, or an add-on that the settings name."""
        kinds = {each.model: each.kind for each in add_ons_of(self._models.settings) if each.model}
        if name in kinds:
            self._models.add_ons.fetch(name, kinds[name])
        else:
            self.download(self.allowed(name))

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
