"""From settings, hardware and measured speeds to the model to run, and how."""

import math
from collections.abc import Iterable

from msgspec.structs import replace

from saykey.engines.cuda import GpuProblem
from saykey.engines.interfaces import Part, Profile
from saykey.engines.registry import PROFILES
from saykey.models.names import STANDARD_MODELS, canonical_name
from saykey.models.speeds import Speeds
from saykey.models.store import find_model, installed_models, is_unwanted, recogniser_for
from saykey.resources.hardware import Hardware
from saykey.settings.languages import user_languages
from saykey.settings.schema import LimitSettings, Settings

_GPU_MODELS = {profile.model for profile in PROFILES if profile.device == "cuda"}
# The rest is left to the desktop.
_RAM_SHARE = 0.75
_VRAM_SHARE = 0.9
# One phrase has too little work to share among more.
_MAX_THREADS = 8
_FLOAT16_CAPABILITY = 7.0
_SUITS = "it suits the hardware"


def thread_count(hardware: Hardware, limits: LimitSettings) -> int:
    return min(hardware.physical_cores, _MAX_THREADS, limits.threads or _MAX_THREADS)


def why_no_gpu(settings: Settings, hardware: Hardware, failure: GpuProblem | None) -> GpuProblem | None:
    """Why a GPU that is there is not used, unless the settings rule it out anyway."""
    if settings.engine.device == "cpu":
        return None
    return failure or (hardware.unusable_gpu[1] if hardware.unusable_gpu else None)


class ModelPlan:
    def __init__(self, settings: Settings, hardware: Hardware, gpu_failure: GpuProblem | None = None) -> None:
        self._settings = settings
        self._hardware = hardware
        self._device = "cpu" if gpu_failure else settings.engine.device
        self._gpu_problem = why_no_gpu(settings, hardware, gpu_failure)
        self.threads = thread_count(hardware, settings.limits)
        self.budget_s = settings.engine.budget_s
        self.speeds = Speeds(f"{hardware.fingerprint} {self.threads} {settings.engine.window}")
        usable = self._usable(profile for profile in PROFILES if self._suits_user(profile))
        on_gpu = [profile for profile in usable if profile.device == self._device == "cuda"]
        # The most accurate first, and never none: the CPU stands in for a GPU, and the smallest for all.
        self.fitting = on_gpu or usable or [min(PROFILES, key=lambda profile: profile.memory_mb)]

    @property
    def installed(self) -> list[Profile]:
        return [profile for profile in self.fitting if find_model(profile.model)]

    def fits(self, profile: Profile) -> bool:
        ram_mb, gpus = self._hardware.ram_mb, self._hardware.gpus
        # A model for the GPU also passes through RAM, when it loads and when it sleeps.
        budget = min(ram_mb * _RAM_SHARE, self._settings.limits.ram_mb or ram_mb)
        if profile.device == "cuda":
            budget = min(budget, gpus[0].memory_mb * _VRAM_SHARE) if gpus else 0
        return profile.memory_mb <= budget

    def choice(self) -> tuple[Profile, str]:
        """A profile, which may need downloading, and the reason for it."""
        if self._settings.model != "auto":
            return self.profile_for(self._settings.model), self.explained("it is named in the settings")
        return self.automatic_choice()

    def automatic_choice(self) -> tuple[Profile, str]:
        profile, reason = self._best_of(self.installed)
        if profile.languages is None and (lighter := self.cpu_fallback()):
            profile, reason = lighter, _SUITS
        return profile, self.explained(reason)

    def explained(self, reason: str) -> str:
        if problem := self._gpu_problem:
            return f"{reason}; the GPU is not used, as {problem.cause} (fix: {problem.fix})"
        return reason

    def cpu_fallback(self) -> Profile | None:
        """The model that "auto" must fetch if its only general one is meant for a GPU that is not used."""
        general = [profile for profile in self.installed if profile.languages is None]
        has_gpu = self._hardware.gpus or self._hardware.unusable_gpu
        if self._settings.model != "auto" or not has_gpu or len(general) != 1:
            return None
        [only], safe = general, self._first_download()
        is_stranded = only.model in _GPU_MODELS and only.device == "cpu" and only.cost > safe.cost
        is_slow = (self.speeds.of(only) or math.inf) > self.budget_s
        return safe if is_stranded and is_slow and not is_unwanted(safe.model) else None

    def helpers(self) -> list[Part]:
        """The installed models that know every language, the best first."""
        general = [profile for profile in self.installed if profile.languages is None]
        ranked = dict.fromkeys([self._best_of(general)[0], *general])
        return [part for profile in ranked if (part := self.part(profile))]

    def model_to_offer(self) -> Profile | None:
        """A model that "auto" would take, if only it were installed."""
        best = self.fitting[0]
        is_wanted = self._settings.model == "auto" and best.download_mb
        return best if is_wanted and not find_model(best.model) else None

    def _best_of(self, installed: list[Profile]) -> tuple[Profile, str]:
        if len(installed) == 1:
            return installed[0], "it is the only installed model that fits"
        if installed and installed[0].download_mb and self.speeds.of(installed[0]) is None:
            return installed[0], "it is the most accurate"
        best = self.speeds.best(installed, self.budget_s)
        if best and not self.speeds.next_to_measure(installed, self.budget_s):
            in_time = f"takes at most {self.budget_s:g} s for a 5 s phrase"
            if (self.speeds.of(best) or 0) <= self.budget_s:
                return best, f"it is the most accurate that {in_time}"
            return best, f"it is the fastest, as none {in_time}"
        safe = self._first_download()
        if installed and safe not in installed:
            safe = min(installed, key=lambda profile: abs(profile.memory_mb - safe.memory_mb))
        return safe, _SUITS

    def _first_download(self) -> Profile:
        cores = min(self._hardware.cores, self._settings.limits.threads or self._hardware.cores)
        return next((p for p in self.fitting if p.safe_cores and p.safe_cores <= cores), self.fitting[-1])

    def next_to_measure(self) -> Profile | None:
        automatic = self._settings.model == "auto"
        return self.speeds.next_to_measure(self.installed, self.budget_s) if automatic else None

    def profile_for(self, model: str) -> Profile:
        """The best way to run any model. If none fits, it is the CPU's."""
        model = canonical_name(model)
        folder = find_model(model)
        profiles = recogniser_for(model, folder).profiles_for(model, folder)
        return next(iter(self._usable(profiles)), profiles[-1])

    def stand_in(self) -> Profile | None:
        """The best installed model, to serve while the chosen one is missing."""
        if self.installed:
            return self._best_of(self.installed)[0]
        wanted = set(user_languages(self._settings.language))
        profiles = [self.profile_for(model) for model in installed_models()]
        knows = {p: len(wanted & part.abilities.languages) for p in profiles if (part := self.part(p))}

        def merit(p: Profile) -> tuple[float, ...]:
            size = p.memory_mb if self.fits(p) else -p.memory_mb
            return self.fits(p), knows[p], p.model in STANDARD_MODELS, size

        return max(knows, key=merit, default=None)

    def part(self, profile: Profile) -> Part | None:
        """None if it is not installed."""
        if (folder := find_model(profile.model)) is None:
            return None
        return replace(
            recogniser_for(profile.model, folder).part(profile.model, folder, self._settings.engine),
            path=str(folder),
            memory_mb=profile.memory_mb,
            device=profile.device,
            compute_type=profile.compute_type,
            beam_size=profile.beam_size,
            threads=self.threads,
        )

    def _suits_user(self, profile: Profile) -> bool:
        if profile.languages is None:
            return True
        knows_all = profile.languages.issuperset(user_languages(self._settings.language))
        return knows_all and self._settings.task == "transcribe"

    def _usable(self, profiles: Iterable[Profile]) -> list[Profile]:
        usable = [p for p in profiles if self.fits(p) and (p.device == "cpu" or self._device != "cpu")]
        capability = self._hardware.gpus[0].compute_capability if self._hardware.gpus else None
        if capability is None or capability >= _FLOAT16_CAPABILITY:
            return usable
        # Older GPUs refuse float16. "auto" is the fastest type that they have.
        usable = [profile for profile in usable if profile.compute_type != "float16"]
        return [replace(p, compute_type="auto") if p.device == "cuda" else p for p in usable]
