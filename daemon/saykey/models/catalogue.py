"""The models as clients see them: which they may name, download and remove."""

import asyncio
from typing import Any, get_args

from saykey.engines.interfaces import Description, Kind, ModelError, Part
from saykey.engines.registry import PROFILES, family_named
from saykey.models.add_ons import AddOn, add_ons_of, unused_add_ons
from saykey.models.choice import ModelPlan
from saykey.models.downloads import Download, Downloads
from saykey.models.manager import ModelManager
from saykey.models.names import STANDARD_FAMILY, STANDARD_MODELS, USUAL_MODELS, canonical_name
from saykey.models.offer import discard_download, note_removed
from saykey.models.store import find_model, installed_models, remove_model

MAX_DOWNLOADS = 2


class Catalogue:
    def __init__(self, models: ModelManager, downloads: Downloads) -> None:
        self._models = models
        self._downloads = downloads

    def allowed(self, name: str, kind: Kind = "recogniser") -> str:
        """Its one spelling. Nothing else gets a client's word onto the disk or the network."""
        known, settings = canonical_name(name), self._models.settings
        family = family_named(known)
        chosen = {"recogniser": settings.model, "translator": settings.translation.model}.get(kind)
        if known in ("auto", chosen, *installed_models(kind)) or (family and family.kind == kind):
            return known
        standard = f"size ({', '.join(USUAL_MODELS)})" if kind == "recogniser" else kind
        raise ModelError(
            f"{name[:80]!r} is neither an installed model nor a standard {standard}. "
            "`saykey models download` installs others."
        )

    def listing(self) -> list[dict[str, Any]]:
        sizes, plan = installed_models(), self._models.plan()
        in_use = [self._models.current.name] if self._models.current else []
        names = dict.fromkeys((*STANDARD_MODELS, *sizes, *in_use))
        return [self._describe(name, sizes.get(name), plan) for name in names]

    def add_ons(self) -> list[dict[str, Any]]:
        return list(map(self._describe_add_on, add_ons_of(self._models.settings)))

    def unused_add_ons(self) -> list[dict[str, Any]]:
        return list(map(self._describe_add_on, unused_add_ons(add_ons_of(self._models.settings))))

    def _describe(self, name: str, size: int | None, plan: ModelPlan) -> dict[str, Any]:
        is_in_use = bool(self._models.current and self._models.current.name == name)
        profile = self._models.profile if is_in_use else plan.profile_for(name)
        part, family = plan.part(profile), STANDARD_FAMILY.get(name)
        download_mb, languages = family.describe(name) if family else Description()
        measured = plan.speeds.of(profile)
        seconds = measured or plan.speeds.estimate(profile, [*PROFILES, self._models.profile])
        return {
            "name": name,
            "usual": name in USUAL_MODELS,
            "bytes": size,
            "download_mb": download_mb or None,
            "memory_mb": profile.memory_mb,
            "fits": plan.fits(profile),
            "device": profile.device,
            "languages": sorted(part.abilities.languages if part else languages),
            "seconds": seconds and round(seconds, 3),
            "measured": bool(measured),
            "in_use": is_in_use,
            **self._fetching(name, size is not None),
        }

    def _describe_add_on(self, add_on: AddOn) -> dict[str, Any]:
        return {
            "kind": add_on.kind,
            "name": add_on.model,
            "purpose": add_on.purpose,
            "installed": add_on.is_installed,
            "bytes": installed_models(add_on.kind).get(add_on.model),
            **self._fetching(add_on.model, add_on.is_installed, add_on.problem),
        }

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
            self._models.add_ons.start_download(name, kinds[name])
        else:
            self.download(self.allowed(name))

    def download(self, name: str) -> Download:
        """It goes on if whoever asked hangs up."""
        running = self._downloads.running
        if name not in STANDARD_MODELS:
            raise ModelError(
                f"Only a standard size is fetched on request. Run `saykey models download` for {name[:80]!r}."
            )
        if name not in running and sum(each.is_requested for each in running.values()) >= MAX_DOWNLOADS:
            raise ModelError(f"{MAX_DOWNLOADS} models are being fetched already. Wait for one to end.")
        download = self._downloads.start(name)
        download.is_requested = True
        return download

    def require_downloading(self, name: str) -> None:
        if name not in self._downloads.running:
            raise ModelError(f"{name[:80]!r} is not being downloaded.")

    async def cancel(self, name: str) -> None:
        """What has arrived so far is deleted."""
        await self._downloads.cancel(name)
        await asyncio.to_thread(discard_download, name)

    async def remove(self, name: str) -> None:
        if not any(name in installed_models(kind) for kind in get_args(Kind)):
            raise ModelError(f"{name[:80]!r} is not installed.")
        if name in (self._models.profile.model, self._models.settings.model):
            raise ModelError(f'"{name}" is in use. Choose another model first.')
        # A voice is fetched again only when it is to speak.
        if any(each.model == name and each.kind != "voice" for each in add_ons_of(self._models.settings)):
            raise ModelError(
                f'The settings need "{name}", so it would be downloaded again. Change them first.'
            )
        await asyncio.to_thread(remove_model, name)
        note_removed(name)
        self._models.refresh()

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
